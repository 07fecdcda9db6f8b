import { loadConfig } from '../estate/config-file.js';
import { stageEstate } from '../ops/demo/estate.js';
import { parseRequest } from '../ops/request.js';
import { flagWords } from '../report/text/flags.js';
import { plural, printable } from '../report/text/text.js';
import type { CliCall } from './command.js';
import { runConsole } from './console.js';
import { consoleRequest } from './flags/console.js';

/** Opens the console on a made-up estate. Its sandboxes keep their own journals, whatever the environment says. */
export async function runConsoleDemo(dir: string, call: CliCall): Promise<void> {
  const { config, total } = await stageEstate(dir, (file) => loadConfig(file, {}), flagWords);
  call.err.line(`A bad week has left ${plural(total, 'message')} in sandboxes. No MQ is involved.`);
  call.err.line(call.err.palette.dim(printable(`Their configuration is ${config}`)));
  delete call.env['DLQH_JOURNAL'];
  const flags = { config, 'allow-changes': true, port: call.given['port'], 'no-open': call.given['no-open'] };
  await runConsole(parseRequest(consoleRequest, flags), { config }, call);
}
