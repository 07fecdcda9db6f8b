import type { HandleRequest, HandlerReading, RequestOf, TableText } from '../../estate/operations.js';
import { withFieldNames } from '../../ops/errors.js';
import type { Notice } from '../../ops/context.js';
import { startHandler } from '../../ops/run/handler.js';
import { type LoadedTable, compile } from '../../ops/table.js';
import { sparingly } from '../../report/run/readings.js';
import { Health } from '../../report/run/health.js';
import { Reporter } from '../../report/run/reporter.js';
import type { Sink } from '../../report/text/sink.js';
import { paletteFor, plural, printable } from '../../report/text/text.js';
import { originAdviser } from '../hints/follow-up.js';
import { HandlerEvents } from './handler-events.js';
import type { CallContext } from './server.js';

type Context = CallContext<'handle'>;

/** By queue. */
const running = new Map<string, { reload(table: TableText): void; read(): HandlerReading }>();

export const reload = ({ queue, table }: RequestOf<'reload'>): void => running.get(queue)?.reload(table);

export const readings = () => new Map([...running].map(([queue, handler]) => [queue, handler.read()]));

export async function handle({ queue, settings, keys, table, log }: HandleRequest, context: Context): Promise<void> {
  const { qmgr, signal } = context;
  const events = new HandlerEvents(context.emit);
  const sinks = { out: sinkTo('out', events, context), err: sinkTo('err', events, context) };
  const reporter = new Reporter(sinks, { ...log, namesPlace: true, stop: signal, now: Date.now });
  const notify = ({ text }: Notice) => reporter.say(printable(withFieldNames(text, (name) => `--${name}`)));
  const site = { keys, owners: new Map(), ownerOf: () => undefined };
  const handler = startHandler(
    { ...settings, qmgr, queue, table: endless(table), connector: context.connector('write'), isMonitored: true },
    { signal, notify, site, ...(log.command && { command: log.command }) },
  );
  const health = new Health(() => performance.now());
  let { file } = table;
  let advise: ReturnType<typeof originAdviser> | undefined;
  handler.events.subscribe({
    report(event) {
      health.report(event);
      if (event.type === 'opened') {
        reporter.say(printable(`Handled by ${file}.`));
        advise = originAdviser(event.queue, log.given);
      } else if (event.type === 'other-origin') {
        for (const line of advise?.(event.other) ?? []) reporter.say(line);
      } else if (event.type === 'table' && event.isReload) {
        reporter.say(printable(`Reloaded ${file}: ${plural(event.table.rules.length, 'rule')}.`));
      }
    },
    ready: async () => health.signOfLife(),
  });
  // Before the reporter, so that the metrics have counted whatever the log shows.
  handler.events.subscribe(events);
  handler.events.subscribe(reporter);
  const census = sparingly(() => handler.status()?.census, Date.now);
  running.set(queue, {
    reload(next) {
      file = next.file;
      handler.reload(endless(next));
    },
    read() {
      events.sendCounts();
      return {
        isConnected: health.isConnected && !health.hasStalled,
        isPaused: health.isPaused,
        census: census(),
        discardsAllowed: handler.status()?.discardsAllowed,
      };
    },
  });
  await handler.done.finally(() => running.delete(queue));
}

/** A service goes on, whatever the table's WAIT says. */
function endless({ file, bytes }: TableText): LoadedTable {
  const table = compile(bytes, { name: file, warnings: false });
  return { ...table, control: { ...table.control, waitMs: Infinity } };
}

const sinkTo = (stream: 'out' | 'err', events: HandlerEvents, { drained }: Context): Sink => ({
  palette: paletteFor(false),
  isTerminal: false,
  rows: Infinity,
  columns: Infinity,
  // Only a progress bar uses it, and only on a terminal.
  get stream() {
    return process.stderr;
  },
  line: (text = '') => events.send({ type: 'lines', stream, text }),
  drained,
});
