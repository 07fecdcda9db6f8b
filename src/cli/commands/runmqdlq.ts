import { type Command, type Flags, type Values, jsonFlag } from '../command.js';
import { journalFlags } from '../journal-flags.js';
import { changeFlags, paceFlags, placeFlags } from '../shared-flags.js';
import { triggerAsFlag, triggerFlag } from '../trigger-argument.js';

const operands = {
  queue: { type: 'string', describe: "The queue. Otherwise the table's INPUTQ. Empty or blank, it is the DEADQ" },
  qmgr: {
    type: 'string',
    describe: "The queue manager. Otherwise the table's INPUTQM. Empty or blank, the default one",
  },
} as const satisfies Flags;

const flags = {
  u: { type: 'string', describe: 'The user to connect as. The password is the first line of stdin, or is asked for' },
  c: { type: 'boolean', describe: 'Connect as a client. Otherwise it binds locally' },
  file: { type: 'string', alias: 'f', describe: 'The rules table, instead of stdin' },
  once: { type: 'boolean', describe: 'Make one pass and end' },
  verbose: changeFlags.verbose,
  batch: changeFlags.batch,
  ...paceFlags,
  ...jsonFlag,
  ...triggerFlag,
  ...journalFlags,
  journal: { ...journalFlags.journal, describe: 'Keep a journal in this file. Otherwise DLQH_JOURNAL, or none' },
  ...placeFlags,
} as const satisfies Flags;

export type RunmqdlqArguments = Values<typeof operands & typeof flags>;

export const runmqdlq: Command = {
  usage: 'runmqdlq [queue] [qmgr]',
  summary: "Stand in for IBM's runmqdlq, with its command line",
  operands,
  flags,
  keepsLog: true,
  respell: (word) => (/^-u./.test(word) ? ['-u', word.slice(2)] : [triggerAsFlag(word)]),
  examples: [
    ['dlqh runmqdlq MY.DLQ QMA < site.rul', 'The queue comes first, as it does for IBM'],
    ['dlqh runmqdlq -c -u app "" QMA -f site.rul', "Handle QMA's DEADQ as a client"],
  ],
  load: () => import('../handlers/runmqdlq.js'),
};
