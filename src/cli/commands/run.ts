import { type Command, type Flags, type Values, jsonFlag } from '../command.js';
import { journalFlags } from '../journal-flags.js';
import { changeFlags, fromFlag, paceFlags, placeFlags, selectionFlags } from '../shared-flags.js';
import { triggerAsFlag, triggerFlag } from '../trigger-argument.js';

const operands = {
  qmgr: {
    type: 'string',
    describe: "The queue manager. Otherwise the table's INPUTQM, DLQH_QMGR, or the default one",
  },
  queue: { type: 'string', describe: "The queue. Otherwise the table's INPUTQ, DLQH_QUEUE, or the DEADQ" },
} as const satisfies Flags;

const flags = {
  file: {
    type: 'string',
    alias: 'f',
    demandOption: true,
    describe: 'The rules table; - reads standard input',
  },
  once: { type: 'boolean', describe: 'Make one pass and end' },
  'no-reconnect': { type: 'boolean', describe: 'End when the connection is lost, instead of waiting for it' },
  'reset-counts': { type: 'boolean', describe: "Forget this queue's attempts and deliveries, and start afresh" },
  listen: { type: 'string', describe: 'Serve /metrics, /healthz and /readyz on [HOST:]PORT; loopback without a host' },
  'max-discards': { type: 'string', describe: 'N/PERIOD, such as 100/1h: leave further messages on the queue' },
  ...changeFlags,
  from: { ...fromFlag.from, describe: 'With --dry-run: read a dump instead of a queue; - is stdin' },
  compare: { type: 'string', describe: 'With --dry-run: list what would change from this older table' },
  ...paceFlags,
  ...triggerFlag,
  ...jsonFlag,
  ...selectionFlags,
  ...journalFlags,
  ...placeFlags,
} as const satisfies Flags;

export type RunArguments = Values<typeof operands & typeof flags>;

export const run: Command = {
  usage: 'run [qmgr] [queue]',
  summary: 'Apply a rules table to a dead-letter queue',
  operands,
  flags,
  keepsLog: true,
  respell: (word) => [triggerAsFlag(word)],
  examples: [
    ['dlqh run -f rules.rul QMA MY.DLQ', 'Handle MY.DLQ until Ctrl-C'],
    ['dlqh run -f rules.rul QMA --dry-run', "Count the DEADQ's messages by fate"],
    ['dlqh run -f new.rul --dry-run --compare old.rul --from dlq.dump', 'Review a change on real traffic'],
    ["dlqh run -f rules.rul --once --destq 'PAY.*'", 'One pass, over payments alone'],
  ],
  load: () => import('../handlers/run.js'),
};
