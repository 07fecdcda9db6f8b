import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod';
import { MAX_DEPTH } from '../mq/memory/settings.js';
import { NEIGHBOURS, estateFile } from '../sandbox/estate.js';
import { createSandboxFrom } from '../sandbox/from-dump.js';
import { INCIDENT_NAMES, stageIncident, whereabouts } from '../sandbox/incident.js';
import { type Sandbox, createSandbox, openSandbox } from '../sandbox/sandbox.js';
import type { Context } from './context.js';
import { readDumpFile } from './dump-file.js';
import { badInput, field } from './errors.js';
import { asTyped, objectName, oneOf, optional, requestOf, required, wholeNumber } from './request.js';

const dir = required("The sandbox's folder", asTyped);

export const newSandboxRequest = requestOf({
  dir,
  from: optional('A dmpmqmsg file or amqsbcg listing to load onto the dead-letter queue; - is stdin', asTyped),
  qmgr: optional("The queue manager's name, instead of the one that the dump gives", objectName),
});

export const makeSandbox = ({ dir, from, qmgr }: z.output<typeof newSandboxRequest>, context: Context = {}) =>
  createSandboxFrom(dir, from === undefined ? [] : readDumpFile(from, context), qmgr);

export const sandboxQueueRequest = requestOf(
  {
    dir,
    name: optional('The queue to define or alter. Without it, every queue is listed', (text) =>
      objectName(text, 'The queue'),
    ),
    'max-depth': optional('How many messages the queue can hold (MAXDEPTH)', wholeNumber(0, MAX_DEPTH)),
    put: oneOf('Whether the queue takes puts: enabled or disabled', ['enabled', 'disabled']),
  },
  ({ name, put, 'max-depth': maxDepth }) => {
    if (name !== undefined || (put ?? maxDepth) === undefined) return;
    throw badInput('Name the queue to alter.', `For example: dlqh sandbox queue DIR APP.IN ${field('put')} disabled`);
  },
);

/** Gives a sandbox's queues, or the one that is named after defining or altering it. */
export function sandboxQueues({ dir, name, put, 'max-depth': maxDepth }: z.output<typeof sandboxQueueRequest>) {
  const settings = { maxDepth, putInhibited: put && put === 'disabled' };
  const alters = (put ?? maxDepth) !== undefined;
  // Asking about a queue that exists changes nothing, so that too works beside a running handler.
  const writes = alters || (name !== undefined && !using(openSandbox(dir, 'read'), (qm) => qm.has(name)));
  return using(openSandbox(dir, writes ? 'write' : 'read'), (queueManager) => {
    const notes: string[] = [];
    if (name !== undefined && queueManager.has(name)) {
      if (alters) queueManager.alter(name, settings);
      notes.push(alters ? `Altered ${name}.` : `${name} is already defined.`);
    } else if (name !== undefined) {
      // MQSC folds names to upper case, so people expect app.in to mean APP.IN.
      const twin = queueManager.queues().find((queue) => queue.name.toUpperCase() === name.toUpperCase());
      queueManager.define(name, settings);
      notes.push(`Defined ${name}.`, ...(twin ? [`Case matters in a name: ${twin.name} is another queue.`] : []));
    }
    const queues = queueManager.queues().filter((queue) => queue.name === (name ?? queue.name));
    return { name: queueManager.name, deadLetterQueue: queueManager.deadLetterQueue, queues, notes };
  });
}

/** Makes a sandbox with the demo's incident. `trace` says where each set of its messages is by then. */
export function stageDemo(dir: string) {
  const strands = using(createSandbox(dir, INCIDENT_NAMES), (queueManager) => stageIncident(queueManager, Date.now()));
  const trace = () =>
    using(openSandbox(dir, 'read'), (queueManager) =>
      strands.map((strand) => ({
        story: strand.story,
        count: strand.msgIds.length,
        places: whereabouts(queueManager, strand),
      })),
    );
  return {
    queue: INCIDENT_NAMES.deadLetterQueue,
    total: strands.reduce((sum, { msgIds }) => sum + msgIds.length, 0),
    trace,
  };
}

/** Adds other sandboxes in the demo's folder, and gives the configuration file that lists them all. */
export function stageDemoEstate(dir: string): string {
  for (const neighbour of NEIGHBOURS) {
    const { name, deadLetterQueue } = neighbour;
    using(createSandbox(join(dir, name), { name, deadLetterQueue }), (qm) => neighbour.stage(qm, Date.now()));
  }
  const file = join(dir, 'estate.yaml');
  writeFileSync(file, estateFile(INCIDENT_NAMES.name));
  return file;
}

function using<T>(sandbox: Sandbox, work: (queueManager: Sandbox['queueManager']) => T): T {
  try {
    return work(sandbox.queueManager);
  } finally {
    sandbox.close();
  }
}
