import { type Command, type CommandGroup, type Flags, jsonFlag } from '../command.js';

const dir = { type: 'string', demandOption: true, describe: "The sandbox's folder" } as const;

export const createOperands = { dir } as const satisfies Flags;

export const createFlags = {
  from: {
    type: 'string',
    describe: 'A dmpmqmsg file or amqsbcg listing to load onto the dead-letter queue; - is stdin',
  },
  qmgr: { type: 'string', describe: "The queue manager's name, instead of the one that the dump gives" },
  ...jsonFlag,
} as const satisfies Flags;

const create: Command<typeof createOperands, typeof createFlags> = {
  usage: 'create <dir>',
  summary: 'Make a sandbox in a new folder, empty or from a dump',
  operands: createOperands,
  flags: createFlags,
  examples: [
    ['dlqh sandbox create box --from dlq.dump', 'Load a dump, and define the queues that its dead letters name'],
    ['dlqh sandbox create box --qmgr QM1', 'Make an empty queue manager called QM1'],
  ],
  load: () => import('../handlers/sandbox-create.js'),
};

export const queueOperands = {
  dir,
  name: { type: 'string', describe: 'The queue to define or alter. Without it, every queue is listed' },
} as const satisfies Flags;

export const queueFlags = {
  'max-depth': { type: 'string', describe: 'How many messages the queue can hold (MAXDEPTH)' },
  put: { type: 'string', describe: 'Whether the queue takes puts: enabled or disabled' },
  ...jsonFlag,
} as const satisfies Flags;

const queue: Command<typeof queueOperands, typeof queueFlags> = {
  usage: 'queue <dir> [name]',
  summary: "List a sandbox's queues, or define or alter one",
  operands: queueOperands,
  flags: queueFlags,
  examples: [
    ['dlqh sandbox queue box', 'List the queues, with their depths'],
    ['dlqh sandbox queue box APP.OVERFLOW', 'Define a queue that a table forwards to'],
    ['dlqh sandbox queue box APP.IN --max-depth 100', 'Rehearse a full queue'],
    ['dlqh sandbox queue box APP.IN --put disabled', 'Rehearse an inhibited queue'],
  ],
  load: () => import('../handlers/sandbox-queue.js'),
};

export const sandbox: CommandGroup = {
  usage: 'sandbox',
  summary: 'Make or change an embedded queue manager, to rehearse on',
  commands: [create, queue],
};
