import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import manifest from '../../package.json' with { type: 'json' };
import { loadConfig } from '../estate/config-file.js';
import type { Config } from '../estate/config.js';
import { dumpEstate } from '../http/console/dump-estate.js';
import type { ConsoleEstate } from '../http/console/estate.js';
import { LiveEstate } from '../http/console/live-estate.js';
import { siteOf } from '../http/console/backend.js';
import { serveConsole } from '../http/console/server.js';
import { connectorFields } from '../ops/connect/connector.js';
import type { Notice } from '../ops/context.js';
import { holdDumpFile } from '../ops/dump-file.js';
import { withFieldNames } from '../ops/errors.js';
import { refuseWith } from '../ops/request.js';
import { loadTable } from '../ops/table.js';
import { noticeText } from '../report/estate/log.js';
import { flagWords } from '../report/text/flags.js';
import { printable } from '../report/text/text.js';
import type { CliCall, Given } from './command.js';
import { askedMembers, estateOf } from './estate.js';
import { type ConsoleRequest, SITE_FLAGS } from './flags/console.js';
import { nameOfField } from './flags/names.js';
import { suggest } from './hints/suggest.js';
import { explainBug, report } from './terminal/exit.js';
import { stoppable } from './terminal/stop.js';

/** From dist/, where this runs. */
const ASSETS = fileURLToPath(new URL('console/', import.meta.url));

/** The flags that a command needs to reach the same queue, and to keep the same record. */
const REPEATED = ['config', ...Object.keys(connectorFields), ...SITE_FLAGS];

/** Serves the console until a signal. `flags` are those of the request, as they would be typed. */
export async function runConsole(request: ConsoleRequest, flags: Given, call: CliCall): Promise<void> {
  const { out, err, env } = call;
  const config = await loadConfig(request.config, env);
  if (request.file !== undefined) await loadTable(request.file, call.context);
  const estate = await estateFor(request, flags, config, call);
  try {
    const allowChanges = request['allow-changes'] === true;
    const server = await serveConsole(request.port ?? 0, {
      ...{ estate, allowChanges, version: manifest.version, assets: ASSETS },
      commandLine: (verb, operands, own) =>
        suggest(verb, ...operands, ...flagWords(own), ...flagWords(flags, REPEATED)),
      onBug: (error) => report(explainBug(error), call),
    });
    await stoppable(call, async (stop) => {
      const mode = allowChanges ? 'can change queues' : 'is read-only';
      err.line(`The console ${mode}. Whoever has this address can use it. Ctrl-C ends it.`);
      out.line(server.address);
      const browser = request['no-open'] ? undefined : await import('../http/console/browser.js');
      const forget = await browser?.openInBrowser(server.address).catch(() => undefined);
      if (!stop.aborted) await once(stop, 'abort');
      server.close();
      await Promise.all([forget?.(), estate.close()]);
    });
  } catch (error) {
    await estate.close();
    throw error;
  }
}

async function estateFor(
  request: ConsoleRequest,
  flags: Given,
  config: Config | undefined,
  call: CliCall,
): Promise<ConsoleEstate> {
  const { env, err } = call;
  const { from, queue, sandbox, file } = request;
  const bodies = request['no-bodies'] !== true;
  if (from !== undefined) {
    refuseWith(flags, 'from', [...Object.keys(connectorFields), ...SITE_FLAGS], 'reads a file');
    err.line(err.palette.dim(printable(`On the dump ${from === '-' ? 'from stdin' : from}`)));
    return dumpEstate(await holdDumpFile(from, call.context), { bodies, site: siteOf(config), settings: { file } });
  }
  const members = await askedMembers(request, config, call);
  // The page asks for the status again and again, and each thing needs saying once.
  const notices = new Map<string, Set<string>>();
  const notify = (qmgr: string, notice: Notice) => {
    const [said, text] = [notices.get(qmgr) ?? new Set<string>(), withFieldNames(notice.text, nameOfField)];
    if (!said.has(text)) err.line(noticeText(qmgr, notice));
    if (!['process-output', 'bug'].includes(notice.code)) notices.set(qmgr, said.add(text));
  };
  const processes = estateOf(call, request.timeout, notify);
  const estate = new LiveEstate({ config, members, processes, queue, bodies, notices, flags, env });
  if (sandbox !== undefined) await estate.requireAll();
  return estate;
}
