import {
  type Census,
  type DiscardLimit,
  type Ending,
  Handler,
  MemoryLedger,
  type Totals,
  startPatiently,
  withReconnection,
} from '../../engine/index.js';
import { JournalLedger } from '../../journal/ledger.js';
import type { Connection } from '../../mq/connection.js';
import { browseAll } from '../../mq/cursor.js';
import type { Connector } from '../connect/connector.js';
import { type OpenQueue, type QueueNames, closeQueue, openQueue } from '../connect/open-queue.js';
import { badInput } from '../errors.js';
import { type OpenJournal, type RecordContext, Recording, journalFields, worldOf } from '../recording.js';
import { type Fields, THIS_FIELD, duration, optional, toggle, wholeNumber } from '../request.js';
import { Selection, selectionFields } from '../selection.js';
import type { LoadedTable } from '../table.js';
import { type Listener, type WorkEvent, paceFields, sealField, tuningOf } from '../work.js';

const PRUNE_EVERY_MS = 60_000;

/** The time of each is kept in memory. */
const MAX_DISCARDS = 1_000_000;

export const handlerFields = {
  once: toggle('Make one pass and end'),
  'no-reconnect': toggle('End when the connection is lost, instead of waiting for it'),
  'reset-counts': toggle("Forget this queue's attempts and deliveries, and start afresh"),
  'max-discards': optional('N/PERIOD, such as 100/1h: leave further messages on the queue', readDiscardLimit),
  ...sealField,
  ...paceFields,
  ...selectionFields,
  ...journalFields,
};

export interface HandlerRequest extends Partial<Fields<typeof handlerFields>>, QueueNames {
  readonly table: LoadedTable;
  /** The handler closes it. */
  readonly connector: Connector;
  /** Someone watches it and keeps it running, so it waits for its queue manager and pauses under GET(DISABLED). */
  readonly isMonitored?: boolean;
  /** Settings that replace these, once it is known which queue a name that was left out stands for. */
  readonly settingsOn?: (queue: OpenQueue) => Partial<Fields<typeof handlerFields>>;
}

export interface HandlerStatus {
  readonly totals: Totals;
  /** It has causes and ages only if the handler is monitored. */
  readonly census: Census;
  /** Undefined if there is no limit. */
  readonly discardsAllowed: number | undefined;
  /** How long until a message that waits may be due. Infinity if none waits. */
  readonly workInMs: number;
}

export interface RunningHandler {
  /** `unreached` if it was stopped before it had a connection. No unit of work is left open, even if it rejects. */
  readonly done: Promise<Ending | 'unreached'>;
  /** Ends it after its open unit of work. */
  stop(): void;
  /** Puts another table in force between two units of work. Counts carry over. */
  reload(table: LoadedTable): void;
  /** Undefined until the queue is open. */
  status(): HandlerStatus | undefined;
  readonly events: { subscribe(listener: Listener): void };
}

/** Applies a table to a queue until its WAIT, a limit or a stop ends that. */
export const startHandler = (request: HandlerRequest, context: RecordContext = {}): RunningHandler =>
  new HandlerRun(request, context);

class HandlerRun implements RunningHandler {
  readonly done: RunningHandler['done'];
  readonly events = { subscribe: (listener: Listener) => void this.#listeners.push(listener) };
  readonly #listeners: Listener[] = [];
  readonly #stopper = new AbortController();
  readonly #stop = this.#stopper.signal;
  #table: LoadedTable;
  #running: { readonly handler: Handler; readonly onSwap: (table: LoadedTable) => void } | undefined;

  constructor(
    private request: HandlerRequest,
    private readonly context: RecordContext,
  ) {
    // Node keeps a signal from AbortSignal.any while it has a listener, and with it all that the handler knew.
    const { signal } = context;
    const stop = () => this.stop();
    if (signal?.aborted) stop();
    signal?.addEventListener('abort', stop);
    this.#table = request.table;
    this.done = this.#run().finally(() => signal?.removeEventListener('abort', stop));
  }

  stop(): void {
    this.#stopper.abort();
  }

  reload(table: LoadedTable): void {
    this.#table = table;
    const running = this.#running;
    running?.handler.reload(table, () => running.onSwap(table));
  }

  status(): HandlerStatus | undefined {
    const handler = this.#running?.handler;
    // Each reads every message in memory, so it is worked out only if it is asked for.
    return (
      handler && {
        get totals() {
          return handler.totals();
        },
        get census() {
          return handler.census();
        },
        discardsAllowed: handler.discardsAllowed(),
        workInMs: handler.workInMs(),
      }
    );
  }

  /** Undefined if a lost connection ends the run. */
  get #patience() {
    const { once, 'no-reconnect': endsOnLoss, table } = this.request;
    const { clock, random } = worldOf(this.context);
    if (once || endsOnLoss) return undefined;
    return { clock, random, stop: this.#stop, isFinite: table.control.waitMs < Infinity };
  }

  async #run(): RunningHandler['done'] {
    const { request } = this;
    let queue: OpenQueue | undefined;
    try {
      const record = () => Recording.of(this.request, request.connector.sandbox, this.context);
      // A user who has nowhere to keep a journal is told before any connect.
      await record();
      const open = (queue = await this.#open());
      if (!open) return 'unreached';
      this.request = { ...request, ...request.settingsOn?.(open) };
      const recording = await record();
      recording.begin(open);
      this.#report({ type: 'opened', queue: open });
      return await recording.withJournal(this.#stop, (journal) => this.#serve(open, recording, journal));
    } finally {
      await closeQueue(queue, request.connector);
    }
  }

  #open(): Promise<OpenQueue | undefined> {
    const { connector, table, qmgr, queue, isMonitored = false } = this.request;
    const { inputQueueManager, inputQueue } = table.control;
    const open = () =>
      openQueue(connector, { qmgr: qmgr ?? inputQueueManager, queue: (queue ?? inputQueue) || undefined });
    const patience = this.#patience;
    if (!patience) return open();
    return startPatiently(
      open,
      { ...patience, awaitsQueueManager: isMonitored && !patience.isFinite },
      (error, retryInMs) => this.#report({ type: 'interrupted', error, retryInMs }),
    );
  }

  async #serve(queue: OpenQueue, recording: Recording, journal: OpenJournal | undefined): Promise<Ending> {
    const { request } = this;
    const { clock } = worldOf(this.context);
    const ledger = journal && (await JournalLedger.open(journal.log, recording.keyOf(queue)));
    const selection = await new Selection(request, this.context).withWholeIds((ends) =>
      browseAll(queue.connection, queue.queue, { origin: ends.origin, bytesNeeded: ends.bytesNeeded() }),
    );
    if (request['reset-counts']) await ledger?.resetCounts();
    let prunedAt = clock.now();
    const observer = {
      report: this.#report,
      ready: async () => {
        if (Math.abs(clock.now() - prunedAt) >= PRUNE_EVERY_MS) {
          prunedAt = clock.now();
          journal?.prune();
        }
        for (const listener of this.#listeners) await listener.ready?.();
      },
    };
    const handler = new Handler({
      ...tuningOf(request),
      table: request.table,
      once: request.once ?? false,
      isMonitored: request.isMonitored ?? false,
      discardLimit: request['max-discards'],
      limit: selection.limit,
      origin: selection.origin,
      selects: selection.narrows ? selection.selects : undefined,
      bytesNeeded: selection.narrows ? selection.bytesNeeded() : undefined,
      ledger: ledger ?? new MemoryLedger(),
      audit: recording.audit(queue),
      connect: queue.connect,
      clock,
      observer,
      stop: this.#stop,
    });
    const onSwap = (table: LoadedTable, isReload = true) => {
      ledger?.changeTable(table.hash);
      this.#report({ type: 'table', table, isReload, keeping: recording.keeping });
    };
    this.#running = { handler, onSwap };
    onSwap(request.table, false);
    if (this.#table !== request.table) this.reload(this.#table);

    const work = (connection: Connection) => handler.serve(connection, queue.queue);
    const patience = this.#patience;
    try {
      if (!patience) return await work(queue.connection);
      return (
        (await withReconnection(queue.connection, work, { ...patience, connect: queue.connect, observer })) ?? 'stopped'
      );
    } finally {
      this.#report({ type: 'ended', totals: handler.totals() });
    }
  }

  readonly #report = (event: WorkEvent): void => {
    for (const listener of this.#listeners) listener.report(event);
  };
}

/** `N/PERIOD`: `100/1h`, or `100/h`. */
function readDiscardLimit(text: string): DiscardLimit {
  const [, count, period] = /^(\d+)\/(.+)$/.exec(text) ?? [];
  const periodMs =
    period === undefined ? 0 : duration(period.replace(/^(?=[a-z])/i, '1'), `The period of ${THIS_FIELD}`);
  if (count === undefined || periodMs === 0)
    throw badInput(`${THIS_FIELD} takes N/PERIOD, such as 100/1h, not "${text}".`);
  return { count: wholeNumber(0, MAX_DISCARDS, `The number of ${THIS_FIELD}`)(count), periodMs };
}
