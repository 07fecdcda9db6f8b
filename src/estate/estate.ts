import type { Notice } from '../ops/context.js';
import type { Variables } from './config.js';
import type { Member } from './members.js';
import type { EventOf, OperationName, RequestOf, ResultOf } from './operations.js';
import { PasswordGate } from './password-gate.js';
import { ProcessError, QueueManagerProcess } from './process.js';

const AT_A_TIME = 8;

export const DEFAULT_TIMEOUT_MS = 10_000;

/** What a front end lends to the estate. */
export interface EstateContext {
  /** The script that a queue manager's process runs. */
  readonly program: string;
  readonly env: Variables;
  readonly notify: (qmgr: string, notice: Notice) => void;
}

export interface EachOptions<N extends OperationName> {
  readonly signal?: AbortSignal | undefined;
  readonly onEvent?: (member: Member, event: EventOf<N>) => Promise<void> | void;
}

export type Answer<N extends OperationName> = { readonly member: Member } & (
  { readonly result: ResultOf<N> } | { readonly error: ProcessError }
);

/**
 * Makes the processes of queue managers, and remembers what became of their passwords. Each has a process of its own,
 * because IBM's client has one TLS identity a process, and a call that hangs or crashes must not touch the others.
 */
export class Estate {
  readonly #gates = new Map<string, PasswordGate>();

  constructor(
    private readonly context: EstateContext,
    /** How long a call may go unanswered in `onEach`, and a connect may hold up those with the same password. */
    readonly timeoutMs = DEFAULT_TIMEOUT_MS,
  ) {}

  /** The caller closes it. */
  processFor({ name, route }: Member, variables: Variables = {}): QueueManagerProcess {
    const { program, env, notify } = this.context;
    return new QueueManagerProcess(name, {
      program,
      env: { ...env, ...variables },
      route,
      gate: route.password === undefined ? undefined : this.#gateFor(route.settings.user ?? '', route.password),
      turnMs: this.timeoutMs,
      notify: (notice) => notify(name, notice),
    });
  }

  /** Runs an operation on each, eight at a time. The answers are in their order. After a stop no more are asked. */
  async onEach<N extends OperationName>(
    members: readonly Member[],
    name: N,
    requestFor: (member: Member) => RequestOf<N>,
    { signal, onEvent }: EachOptions<N> = {},
  ): Promise<Answer<N>[]> {
    const answers: Answer<N>[] = [];
    const waiting = members.entries();
    const work = async () => {
      for (const [at, member] of waiting) {
        const child = this.processFor(member);
        const options = { signal, timeoutMs: this.timeoutMs, onEvent: (event: EventOf<N>) => onEvent?.(member, event) };
        try {
          answers[at] = { member, result: await child.call(name, requestFor(member), options) };
        } catch (error) {
          if (!(error instanceof ProcessError)) throw error;
          answers[at] = { member, error };
        } finally {
          await child.close();
        }
        if (signal?.aborted) return;
      }
    };
    await Promise.all(Array.from({ length: AT_A_TIME }, work));
    return answers;
  }

  /** Lets each refused password be tried again. */
  forgetRefusals(): void {
    for (const gate of this.#gates.values()) gate.forgetRefusals();
  }

  #gateFor(user: string, password: string): PasswordGate {
    // A directory takes a user's name in any case.
    const key = JSON.stringify([user.toLowerCase(), password]);
    const gate = this.#gates.get(key) ?? new PasswordGate();
    this.#gates.set(key, gate);
    return gate;
  }
}
