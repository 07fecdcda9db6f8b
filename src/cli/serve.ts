import { createHash } from 'node:crypto';
import { systemClock } from '../engine/clock.js';
import { type Ending, Handler } from '../engine/handler.js';
import type { Ledger } from '../engine/ledger.js';
import { withReconnection } from '../engine/reconnect.js';
import type { Connection } from '../mq/connection.js';
import { Reporter } from '../report/reporter.js';
import type { Table } from '../rules/table.js';
import { type Tuning, readTuning } from './changes.js';
import type { RunArguments } from './commands/run.js';
import { Exit, type ExitStatus } from './exit.js';
import { type Place, type PlaceOptions, preparePlace } from './place.js';
import { Recording } from './recording.js';
import type { Selection } from './selection.js';
import { stoppable } from './stop.js';
import type { Terminal } from './terminal.js';

const ENDING_TEXT: Partial<Record<Ending, string>> = {
  stopped: 'Stopped.',
  'get-disabled': 'The queue is set to GET(DISABLED), so the run ends.',
};

/** What `run` and `runmqdlq` each make of their command line. */
export interface Service {
  readonly args: Omit<RunArguments, 'file'>;
  readonly table: Table;
  /** The table as it was read, for its hash. */
  readonly bytes: Uint8Array;
  readonly selection: Selection;
  readonly place?: Partial<PlaceOptions>;
}

/** Applies a table to a queue until the run ends. */
export async function serve(service: Service, terminal: Terminal): Promise<ExitStatus> {
  const { args, table, bytes } = service;
  const tuning = readTuning(args);
  const recording = new Recording(args, terminal.env, createHash('sha256').update(bytes).digest('hex'));
  const visit = await preparePlace(args, terminal, { access: 'write', control: table.control, ...service.place });
  await stoppable(terminal, (stop) =>
    visit((place) =>
      recording.withLedger(place, { stop, resetCounts: args['reset-counts'], setsPolicy: true }, (ledger) =>
        handle(service, { tuning, recording, place, ledger, stop }, terminal),
      ),
    ),
  );
  return Exit.done;
}

interface Means {
  readonly tuning: Tuning;
  readonly recording: Recording;
  readonly place: Place;
  readonly ledger: Ledger;
  readonly stop: AbortSignal;
}

async function handle({ args, table, selection }: Service, means: Means, terminal: Terminal): Promise<void> {
  const { tuning, recording, place, ledger, stop } = means;
  if (table.rules.some(({ action }) => action.kind === 'DISCARD')) terminal.err.line(recording.discardNotice);
  const { json = false, verbose = false, once = false } = args;
  const observer = new Reporter(terminal, { place, json, verbose, stop, now: Date.now });
  const surroundings = { connect: place.connect, clock: systemClock, observer, stop };
  const handler = new Handler({
    ...selection,
    ...tuning,
    ...surroundings,
    table,
    once,
    ledger,
    audit: recording.audit(place),
  });
  const work = (connection: Connection) => handler.serve(connection, place.queue);
  const reconnection = { ...surroundings, random: Math.random, isFinite: table.control.waitMs < Infinity };
  try {
    const ending = await (once || args['no-reconnect']
      ? work(place.connection)
      : withReconnection(place.connection, work, reconnection));
    const text = ENDING_TEXT[ending ?? 'stopped'];
    if (text) observer.say(text);
  } finally {
    observer.close(handler.totals());
  }
}
