import { readFileSync } from 'node:fs';
import { MemoryQueueManager } from '../../src/mq/memory/queue-manager.js';

export const [IN, OUT, SMALL, SHUT] = ['IN', 'OUT', 'SMALL', 'SHUT'].map((name) => `DLQH.TEST.${name}`);
export const [ALIAS, REMOTE, MODEL, PUBLISH] = ['ALIAS', 'REMOTE', 'MODEL', 'PUBLISH'].map((n) => `DLQH.TEST.${n}`);

/** An embedded queue manager with the queues of queues.mqsc. */
export function modelWithQueues() {
  const model = new MemoryQueueManager({ name: 'QMA', deadLetterQueue: 'MY.DLQ' });
  const script = readFileSync('test/contract/queues.mqsc', 'utf8');
  for (const [, kind, name, rest] of script.matchAll(/^DEFINE Q(\w+)\((.*?)\)(.*)/gm)) {
    const is = Object.fromEntries([...rest.matchAll(/(\w+)\((.*?)\)/g)].map(([, key, value]) => [key, value]));
    model.define(name, {
      type: is.TARGTYPE === 'TOPIC' ? 'topic-alias' : kind.toLowerCase(),
      baseQueue: is.TARGET,
      remoteQueue: is.RNAME,
      remoteQueueManager: is.RQMNAME,
      maxDepth: is.MAXDEPTH && Number(is.MAXDEPTH),
      maxMessageLength: is.MAXMSGL && Number(is.MAXMSGL),
      putInhibited: is.PUT === 'DISABLED',
      getInhibited: is.GET === 'DISABLED',
      keepsNonPersistent: is.NPMCLASS === 'HIGH',
      backoutQueue: is.BOQNAME,
      backoutThreshold: is.BOTHRESH && Number(is.BOTHRESH),
    });
  }
  return model;
}
