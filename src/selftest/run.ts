import { systemClock } from '../engine/index.js';
import { MQ } from '../message/symbols.js';
import type { Connect, Connection } from '../mq/connection.js';
import { asRefusal, failedWith } from '../mq/errors.js';
import { type Check, type CheckVerdict, verdictOn } from './check.js';
import { SetUpError } from './queues.js';
import { Lab, type LabOptions, local } from './lab.js';
import { text } from './messages.js';
import { IN, LOCAL_QUEUES, LOCK, OUT, PARKED, SHUT, SMALL } from './objects.js';

/** The queues on which checks leave messages. */
const WORKED = [IN, OUT, PARKED, SMALL];

/** MQ needs a moment to back out the work of a program that was killed. */
const LOCK_PAUSES_MS = [100, 400, 1500];

export type CheckResult = Omit<Check, 'run'> & CheckVerdict;

export interface RunOptions extends LabOptions {
  /** It holds the lock, and is used for no check. */
  readonly connection: Connection;
  readonly connect: Connect;
}

/**
 * Gives the result of each check, until all have run or it is stopped. However it ends, it takes its messages off the
 * queues if it can. What it cannot take, the next run does.
 */
export async function* runChecks(checks: readonly Check[], options: RunOptions): AsyncGenerator<CheckResult> {
  const { connection, connect, stop, syncPuts } = options;
  const lab = new Lab(connect, options);
  try {
    for (const queue of LOCAL_QUEUES) await examine(queue, connection, lab);
    await lock(connection, lab);
    try {
      await emptyQueues(lab);
      for (const queue of WORKED)
        if ((await depthOf(queue, connection)) > 0) throw new SetUpError('uncommitted', queue);
      for (const check of checks) {
        if (stop?.aborted) return;
        const { name, promise, avoidedBy } = check;
        const verdict = syncPuts && avoidedBy ? UNUSED : await attempt(check, lab).catch(unlessStopped(stop));
        if (!verdict || stop?.aborted) return;
        yield { name, promise, ...(avoidedBy && { avoidedBy }), ...verdict };
      }
    } finally {
      // An error here would hide the one that ended the run.
      await tidyUp(connection, lab).catch(() => undefined);
    }
  } finally {
    await lab.close();
  }
}

const UNUSED: CheckVerdict = { outcome: 'skipped', why: 'No put is asynchronous.' };

const unlessStopped = (stop: AbortSignal | undefined) => (error: unknown) => {
  if (!stop?.aborted) throw error;
  return undefined;
};

/** Runs one check, and empties the queues after it. */
export async function attempt(check: Check, lab: Lab): Promise<CheckVerdict> {
  const verdictOf = (work: Promise<void>) => work.then((): CheckVerdict => ({ outcome: 'passed' }), verdictOn);
  const verdict = await verdictOf(check.run(lab));
  await lab.endCheck();
  const emptying = await verdictOf(emptyQueues(lab));
  return verdict.outcome === 'passed' ? emptying : verdict;
}

async function emptyQueues({ queues }: Lab): Promise<void> {
  for (const queue of WORKED) if ((await queues.empty(queue)).hasForeign) throw new SetUpError('foreign', queue);
}

/** Throws unless the queue is local, may be used, and holds only test messages. It changes nothing. */
async function examine(queue: string, connection: Connection, lab: Lab): Promise<void> {
  try {
    const depth = await depthOf(queue, connection);
    // It can be neither put to nor browsed.
    if (queue === SHUT && depth > 0) throw new SetUpError('foreign', queue);
    if (queue !== SHUT) await lab.queues.browse(queue);
    if (queue === LOCK || WORKED.includes(queue)) await lab.queues.send(queue, []);
  } catch (error) {
    if (failedWith(error, MQ.MQRC_UNKNOWN_OBJECT_NAME)) throw new SetUpError('missing', queue);
    throw failedWith(error, MQ.MQRC_NOT_AUTHORIZED) ? new SetUpError('not-authorized', queue) : error;
  }
}

async function depthOf(queue: string, connection: Connection): Promise<number> {
  const attributes = await connection.inquireQueue(queue);
  // An alias or a cluster queue could lead to one that matters.
  if (attributes.type !== 'local') throw new SetUpError('not-local', queue);
  return attributes.depth;
}

/**
 * Two runs would take each other's messages. An uncommitted put fills the lock queue, and MQ backs it out when the
 * connection ends, however that happens.
 */
async function lock(connection: Connection, lab: Lab): Promise<void> {
  await lab.queues.empty(LOCK);
  const output = await connection.openOutput(local(LOCK), { context: 'set' });
  for (const pauseMs of [0, ...LOCK_PAUSES_MS]) {
    await systemClock.sleep(pauseMs);
    const refusal = await output.put(text('lock', { persistence: 0 })).catch(asRefusal);
    if (!refusal) return;
    if (refusal.reason !== MQ.MQRC_Q_FULL) throw refusal;
  }
  throw new SetUpError('in-use', LOCK);
}

/** On a new connection, since the old one may be what was lost. */
async function tidyUp(connection: Connection, lab: Lab): Promise<void> {
  await lab.close();
  for (const queue of WORKED) await lab.queues.empty(queue);
  await connection.backout();
  await lab.queues.empty(LOCK);
}
