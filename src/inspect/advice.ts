import { type Target, isObjectName } from '../message/names.js';
import { type Meaning, lostReplyMeaning, meaningOf, temporaryPattern } from '../message/reasons.js';
import { MQ } from '../message/symbols.js';
import { type Bypass, bypassFor } from './bypass.js';

/** What to do with some messages that have one reason. */
export type Remedy =
  /** With `to`, by the queue's name alone, so that the cluster picks another instance. */
  | { readonly kind: 'retry'; readonly to?: string }
  | { readonly kind: 'discard' | 'look' }
  /** Their destination is the queue that they are on, so they can only be sent somewhere else. */
  | { readonly kind: 'redirect' }
  /** They are sealed. `bypass` is undefined unless they have one destination. */
  | { readonly kind: 'bypass-policy'; readonly bypass: Bypass | undefined; readonly mayMove: boolean };

export interface CauseFacts {
  readonly reason: number | undefined;
  /** Undefined if it is not known, or they have several. */
  readonly destQ: string | undefined;
  readonly isLocal: boolean;
  /** The other queue manager, if they were all bound for one. */
  readonly destQMgr?: string | undefined;
  readonly isSealed?: boolean;
  /** The queue that they are on. */
  readonly input?: string;
}

export function adviceFor(cause: CauseFacts): { meaning: Meaning; remedy: Remedy } {
  const lostReply = lostReplyMeaning(cause.reason, cause.destQ);
  if (lostReply) return { meaning: lostReply, remedy: { kind: 'discard' } };
  const meaning = meaningOf(cause.reason);
  return { meaning, remedy: remedyFor(cause, meaning) };
}

function remedyFor({ reason, destQ, isLocal, destQMgr, isSealed, input }: CauseFacts, { retry }: Meaning): Remedy {
  if (reason === undefined) return { kind: 'look' };
  if (isLocal && destQ && destQ === input) return { kind: 'redirect' };
  // MQ obeys a DestQMgrName, even that of a queue manager that has left the cluster.
  const isUnbound = reason === MQ.MQFB_BIND_OPEN_CLUSRCVR_DEL;
  // dlqh puts with its own authority, so a retry would let in a message that the queue manager refused.
  const mayMove = reason !== MQ.MQRC_NOT_AUTHORIZED;
  if (isSealed || reason === MQ.MQRC_SECURITY_ERROR) {
    const queueManager = isLocal || isUnbound ? '' : destQMgr;
    const target: Target | undefined = destQ && queueManager !== undefined ? { queue: destQ, queueManager } : undefined;
    return { kind: 'bypass-policy', bypass: target && bypassFor(target), mayMove };
  }
  if (isUnbound) return destQ && isObjectName(destQ) ? { kind: 'retry', to: destQ } : { kind: 'look' };
  const isAddressed = destQ === undefined || isObjectName(destQ) || temporaryPattern(destQ) === destQ;
  return { kind: isAddressed && mayMove && (retry === 'yes' || retry === 'after-fix') ? 'retry' : 'look' };
}
