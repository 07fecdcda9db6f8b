// The messages between dlqh and a queue manager's process.
import type { connectorFields } from '../ops/connect/connector.js';
import type { Notice } from '../ops/context.js';
import type { DlqhError } from '../ops/errors.js';
import type { Fields } from '../ops/request.js';
import type { OperationName } from './operations.js';
import type { ConnectOutcome, Verdict } from './password-gate.js';

/** An operation that is cancelled in a hurry has to end, or to get an answer from MQ, within this time. */
export const CANCEL_PATIENCE_MS = 5000;

/** How often a process says how long an operation has waited, as a share of the time that it may wait. */
export const PULSE_SHARE = 0.1;

/** How to reach a queue manager. */
export interface Route {
  readonly connectAs: string;
  readonly settings: Fields<typeof connectorFields>;
  /** The parent reads it, and it is on no command line. */
  readonly password: string | undefined;
}

export interface Failure extends Pick<DlqhError, 'kind' | 'code' | 'problem' | 'advice'> {
  readonly mqReason?: number | undefined;
}

export type ToChild =
  | { readonly type: 'route'; readonly route: Route }
  | {
      readonly type: 'call';
      readonly id: number;
      readonly name: OperationName;
      readonly request: unknown;
      readonly timeoutMs: number | undefined;
    }
  /** `taken` makes room for one more event. */
  | { readonly type: 'cancel' | 'taken'; readonly id: number }
  | { readonly type: 'turn'; readonly verdict: Verdict };

export type FromCall = { readonly id: number } & (
  | { readonly type: 'pulse'; readonly waitedMs: number }
  | { readonly type: 'event'; readonly event: unknown }
  | { readonly type: 'result'; readonly result: unknown }
  | { readonly type: 'failure'; readonly failure: Failure }
);

export type FromChild =
  | FromCall
  | { readonly type: 'notice'; readonly notice: Notice }
  /** A process sends its password only when it has its turn, and asks for one turn at a time. */
  | { readonly type: 'wants-turn' }
  | { readonly type: 'turn-over'; readonly outcome: ConnectOutcome }
  | { readonly type: 'connection-lost' };
