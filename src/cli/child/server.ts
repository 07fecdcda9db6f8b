import type { EventOf, OperationName, RequestOf, ResultOf } from '../../estate/operations.js';
import { CANCEL_PATIENCE_MS, type Failure, type FromChild, PULSE_SHARE, type ToChild } from '../../estate/protocol.js';
import { BackoutError, MqError, PasswordError, TokenError } from '../../mq/errors.js';
import type { Connector } from '../../ops/connect/connector.js';
import type { Notice } from '../../ops/context.js';
import { describeFailure } from '../../report/text/failure.js';
import { explainBug } from '../terminal/exit.js';
import { CallWatch } from './call-watch.js';
import { type Access, Connections, NotTriedError } from './connections.js';
import { endNow, endWithParent } from './lifeline.js';

/** How many events of one operation may be on their way. */
const WINDOW = 16;

/** What the process lends to an operation. */
export interface CallContext<N extends OperationName> {
  /** The name to connect with. */
  readonly qmgr: string;
  /** The operation closes it. */
  readonly connector: (access: Access) => Connector;
  readonly signal: AbortSignal;
  readonly notify: (notice: Notice) => void;
  readonly emit: (event: EventOf<N>) => void;
  /** Resolves when the parent can take more events, or on the signal. */
  readonly drained: () => Promise<void>;
}

export type OperationTable = {
  readonly [N in OperationName]: (request: RequestOf<N>, context: CallContext<N>) => Promise<ResultOf<N>>;
};

type CallMessage = Extract<ToChild, { type: 'call' }>;

let lastSent: Promise<unknown> = Promise.resolve();

/** A send fails only if the parent has gone, and then this process ends too. */
function send(message: FromChild): void {
  lastSent = new Promise((done) => process.send?.(message, undefined, undefined, done));
}

/** Runs what the parent asks for, until that kills this process or has gone. */
export function serveParent(table: OperationTable): void {
  endWithParent();
  const calls = new Map<number, Call>();
  let connections: Connections | undefined;
  let isEnding = false;
  const endIfIdle = () => void (isEnding && calls.size === 0 && lastSent.then(endNow));

  const run = async (message: CallMessage, connections: Connections) => {
    const { id } = message;
    const call = new Call(message);
    calls.set(id, call);
    try {
      const result = await call.run(table, connections);
      send({ type: 'result', id, result });
    } catch (error) {
      const failure = failureOf(error, call.signal);
      send({ type: 'failure', id, failure });
      // Only the end of the process makes MQ back out work that may still be open.
      if (error instanceof BackoutError || failure.code === 'bug') void lastSent.then(endNow);
    }
    calls.delete(id);
    endIfIdle();
  };

  process.on('message', (message: ToChild) => {
    switch (message.type) {
      case 'route':
        return void (connections = new Connections(message.route, send));
      case 'call':
        return void (connections && !isEnding && run(message, connections));
      case 'turn':
        return connections?.hear(message.verdict);
      case 'cancel':
        return calls.get(message.id)?.cancel();
      case 'taken':
        return calls.get(message.id)?.taken();
    }
  });

  // A terminal and systemd signal the whole group. A reload is the parent's business.
  const settle = () => {
    isEnding = true;
    for (const call of calls.values()) call.cancel();
    endIfIdle();
  };
  process.on('SIGINT', settle).on('SIGTERM', settle);
  process.on('SIGHUP', () => undefined);

  const crash = (error: unknown) => {
    const { message: text, advice: details } = explainBug(error);
    send({ type: 'notice', notice: { code: 'bug', text, details } });
    void lastSent.then(endNow);
  };
  process.on('uncaughtException', crash).on('unhandledRejection', crash);
}

class Call {
  readonly #stopper = new AbortController();
  readonly signal = this.#stopper.signal;
  readonly #watch = new CallWatch(() => send({ type: 'connection-lost' }));
  #pulses: NodeJS.Timeout | undefined;
  #untaken = 0;
  readonly #waiting: (() => void)[] = [];

  constructor(private readonly message: CallMessage) {}

  async run(table: OperationTable, connections: Connections): Promise<unknown> {
    const { id, name, request, timeoutMs } = this.message;
    if (timeoutMs !== undefined) this.#pulse(timeoutMs);
    const operation = table[name] as (request: unknown, context: CallContext<OperationName>) => Promise<unknown>;
    try {
      return await operation(request, {
        qmgr: connections.route.connectAs,
        connector: (access) => connections.connectorFor(access, this.#watch),
        signal: this.signal,
        notify: (notice) => send({ type: 'notice', notice }),
        emit: (event) => {
          this.#untaken++;
          send({ type: 'event', id, event });
        },
        drained: async () => {
          if (this.#untaken >= WINDOW && !this.signal.aborted) await new Promise<void>((go) => this.#waiting.push(go));
        },
      });
    } finally {
      clearInterval(this.#pulses);
    }
  }

  cancel(): void {
    if (this.signal.aborted) return;
    this.#stopper.abort();
    this.#pulse(CANCEL_PATIENCE_MS);
    this.#wake();
  }

  taken(): void {
    if (--this.#untaken < WINDOW) this.#wake();
  }

  #wake(): void {
    for (const go of this.#waiting.splice(0)) go();
  }

  #pulse(timeoutMs: number): void {
    const pulseMs = Math.ceil(timeoutMs * PULSE_SHARE);
    const tell = (waitedMs: number) => send({ type: 'pulse', id: this.message.id, waitedMs });
    clearInterval(this.#pulses);
    this.#watch.restart();
    this.#pulses = setInterval(() => tell(this.#watch.waitedMs(pulseMs, this.signal.aborted)), pulseMs);
  }
}

function failureOf(error: unknown, signal: AbortSignal): Failure {
  const failed = (code: string, problem: string, advice: readonly string[] = []) =>
    ({ kind: 'failed', code, problem, advice }) as const;
  if (signal.aborted && error === signal.reason) return failed('stopped', 'The work was stopped.');
  if (error instanceof NotTriedError) return failed('password', error.message);
  const described = describeFailure(error);
  if (!described) {
    const { message, advice } = explainBug(error);
    return failed('bug', message, advice);
  }
  const { kind, code, problem, advice } = described;
  // A token cannot lock an account, and its file may be renewed.
  const isPassword = error instanceof PasswordError && !(error instanceof TokenError);
  const mqReason = error instanceof MqError ? error.reason : undefined;
  return { kind, code: isPassword ? 'password' : code, problem, advice, mqReason };
}
