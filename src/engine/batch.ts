import { stripDeadLetterHeader } from '../message/dead-letter-header.js';
import type { Message } from '../message/message.js';
import { type Target, isObjectName } from '../message/names.js';
import { MQ } from '../message/symbols.js';
import type { OutputQueue } from '../mq/connection.js';
import { MqError, failedWith, isConnectionLost } from '../mq/errors.js';
import { afterDelivery } from './attempts.js';
import { type Blame, blameFor } from './blame.js';
import type { Clock } from './clock.js';
import type { Obstacle } from './events.js';
import { isAsSighted, tokenOf } from './identity.js';
import type { Intent, Ledger } from './ledger.js';
import type { Session } from './session.js';
import type { Delivery, Step } from './step.js';

/** A unit of work holds locks and log space, and hides its messages, for no longer than about this. */
export const MAX_UNIT_OF_WORK_MS = 250;

export interface BatchContext {
  readonly session: Session;
  readonly ledger: Ledger;
  readonly clock: Clock;
  /** Once it aborts, what has been done so far is committed and no further step is begun. */
  readonly stop: AbortSignal;
}

/** Why a step could not be made. */
export type Trouble =
  /** `wasTried` is false when dlqh itself declined the put, which can never justify a discard. */
  | { readonly kind: 'failure'; readonly reason: number; readonly blame: Blame; readonly wasTried: boolean }
  | { readonly kind: 'obstacle'; readonly obstacle: Obstacle };

export interface BatchResult {
  /** The steps that were committed or, with `doubt`, may have been. */
  readonly done: readonly Intent[];
  readonly at: number;
  /** The commit's error, if its outcome is unknown. */
  readonly doubt?: MqError;
  /** The steps whose messages someone else has taken, or that have expired. */
  readonly gone: readonly Step[];
  /** The step at which the batch ended early, and how many good steps before it were backed out with it. */
  readonly setback?: { readonly step: Step; readonly trouble: Trouble; readonly undone: number } | undefined;
}

type Made = Omit<Intent, 'tally'>;
type StepResult = Made | 'gone' | { readonly trouble: Trouble; readonly spoilsBatch: boolean };

/**
 * Makes steps, in order, in one unit of work, which is never left open. Nothing else in dlqh gets, puts or commits.
 * Steps that the result does not mention are untouched, or were backed out.
 */
export async function commitBatch(steps: readonly Step[], context: BatchContext): Promise<BatchResult> {
  const { session, clock, stop } = context;
  const closesAt = clock.now() + MAX_UNIT_OF_WORK_MS;
  const made: Made[] = [];
  const gone: Step[] = [];
  let setback: BatchResult['setback'];
  try {
    for (const step of steps) {
      const result = await makeStep(step, session);
      if (result === 'gone') {
        gone.push(step);
      } else if (!('trouble' in result)) {
        made.push(result);
      } else if (result.spoilsBatch) {
        await session.connection.backout();
        return { done: [], at: clock.now(), gone, setback: { step, trouble: result.trouble, undone: made.length } };
      } else {
        setback = { step, trouble: result.trouble, undone: 0 };
        break;
      }
      if (stop.aborted || clock.now() >= closesAt) break;
    }
    return { gone, setback, ...(await commit(made, context)) };
  } catch (error) {
    await session.connection.backout().catch(() => undefined);
    throw error;
  }
}

async function commit(
  made: readonly Made[],
  { session, ledger, clock }: BatchContext,
): Promise<Omit<BatchResult, 'gone'>> {
  const at = clock.now();
  const last = made.at(-1);
  if (!last) return { done: [], at };
  const done = made.map(({ step, isRemote, copy }) => {
    const tally = step.delivery && step.ruling && afterDelivery(step.ruling.tally, step.ruling.rule, at);
    return { step, isRemote, copy, tally };
  });
  const settle = ledger.prepare(done, at);
  try {
    await session.connection.commit();
  } catch (error) {
    if (!(error instanceof MqError)) throw error;
    if (error.reason !== MQ.MQRC_BACKED_OUT) {
      settle({ kind: 'in-doubt', reason: error.reason });
      return { done, at, doubt: error };
    }
    settle({ kind: 'backed-out', reason: error.reason });
    // An embedded queue manager says when its own storage has failed, which no smaller batch would cure.
    if (error.cause instanceof Error) throw error.cause;
    return { done: [], at, setback: { step: last.step, trouble: failure(error.reason), undone: made.length - 1 } };
  }
  settle({ kind: 'committed' });
  return { done, at };
}

async function makeStep(step: Step, session: Session): Promise<StepResult> {
  const { delivery } = step;
  // The target is opened first, so that a message with nowhere to go is never got.
  const output = delivery && (await openTarget(delivery, session));
  if (output && 'kind' in output) return { trouble: output, spoilsBatch: false };

  const message = await getMessage(step, session);
  if (message === 'gone' || 'trouble' in message) return message;
  if (!delivery || !output) return { step, isRemote: false, copy: message };

  try {
    await output.put(delivery.keepHeader ? message : stripDeadLetterHeader(message));
  } catch (error) {
    return { trouble: failureOf(error, delivery), spoilsBatch: true };
  }
  return { step, isRemote: output.resolved.queueManager !== session.input.resolved.queueManager, copy: undefined };
}

async function openTarget(delivery: Delivery, session: Session): Promise<OutputQueue | Trouble> {
  const { queue, queueManager } = delivery.target;
  if (queue === '' && delivery.isReply) return failure(MQ.MQRC_MISSING_REPLY_TO_Q);
  // Names come from messages, and one that MQ would refuse may not even fit an MQOD.
  if (!isObjectName(queue)) return failure(MQ.MQRC_UNKNOWN_OBJECT_NAME);
  if (queueManager !== '' && !isObjectName(queueManager)) return failure(MQ.MQRC_UNKNOWN_REMOTE_Q_MGR);
  if (isInput(delivery.target, session)) return obstacle('own-queue');
  try {
    const output = await session.outputs.open(delivery);
    if (isInput(output.resolved, session)) return obstacle('own-queue');
    if (output.resolved.queue !== '') return output;
    // It is a topic. With no subscriber the put would succeed, and the message would be gone.
    return { kind: 'failure', reason: MQ.MQRC_ALIAS_BASE_Q_TYPE_ERROR, blame: 'target', wasTried: false };
  } catch (error) {
    return failureOf(error, delivery);
  }
}

async function getMessage({ sighting }: Step, { input }: Session): Promise<Message | Exclude<StepResult, Made>> {
  const token = tokenOf(sighting.identity);
  try {
    const message = await input.get(token, sighting.length);
    if (!message) return 'gone';
    return isAsSighted(message, token, sighting) ? message : { trouble: obstacle('changed'), spoilsBatch: true };
  } catch (error) {
    if (failedWith(error, MQ.MQRC_DATA_LENGTH_ERROR)) return { trouble: obstacle('too-long'), spoilsBatch: false };
    if (failedWith(error, MQ.MQRC_TRUNCATED_MSG_FAILED)) return { trouble: obstacle('changed'), spoilsBatch: false };
    if (!(error instanceof MqError) || blameFor(error.reason, false) !== 'unit-of-work') throw error;
    return { trouble: failure(error.reason), spoilsBatch: true };
  }
}

function isInput({ queue, queueManager }: Target, session: Session): boolean {
  const { resolved } = session.input;
  return (queue === resolved.queue || queue === session.queue) && ['', resolved.queueManager].includes(queueManager);
}

const obstacle = (which: Obstacle): Trouble => ({ kind: 'obstacle', obstacle: which });

function failure(reason: number, asSender = false): Trouble {
  return { kind: 'failure', reason, blame: blameFor(reason, asSender), wasTried: true };
}

function failureOf(error: unknown, { asUser }: Delivery): Trouble {
  if (!(error instanceof MqError) || isConnectionLost(error)) throw error;
  return failure(error.reason, asUser !== undefined);
}
