import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { systemClock } from '../../engine/index.js';
import type { QueueSettings } from '../../mq/memory/settings.js';
import { requireVacant } from '../../sandbox/folder.js';
import { createSandbox } from '../../sandbox/sandbox.js';
import { discardRequest, planDiscard } from '../change/discard.js';
import { moveRequest, planMove } from '../change/move.js';
import { createConnector } from '../connect/connector.js';
import { withQueue } from '../connect/open-queue.js';
import type { Site } from '../context.js';
import { parseRequest } from '../request.js';
import { HOUR_MS, weekOfTroubles } from './troubles.js';

const backsOutTo = (backoutQueue: string) => ({ backoutQueue, backoutThreshold: 3 });

/** The first queue of each is its DEADQ. */
const QUEUES: Readonly<Record<string, Readonly<Record<string, QueueSettings>>>> = {
  PAY1: {
    ...{ 'PAY.DLQ': { maxDepth: 5000 }, 'DLQ.PARKED': {}, 'PAY.IN.BACKOUT': { maxDepth: 1000 } },
    ...{ 'PAY.IN': backsOutTo('PAY.IN.BACKOUT'), 'PAY.REFUNDS': {}, 'CARDS.AUTH': {} },
  },
  SHOP1: {
    ...{ 'SHOP.DLQ': { maxDepth: 20_000 }, 'DLQ.PARKED': {}, 'ORDERS.BACKOUT': {}, 'REPORTS.IN': {} },
    'ORDERS.IN': { ...backsOutTo('ORDERS.BACKOUT'), putInhibited: true },
  },
  CSQ1: { 'CSQ1.DEAD.QUEUE': { maxDepth: 50_000 }, 'SETTLE.IN': {} },
  HR1: { 'HR.DLQ': { maxDepth: 5000 } },
};

const CONFIG = `queue-managers:
  PAY1:
    sandbox: PAY1
    queues:
      PAY.DLQ: { rules: site.rul }
      PAY.IN.BACKOUT: { origin: PAY.IN }
      DLQ.PARKED: {}
  SHOP1:
    sandbox: SHOP1
    queues:
      SHOP.DLQ: { rules: site.rul }
      DLQ.PARKED: {}
  CSQ1: { sandbox: CSQ1 }
  HR1: { sandbox: HR1 }
owners:
  payments: [PAY.*, CARDS.*]
  shop: [ORDER*]
  finance: [SETTLE.*, REPORTS.*]
keys:
  order: ['property:orderId', 'xml:/order/@id']
  payment: ['json:$.payment.id']
`;

const TABLE = `RETRYINT(60) WAIT(YES)

* A reply to a program that has gone is of no use to anyone.
DESTQ(AMQ.*) PERSIST(MQPER_NOT_PERSISTENT) ACTION(DISCARD)

* These two usually pass, so try the original destination again.
REASON(MQRC_Q_FULL) ACTION(RETRY) RETRY(5)
REASON(MQRC_PUT_INHIBITED) ACTION(RETRY) RETRY(5)

* All else waits for a person.
ACTION(FWD) FWDQ(DLQ.PARKED) HEADER(YES)
`;

/** What was done about it so far, for the history to tell. */
const EARLIER = [
  [120, 'move', { destq: 'PAY.REFUNDS', note: 'INC-2291: the refund service is back' }],
  [96, 'discard', { destq: 'AMQ.*', limit: '60', note: 'Nobody waits for these replies' }],
  [8, 'move', { reason: '2035', limit: '12', to: 'DLQ.PARKED', 'keep-header': true, note: 'SEC-114: held for review' }],
] as const;

/** Makes an estate of sandboxes after a bad week, in a new or empty folder. Gives its configuration file. */
export async function stageEstate(
  dir: string,
  readSite: (config: string) => Promise<Site | undefined>,
  wordsOf: (request: Readonly<Record<string, unknown>>) => string[],
) {
  requireVacant(dir);
  const now = Date.now();
  const week = weekOfTroubles(now);
  for (const [name, queues] of Object.entries(QUEUES)) {
    const [deadLetterQueue = ''] = Object.keys(queues);
    const sandbox = createSandbox(join(dir, name), { name, deadLetterQueue });
    try {
      for (const [queue, settings] of Object.entries(queues)) {
        sandbox.queueManager[queue === deadLetterQueue ? 'alter' : 'define'](queue, settings);
        const own = week.filter(({ trouble }) => trouble.qmgr === name && trouble.queue === queue);
        sandbox.queueManager.addAll(
          queue,
          own.map(({ message }) => message),
        );
      }
    } finally {
      sandbox.close();
    }
  }
  const config = join(dir, 'config.yaml');
  writeFileSync(join(dir, 'site.rul'), TABLE);
  writeFileSync(config, CONFIG);
  const site = await readSite(config);
  for (const [hoursAgo, verb, flags] of EARLIER) {
    const clock = { ...systemClock, now: () => now - hoursAgo * HOUR_MS };
    const context = { command: ['dlqh', verb, 'PAY1', ...wordsOf(flags)], site, world: { clock } };
    const connector = await createConnector({ sandbox: join(dir, 'PAY1') }, 'write', NO_LOGIN);
    await withQueue(connector, {}, async (queue) => {
      const plan = await (verb === 'move'
        ? planMove(queue, parseRequest(moveRequest, flags), context)
        : planDiscard(queue, parseRequest(discardRequest, flags), context));
      await plan.execute({ consent: true });
    });
  }
  return { config, total: week.length };
}

const NO_LOGIN = { env: {}, password: async () => '' };
