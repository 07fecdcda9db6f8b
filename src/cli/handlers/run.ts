import { createHash } from 'node:crypto';
import { systemClock } from '../../engine/clock.js';
import { type Ending, Handler } from '../../engine/handler.js';
import { withReconnection } from '../../engine/reconnect.js';
import { countRoutes } from '../../inspect/routes.js';
import type { Letter } from '../../message/letter.js';
import type { Connection } from '../../mq/connection.js';
import { Reporter } from '../../report/reporter.js';
import { routeJson, routeLines } from '../../report/routes.js';
import { plural } from '../../report/text.js';
import { bytesToRoute } from '../../rules/route.js';
import type { Table } from '../../rules/table.js';
import { readTuning } from '../changes.js';
import type { RunArguments } from '../commands/run.js';
import { asksForConnection } from '../connection-settings.js';
import { Exit, type ExitStatus, UsageError } from '../exit.js';
import { lookAt } from '../letters.js';
import { preparePlace } from '../place.js';
import { Recording } from '../recording.js';
import { type Selection, readSelection } from '../selection.js';
import { stoppable } from '../stop.js';
import { loadTable } from '../table-file.js';
import type { Terminal } from '../terminal.js';
import { checkFiles } from './check.js';

const ENDING_TEXT: Partial<Record<Ending, string>> = {
  stopped: 'Stopped.',
  'get-disabled': 'The queue is set to GET(DISABLED), so the run ends.',
};

export async function run(args: RunArguments, terminal: Terminal): Promise<ExitStatus> {
  const selection = await readSelection(args, terminal);
  const tuning = readTuning(args);
  if (args.from !== undefined && !args['dry-run'])
    throw new UsageError('--from needs --dry-run.', 'To run a table on a dump, load it with "dlqh sandbox create".');
  if (args.from === '-' && args.file === '-')
    throw new UsageError('The table and the dump cannot both come from stdin.');
  if (args['dry-run'] && !namesAPlace(args, terminal)) return validateOnly(args, terminal);

  const { table, bytes } = await loadTable(args.file, terminal);
  const recording = new Recording(args, terminal.env, createHash('sha256').update(bytes).digest('hex'));
  if (args['dry-run']) return rehearse(table, selection, args, terminal);
  const visit = await preparePlace(args, terminal, { access: 'write', control: table.control });

  return stoppable(terminal, (stop) =>
    visit((place) =>
      recording.withLedger(place, { stop, resetCounts: args['reset-counts'], setsPolicy: true }, async (ledger) => {
        if (table.rules.some(({ action }) => action.kind === 'DISCARD')) terminal.err.line(recording.discardNotice);
        const [clock, once] = [systemClock, args.once === true];
        const observer = new Reporter(terminal, {
          place,
          json: args.json === true,
          verbose: args.verbose === true,
          stop,
          now: Date.now,
        });
        const audit = recording.audit(place);
        const handler = new Handler({
          ...selection,
          table,
          ...tuning,
          once,
          ledger,
          audit,
          clock,
          observer,
          stop,
          connect: place.connect,
        });
        const serve = (connection: Connection) => handler.serve(connection, place.queue);
        const reconnection = {
          connect: place.connect,
          clock,
          observer,
          stop,
          random: Math.random,
          isFinite: table.control.waitMs < Infinity,
        };
        try {
          const ending = await (once || args['no-reconnect']
            ? serve(place.connection)
            : withReconnection(place.connection, serve, reconnection));
          const text = ENDING_TEXT[ending ?? 'stopped'];
          if (text) observer.say(text);
        } finally {
          observer.close(handler.totals());
        }
        return Exit.done;
      }),
    ),
  );
}

function namesAPlace(args: RunArguments, { env }: Terminal): boolean {
  return (
    (args.qmgr ?? args.sandbox ?? args.from) !== undefined || Boolean(env['DLQH_QMGR']) || asksForConnection(args, env)
  );
}

async function validateOnly(args: RunArguments, terminal: Terminal): Promise<ExitStatus> {
  terminal.err.line('No queue manager is named, so this dry run connects to nothing and only checks the table.');
  return (await checkFiles([args.file], args, terminal)) === Exit.done ? Exit.done : Exit.usage;
}

async function rehearse(
  table: Table,
  selection: Selection,
  args: RunArguments,
  terminal: Terminal,
): Promise<ExitStatus> {
  const { out, err } = terminal;
  const options = { selection, control: table.control, appetite: (letter: Letter) => bytesToRoute(table, letter) };
  const routes = await lookAt(args, terminal, options, (input) =>
    countRoutes(input.letters, table, { input, now: Date.now(), limit: selection.limit }),
  );
  for (const line of args.json ? routes.map(routeJson) : routeLines(routes, out.palette)) out.line(line);
  const total = routes.reduce((sum, { count }) => sum + count, 0);
  err.line(`Dry run over ${plural(total, 'message')}: nothing was changed.`);
  return Exit.done;
}
