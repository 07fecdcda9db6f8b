import { Worker } from 'node:worker_threads';
import type { CallResult } from './client.js';

/** An MQINQ selector. A character attribute has a `_length`; the call fills in `value`. */
export interface InquirySelector {
  readonly selector: number;
  readonly _length: number;
  readonly value?: number | string;
}

export interface Status {
  readonly PutSuccessCount: number;
  readonly PutWarningCount: number;
  readonly PutFailureCount: number;
}

/** The calls, each with its arguments and with its third argument as the call leaves it. */
interface Calls {
  Cmit: { args: [hConn: number]; output: undefined };
  Back: { args: [hConn: number]; output: undefined };
  Inq: { args: [hConn: number, hObj: number, selectors: InquirySelector[]]; output: Required<InquirySelector>[] };
  Stat: { args: [hConn: number, type: number, status: object]; output: Status };
}

type CallAnswer<V extends keyof Calls> = CallResult & { readonly output: Calls[V]['output'] };

// The thread loads the bare addon, whose table of MQ's functions is the process's and is already filled in. Loading
// the ibmmq package here would call its Configure again, which takes a process-wide reference from the main thread.
const SOURCE = `
  const { parentPort, workerData } = require('node:worker_threads');
  const native = require(workerData);
  parentPort.on('message', ([verb, ...args]) => parentPort.postMessage({ ...native[verb](...args), output: args[2] }));
  parentPort.postMessage('ready');
`;

/** How long a call waits for a thread before another is started. Each costs several MB, and most calls are quicker. */
const PATIENCE_MS = 25;
/** A thread that has had no call for this long ends, unless it is the only one that is free. */
const IDLE_MS = 10_000;

interface Call {
  readonly message: readonly unknown[];
  readonly askedAt: number;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

interface Thread {
  readonly worker: Worker;
  call?: Call | undefined;
  retirement?: NodeJS.Timeout;
}

/**
 * Makes the calls for which ibmmq has only a blocking form, on other threads. A commit that hung on the main thread
 * would leave the process deaf to signals. One thread will do, until a slow call holds up another connection's.
 */
export class CallThread {
  readonly #threads = new Set<Thread>();
  /** The last to be freed is the first to be used, so that spare ones stay idle and end. */
  #free: Thread[] = [];
  readonly #waiting: Call[] = [];
  #isStarting = false;
  #growth: NodeJS.Timeout | undefined;

  constructor(private readonly addon: string) {}

  /** Starts a thread ahead of the first call. A thread keeps the process alive only while it starts or has a call. */
  start(): void {
    if (this.#threads.size === 0) this.#add();
  }

  call<V extends keyof Calls>(verb: V, ...args: Calls[V]['args']): Promise<CallAnswer<V>> {
    return new Promise((resolve, reject) => {
      this.start();
      this.#waiting.push({ message: [verb, ...args], askedAt: performance.now(), resolve, reject });
      // Idle handlers all read their depth at about the same time. A unit of work does not wait in line behind them.
      this.#waiting.sort((a, b) => Number(a.message[0] === 'Inq') - Number(b.message[0] === 'Inq'));
      this.#dispatch();
    });
  }

  #dispatch(): void {
    for (const call of this.#waiting.splice(0, this.#free.length)) {
      const thread = this.#free.pop() as Thread;
      clearTimeout(thread.retirement);
      thread.call = call;
      thread.worker.ref();
      thread.worker.postMessage(call.message);
    }
    clearTimeout(this.#growth);
    if (this.#waiting.length === 0 || this.#isStarting) return;
    const since = Math.min(...this.#waiting.map(({ askedAt }) => askedAt));
    this.#growth = setTimeout(() => this.#add(), Math.max(0, since + PATIENCE_MS - performance.now()));
  }

  #add(): void {
    const worker = new Worker(SOURCE, { eval: true, workerData: this.addon, execArgv: [] });
    const thread: Thread = { worker };
    this.#threads.add(thread);
    this.#isStarting = true;
    // Its first message says that it is ready.
    worker.on('message', (answer) => {
      if (thread.call) thread.call.resolve(answer);
      else this.#isStarting = false;
      this.#release(thread);
    });
    worker.on('error', (error) => {
      this.#threads.delete(thread);
      this.#free = this.#free.filter((other) => other !== thread);
      if (!thread.call) this.#isStarting = false;
      for (const call of thread.call ? [thread.call] : this.#waiting.splice(0)) call.reject(error);
      this.#dispatch();
    });
  }

  #release(thread: Thread): void {
    thread.call = undefined;
    thread.worker.unref();
    if (this.#threads.size > 1) thread.retirement = setTimeout(() => this.#retire(thread), IDLE_MS).unref();
    this.#free.push(thread);
    this.#dispatch();
  }

  #retire(thread: Thread): void {
    if (this.#free.length === 1) return;
    this.#free = this.#free.filter((other) => other !== thread);
    this.#threads.delete(thread);
    void thread.worker.terminate();
  }
}
