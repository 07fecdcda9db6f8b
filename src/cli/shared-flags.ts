import type { Flags } from './command.js';
import { connectionFlags } from './connection-flags.js';

export const placeOperands = {
  qmgr: { type: 'string', describe: 'The queue manager. Otherwise DLQH_QMGR, or the default one' },
  queue: { type: 'string', describe: "The dead-letter queue. Otherwise DLQH_QUEUE, or the queue manager's DEADQ" },
} as const satisfies Flags;

export const placeFlags = {
  sandbox: { type: 'string', describe: 'Work on the sandbox in this folder, not on a real queue manager' },
  ...connectionFlags,
} as const satisfies Flags;

const group = 'Selection (all that are given must hold):';

export const selectionFlags = {
  msgid: { type: 'string', group, describe: "A MsgId in hex: bare, or as ID:…, 0x… or X'…'" },
  correlid: { type: 'string', group, describe: 'A CorrelId, likewise' },
  reason: { type: 'string', group, describe: 'Why it was dead-lettered: 2053 or MQRC_Q_FULL' },
  destq: { type: 'string', group, describe: 'Its original destination, as typed; * and ? are wildcards' },
  where: { type: 'string', group, describe: "Patterns as in a rules table: 'DESTQ(PAY.*) PERSIST(1)'" },
  all: { type: 'boolean', group, describe: 'Every message' },
  origin: { type: 'string', group, describe: 'On a backout queue: the queue that messages with no header came from' },
  limit: { type: 'string', group, describe: 'Stop after this many messages' },
} as const satisfies Flags;

export const fromFlag = {
  from: { type: 'string', describe: 'Read a dmpmqmsg file or amqsbcg listing instead of a queue; - is stdin' },
} as const satisfies Flags;

/** For every command that changes a queue. */
export const changeFlags = {
  'dry-run': { type: 'boolean', describe: 'Browse once, say what would happen, and change nothing' },
  verbose: { type: 'boolean', describe: 'Print a line for each attempt, however many there are' },
  batch: { type: 'string', describe: 'The most messages in a unit of work', defaultDescription: '100' },
} as const satisfies Flags;

export const paceFlags = {
  rate: { type: 'string', describe: 'The most messages a second' },
  'max-fill': {
    type: 'string',
    describe: 'Keep a local target under this percentage of its MAXDEPTH',
    defaultDescription: '80',
  },
  'sync-puts': { type: 'boolean', describe: 'Wait for the answer to every put' },
} as const satisfies Flags;

export const yesFlag = {
  yes: { type: 'boolean', alias: 'y', describe: 'Do not ask first. Needed off a terminal' },
} as const satisfies Flags;
