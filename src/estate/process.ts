import { type ChildProcess, fork } from 'node:child_process';
import { addAbortListener } from 'node:events';
import { createInterface } from 'node:readline';
import ms from 'ms';
import type { Notice } from '../ops/context.js';
import { DlqhError } from '../ops/errors.js';
import type { Variables } from './config.js';
import type { EventOf, OperationName, RequestOf, ResultOf } from './operations.js';
import type { ConnectOutcome, PasswordGate, Verdict } from './password-gate.js';
import {
  CANCEL_PATIENCE_MS,
  type Failure,
  type FromCall,
  type FromChild,
  PULSE_SHARE,
  type Route,
  type ToChild,
} from './protocol.js';

/** On a busy machine a process can take this long to start, and be this late with a pulse. */
const START_MS = 60_000;
const MIN_SILENCE_MS = 5000;

/** Why an operation in a queue manager's process failed. Its code is `process-ended` if it took the process with it. */
export class ProcessError extends DlqhError {
  readonly mqReason: number | undefined;

  constructor({ kind, code, problem, advice, mqReason }: Failure) {
    super(kind, code, problem, advice);
    this.mqReason = mqReason;
  }
}

export interface ProcessOptions {
  /** The script that it runs. */
  readonly program: string;
  readonly env: Variables;
  readonly route: Route;
  /** Undefined if the route has no password. */
  readonly gate: PasswordGate | undefined;
  /** How long a connect that hangs keeps the others with its password waiting. */
  readonly turnMs: number;
  readonly notify: (notice: Notice) => void;
}

export interface CallOptions<N extends OperationName> {
  /** Asks the operation to end. The call settles when it has, with whatever it gives. */
  readonly signal?: AbortSignal | undefined;
  /** Asks it too, and kills the process if MQ then gives no answer for a few seconds. By default it is `signal`. */
  readonly hurry?: AbortSignal | undefined;
  /** Events come one at a time and in order. The operation waits if this falls behind. */
  readonly onEvent?: (event: EventOf<N>) => Promise<void> | void;
  /** How long an MQ call may go unanswered. Nothing can end such a call, so the process is then killed. */
  readonly timeoutMs?: number | undefined;
}

interface OpenCall {
  hear(message: FromCall): void;
  fail(error: ProcessError): void;
}

/** A child process for one queue manager. It starts with the first call, and with the first after it has ended. */
export class QueueManagerProcess {
  #child: ChildProcess | undefined;
  readonly #calls = new Map<number, OpenCall>();
  #lastId = 0;
  /** Taken as the process starts, so that the order of connects does not depend on which process is up first. */
  #firstTurn: Promise<Verdict> | undefined;
  #turnTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly name: string,
    private readonly options: ProcessOptions,
  ) {}

  get isRunning(): boolean {
    return this.#child !== undefined;
  }

  /** Rejects with a ProcessError, or with what `onEvent` throws. */
  async call<N extends OperationName>(name: N, request: RequestOf<N>, options: CallOptions<N> = {}) {
    const { signal, hurry = signal, onEvent } = options;
    const id = ++this.#lastId;
    let { timeoutMs } = options;
    let silence: NodeJS.Timeout | undefined;
    const giveUp = () =>
      this.#end(`The queue manager left a call unanswered for ${ms(timeoutMs ?? 0, { long: true })}.`);
    const expectPulse = (atLeastMs: number) => {
      clearTimeout(silence);
      if (timeoutMs !== undefined) silence = setTimeout(giveUp, Math.max(timeoutMs, atLeastMs) * (1 + PULSE_SHARE));
    };
    const cancel = () => this.#send({ type: 'cancel', id });
    const cancelInHurry = () => {
      timeoutMs = CANCEL_PATIENCE_MS;
      expectPulse(MIN_SILENCE_MS);
      cancel();
    };
    let taken = Promise.resolve();
    const answer = new Promise<ResultOf<N>>((resolve, fail) => {
      const hear = (message: FromCall) => {
        if (message.type === 'result') {
          resolve(message.result);
        } else if (message.type === 'failure') {
          fail(new ProcessError(message.failure));
        } else if (message.type === 'event') {
          taken = taken.then(() => onEvent?.(message.event as EventOf<N>));
          void taken.catch(cancelInHurry).then(() => this.#send({ type: 'taken', id }));
        } else if (message.waitedMs > (timeoutMs ?? Infinity)) {
          giveUp();
        } else {
          expectPulse(MIN_SILENCE_MS);
        }
      };
      this.#calls.set(id, { hear, fail });
    });
    expectPulse(START_MS);
    if (!this.#child) this.#start();
    this.#send({ type: 'call', id, name, request, timeoutMs });
    const listeners = [signal && addAbortListener(signal, cancel), hurry && addAbortListener(hurry, cancelInHurry)];
    try {
      return await answer;
    } finally {
      for (const listener of listeners) listener?.[Symbol.dispose]();
      timeoutMs = undefined;
      clearTimeout(silence);
      this.#calls.delete(id);
      if (this.#calls.size === 0 && this.#firstTurn) this.#leaveGate('unknown');
      await taken.finally(() => clearTimeout(silence));
    }
  }

  /** Kills the process. MQ backs out whatever it had open. */
  async close(): Promise<void> {
    const child = this.#child;
    this.#end('The work was stopped.');
    if (child?.exitCode === null && child.signalCode === null) await new Promise((done) => child.once('close', done));
  }

  #start(): void {
    const { program, env, route, gate, notify } = this.options;
    const cannotStart = ({ message }: Error) => `A process could not be started: ${message}.`;
    try {
      // Its stdin closes when this process ends, however that happens. Its stdout must not reach the results.
      const stdio = ['pipe', 'ignore', 'pipe', 'ipc'] as const;
      this.#child = fork(program, [this.name], { env, execArgv: [], serialization: 'advanced', stdio: [...stdio] });
    } catch (error) {
      return this.#end(cannotStart(error as Error));
    }
    const child = this.#child;
    const whileCurrent = (act: () => void) => {
      if (child === this.#child) act();
    };
    child.on('message', (message: FromChild) => whileCurrent(() => this.#hear(message)));
    child.on('error', (error) => whileCurrent(() => this.#end(cannotStart(error))));
    child.on('close', (status, signal) => {
      whileCurrent(() => this.#end(`Its process ended with ${signal ?? `exit status ${String(status)}`}.`));
    });
    if (child.stderr) createInterface(child.stderr).on('line', (text) => notify({ code: 'process-output', text }));
    if (this.#lastId > 1) gate?.distrust();
    this.#firstTurn = gate?.enter(this);
    this.#send({ type: 'route', route });
  }

  #hear(message: FromChild): void {
    if ('id' in message) this.#calls.get(message.id)?.hear(message);
    else if (message.type === 'notice') this.options.notify(message.notice);
    else if (message.type === 'wants-turn') void this.#giveTurn();
    else if (message.type === 'turn-over') this.#leaveGate(message.outcome);
    else this.options.gate?.distrust();
  }

  async #giveTurn(): Promise<void> {
    const { gate, turnMs } = this.options;
    const [child, turn] = [this.#child, this.#firstTurn ?? gate?.enter(this)];
    this.#firstTurn = undefined;
    const verdict = (await turn) ?? 'go';
    if (child !== this.#child) return;
    if (verdict === 'go') this.#turnTimer = setTimeout(() => this.#leaveGate('unknown'), turnMs);
    this.#send({ type: 'turn', verdict });
  }

  #leaveGate(outcome: ConnectOutcome): void {
    clearTimeout(this.#turnTimer);
    this.#firstTurn = undefined;
    this.options.gate?.leave(this, outcome);
  }

  #send(message: ToChild): void {
    // A send fails only if the process has ended, which its own event tells.
    if (this.#child?.pid && this.#child.connected) this.#child.send(message, () => undefined);
  }

  #end(problem: string): void {
    if (this.#child?.pid) this.#child.kill('SIGKILL');
    this.#child = undefined;
    this.#leaveGate('unknown');
    const error = new ProcessError({ kind: 'failed', code: 'process-ended', problem, advice: [] });
    for (const call of this.#calls.values()) call.fail(error);
  }
}
