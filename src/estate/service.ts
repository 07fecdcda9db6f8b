import { setMaxListeners } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { systemClock as clock } from '../engine/index.js';
import type { WatchedQueue } from '../ops/run/watch.js';
import type { Assignment } from './assignments.js';
import type { Estate } from './estate.js';
import type { HandleEvent, HandlerReading, LogOptions, ProcessReadings } from './operations.js';
import { ProcessError, type QueueManagerProcess } from './process.js';

const FIRST_DELAY_MS = 500;
const MAX_DELAY_MS = 15_000;
/** Work that has lasted this long was going well, so the next wait is a short one. */
const STEADY_MS = 10_000;

/** A process with a call that hangs starts again after this. One 100 MB message on a slow link can take minutes. */
const HUNG_MS = 10 * 60_000;

/** How long a scrape waits for a process, before it makes do with what that said last. */
const READINGS_MS = 1000;
/** Older readings are of a process or a connection that hangs. */
const STALE_MS = 30_000;

/** A handler's waiting browse holds a thread, and a drain a second one. The pool cannot grow, so it has room for reloads. */
const threadsFor = (handlers: number) => Math.min(2 * handlers + 64, 1024);
const SPARE_THREADS = 4;

/** No queue has this name. */
const WATCH = '';

export interface ServiceListener {
  /** The handler waits for it. */
  report(qmgr: string, queue: string, event: HandleEvent): Promise<void> | void;
  /** `retry` is when it is tried again, or in how many milliseconds. A failure that repeats is told once. */
  failed(qmgr: string, queue: string | undefined, error: ProcessError, retry: number | 'reload' | 'never'): void;
}

export interface ServiceState {
  readonly qmgr: string;
  readonly residentBytes: number | undefined;
  /** With no reading if it is not running. */
  readonly handlers: readonly { readonly queue: string; readonly reading: HandlerReading | undefined }[];
  /** Undefined while they cannot be read. */
  readonly watched: readonly WatchedQueue[] | undefined;
}

interface Task {
  /** If this changes, the task starts again. */
  readonly settings: unknown;
  readonly stopper: AbortController;
  readonly done: Promise<void>;
}

interface Stamped<T> {
  readonly value: T;
  readonly at: number;
}

const freshOf = <T>(stamped: Stamped<T> | undefined) =>
  stamped && clock.elapsed() - stamped.at < STALE_MS ? stamped.value : undefined;

/** Keeps the handlers and the watch of one queue manager running, in one process. */
export class QueueManagerService {
  #assignment: Assignment | undefined;
  #process: QueueManagerProcess | undefined;
  #threads = 0;
  /** Until the process is to end, a task that is slow to stop is no reason to kill it. */
  #closing = sharedController();
  /** One that was stopped stays, so that it has ended before the next on its queue starts. */
  readonly #tasks = new Map<string, Task>();
  #changes = Promise.resolve();
  /** What waits to be tried again is woken by the next change. */
  #nextChange = sharedController();
  readonly #restarts = new Backoff();
  #restartAt = -Infinity;
  #lastFailure: unknown;
  #readings: Stamped<ProcessReadings> | undefined;
  #reading: Promise<void> | undefined;
  #watched: Stamped<readonly WatchedQueue[]> | undefined;

  constructor(
    private readonly name: string,
    private readonly estate: Estate,
    private readonly log: LogOptions,
    private readonly listener: ServiceListener,
  ) {}

  /** Brings it into line with this, and touches nothing that already is. Undefined stops it. */
  assign(next: Assignment | undefined): Promise<void> {
    return (this.#changes = this.#changes.then(() => this.#change(next)));
  }

  /** Undefined if it is stopped. */
  async state(): Promise<ServiceState | undefined> {
    if (this.#process?.isRunning) await this.#read(this.#process);
    const readings = this.#process?.isRunning ? freshOf(this.#readings) : undefined;
    const handled = this.#assignment?.handled;
    return (
      handled && {
        qmgr: this.name,
        residentBytes: readings?.residentBytes,
        handlers: handled.map(({ queue }) => ({ queue, reading: readings?.handlers.get(queue) })),
        watched: freshOf(this.#watched)?.filter(({ queue }) => !handled.some((one) => one.queue === queue)),
      }
    );
  }

  /** A process that is stuck is asked once, however many scrapes come. */
  #read(process: QueueManagerProcess): Promise<void> {
    if (this.#reading) return this.#reading;
    const answered = new AbortController();
    void process
      .call('readings', undefined)
      .then((value) => ({ value, at: clock.elapsed() }), unlessBug)
      .then((readings) => {
        [this.#readings, this.#reading] = [readings, undefined];
        answered.abort();
      });
    return (this.#reading = clock.sleep(READINGS_MS, answered.signal));
  }

  async #change(next: Assignment | undefined): Promise<void> {
    const before = this.#assignment;
    const wanted = new Map<string, unknown>(
      next?.handled.map(({ queue, settings, keys }) => [queue, [settings, keys]]),
    );
    if (next) wanted.set(WATCH, watchRequestOf(next));
    const keepsProcess = isDeepStrictEqual(before?.route, next?.route) && wanted.size + SPARE_THREADS <= this.#threads;

    for (const [key, { settings, stopper }] of this.#tasks) {
      if (!keepsProcess || !isDeepStrictEqual(settings, wanted.get(key))) stopper.abort();
    }
    this.#nextChange.abort();
    this.#nextChange = sharedController();
    if (!keepsProcess) await this.#replaceProcess(next);

    [this.#assignment, this.#lastFailure, this.#restartAt] = [next, undefined, -Infinity];
    const process = this.#process;
    if (!process || !next) return;
    for (const [key, settings] of wanted) {
      const task = this.#tasks.get(key);
      const table = handledIn(next, key)?.table;
      if (!task || task.stopper.signal.aborted) {
        const stopper = new AbortController();
        // Only this queue waits for its old handler, whose call may be slow or hang.
        const done = Promise.resolve(task?.done).then(() => this.#keepRunning(process, key, stopper.signal));
        this.#tasks.set(key, { settings, stopper, done });
      } else if (table && process.isRunning && !isDeepStrictEqual(table, handledIn(before, key)?.table)) {
        // A handler that is not running takes the new table when it starts.
        void process.call('reload', { queue: key, table }).catch(unlessBug);
      }
    }
  }

  async #replaceProcess(next: Assignment | undefined): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#tasks.values()].map(({ done }) => done));
    this.#tasks.clear();
    this.#closing = sharedController();
    await this.#process?.close();
    this.#threads = threadsFor(next?.handled.length ?? 0);
    const variables = {
      UV_THREADPOOL_SIZE: String(this.#threads),
      // SQLite's temporary files hold what the journal does, and its folder may be the only one that can be written.
      SQLITE_TMPDIR: next?.journalFolder,
    };
    this.#process = next && this.estate.processFor(next, variables);
  }

  async #keepRunning(process: QueueManagerProcess, key: string, stop: AbortSignal): Promise<void> {
    const retries = new Backoff();
    const isStopped = () => stop.aborted;
    let said: string | undefined;
    while (!isStopped()) {
      const [beganAt, change] = [clock.elapsed(), this.#nextChange.signal];
      const error = await this.#run(process, key, stop).catch((thrown: unknown) => (unlessBug(thrown), thrown));
      if (key === WATCH) this.#watched = undefined;
      if (!(error instanceof ProcessError)) continue;
      if (isStopped()) return this.#sayOnce(error, () => this.listener.failed(this.name, undefined, error, 'never'));
      if (key !== WATCH) await this.listener.report(this.name, key, { type: 'interrupted' });
      const ranMs = clock.elapsed() - beganAt;
      if (error.code === 'process-ended') {
        await this.#sleep(this.#restartDelay(error, ranMs), stop);
      } else if (error.code === 'password') {
        // A reload meanwhile may have allowed another try. The gate knows.
        if (change.aborted) continue;
        this.#sayOnce(error.message, () => this.listener.failed(this.name, undefined, error, 'reload'));
        await this.#sleep(Infinity, stop);
      } else {
        const delayMs = retries.next(ranMs);
        const isNews = error.message !== said || ranMs > STEADY_MS || change.aborted;
        if (isNews) this.listener.failed(this.name, key || undefined, error, delayMs);
        said = error.message;
        await this.#sleep(delayMs, stop);
      }
    }
  }

  async #run(process: QueueManagerProcess, key: string, signal: AbortSignal): Promise<void> {
    const assignment = this.#assignment;
    const handled = handledIn(assignment, key);
    const options = { signal, hurry: this.#closing.signal, timeoutMs: HUNG_MS };
    if (handled) {
      const log = { ...this.log, given: { ...this.log.given, qmgr: this.name } };
      const onEvent = (event: HandleEvent) => this.listener.report(this.name, key, event);
      await process.call('handle', { ...handled, log }, { ...options, onEvent });
    } else if (assignment) {
      const onEvent = (value: readonly WatchedQueue[]) => void (this.#watched = { value, at: clock.elapsed() });
      await process.call('watch', watchRequestOf(assignment), { ...options, onEvent });
    }
  }

  /** Every task hears of the end of the process, and all wait for the same new start. */
  #restartDelay(error: ProcessError, ranMs: number): number {
    this.#sayOnce(error, () => {
      const delayMs = this.#restarts.next(ranMs);
      this.#restartAt = clock.elapsed() + delayMs;
      this.listener.failed(this.name, undefined, error, delayMs);
    });
    return Math.max(0, this.#restartAt - clock.elapsed());
  }

  #sayOnce(failure: unknown, say: () => void): void {
    if (failure !== this.#lastFailure) say();
    this.#lastFailure = failure;
  }

  /** Only a change stops a task, so a stop wakes it too. */
  async #sleep(delayMs: number, stop: AbortSignal): Promise<void> {
    // A timer takes no longer wait. The gate still keeps a refused password from being sent after it.
    if (!stop.aborted) await clock.sleep(Math.min(delayMs, 2 ** 31 - 1), this.#nextChange.signal);
  }
}

const handledIn = (assignment: Assignment | undefined, queue: string) =>
  assignment?.handled.find((one) => one.queue === queue);

/** Every task listens to its signal, which Node would take for a leak. */
function sharedController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(Infinity, controller.signal);
  return controller;
}

const watchRequestOf = ({ listed, handled }: Assignment) => ({ listed, handled: handled.map(({ queue }) => queue) });

function unlessBug(error: unknown): undefined {
  if (!(error instanceof ProcessError)) throw error;
}

class Backoff {
  #delayMs = 0;

  next(ranMs: number): number {
    const doubled = ranMs > STEADY_MS ? 0 : 2 * this.#delayMs;
    return (this.#delayMs = Math.min(Math.max(doubled, FIRST_DELAY_MS), MAX_DELAY_MS));
  }
}
