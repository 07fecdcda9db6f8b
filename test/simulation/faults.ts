import { MAX_MESSAGE_BYTES } from '../../src/message/message.js';
import { MAX_DEPTH } from '../../src/mq/memory/settings.js';
import { editTable } from './handlers.js';
import { AUDIT, CONSUMED, DLQ } from './site.js';

const TARGETS = ['APP.A', 'APP.A', 'APP.A', 'APP.B', 'PARKED', 'OVERFLOW'];

/** Sets something for a while, and returns the function that ends it. */
function altering({ qm }, queue, during, after) {
  qm.alter(queue, during);
  return () => qm.alter(queue, after);
}

function setting(object, key, during, after) {
  object[key] = during;
  return () => (object[key] = after);
}

/** Faults of one target. */
const TARGET_FAULTS = {
  'full target': (world, queue) => altering(world, queue, { maxDepth: 0 }, { maxDepth: MAX_DEPTH }),
  'inhibited target': (world, queue) => altering(world, queue, { putInhibited: true }, { putInhibited: false }),
  'forbidden target': (world, queue) => altering(world, queue, { deny: ['put'] }, { deny: [] }),
  'low MAXMSGL': (world, queue) =>
    altering(world, queue, { maxMessageLength: 300 }, { maxMessageLength: MAX_MESSAGE_BYTES }),
  'slow target': (world, queue) => {
    world.consumers.paceMs.set(queue, world.random.pick([100, 700, 3000]));
    const end = altering(world, queue, { maxDepth: world.random.between(1, 3) }, { maxDepth: MAX_DEPTH });
    return () => [end(), world.consumers.paceMs.delete(queue)];
  },
};

/** The other faults that come at a time, not at a call. Those that last return the function that ends them. */
const OTHER_FAULTS = {
  'alias changed': (world) => altering(world, 'APP.ALIAS', { baseQueue: 'OVERFLOW' }, { baseQueue: 'APP.A' }),
  'full audit queue': (world) => {
    const maxDepth = world.qm.depth(AUDIT) + world.random.between(0, 2);
    return altering(world, AUDIT, { maxDepth }, { maxDepth: MAX_DEPTH });
  },
  'input disabled': (world) => altering(world, DLQ, { getInhibited: true }, { getInhibited: false }),
  'low MAXUMSGS': ({ qm, random }) => setting(qm, 'maxUncommitted', random.between(1, 7), 10_000),
  'small log': ({ qm, random }) => setting(qm, 'maxLogBytes', random.pick([1500, 17_000]), Infinity),
  'full disk': ({ journals, random }) => setting(random.pick(journals), 'isDiskFull', true, false),
  quiesce: ({ qm }) => {
    qm.quiesce();
    return () => qm.start();
  },
  'queue manager restart': ({ qm }) => {
    qm.stop();
    return () => qm.start();
  },
  'message stolen': ({ qm }) => void qm.take(DLQ),
  'crash at any time': (world) => anyProcess(world)?.die(),
  'table edited': (world) => {
    editTable(world);
    for (const { table, stopper } of world.processes) if (table) stopper.abort();
  },
  signal: (world) => anyProcess(world)?.stopper.abort(),
};

const anyProcess = ({ processes, random }) => random.pick([...processes]);

/** Every fault has ended when the storm does. */
export function scheduleFaults(world) {
  const { random, clock, stormMs } = world;
  const schedule = (name, begin, detail = '') => {
    const beginsInMs = random.chance(0.3) ? 0 : random.between(0, stormMs - 1);
    const lastsMs = Math.min(random.pick([5, 100, 1500, 4000, 12_000]), stormMs - 1 - beginsInMs);
    clock.after(beginsInMs, () => {
      world.fault(name, detail);
      const end = begin(world, detail);
      if (end) clock.after(lastsMs, () => [world.log(`! end of ${name} ${detail}`.trimEnd()), end()]);
    });
  };
  for (const [name, begin] of Object.entries(TARGET_FAULTS)) {
    if (random.chance(0.5)) random.several(1, 4, () => schedule(name, begin, random.pick(TARGETS)));
  }
  for (const [name, begin] of Object.entries(OTHER_FAULTS)) {
    if (random.chance(0.2)) random.several(1, 2, () => schedule(name, begin));
  }
}

/** A target that refuses one put and takes the next is the hardest on order. */
export function refusingOnce(world, queue, put) {
  const { qm, random } = world;
  const definition = qm.queues().find(({ name }) => name === queue);
  if (!definition || !CONSUMED.includes(queue)) return put();
  world.fault('one put refused', queue);
  const { maxDepth, putInhibited } = definition;
  const end = altering(world, queue, random.pick([{ maxDepth: 0 }, { putInhibited: true }]), {
    maxDepth,
    putInhibited,
  });
  const answer = put();
  end();
  return answer;
}
