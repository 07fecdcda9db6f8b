import { type Command, type Flags, type Values, jsonFlag } from '../command.js';
import { journalFlags } from '../journal-flags.js';
import { changeFlags, paceFlags, placeFlags, placeOperands, selectionFlags, yesFlag } from '../shared-flags.js';

const flags = {
  to: { type: 'string', describe: 'Send them to this queue instead' },
  'to-qmgr': { type: 'string', describe: 'The queue manager of --to' },
  'strip-header': { type: 'boolean', describe: 'With --to: remove the dead-letter header, as an application needs' },
  'keep-header': { type: 'boolean', describe: 'With --to: keep it, and with it the reason and the destination' },
  ...yesFlag,
  ...changeFlags,
  ...paceFlags,
  ...jsonFlag,
  ...selectionFlags,
  ...journalFlags,
  ...placeFlags,
} as const satisfies Flags;

export type MoveArguments = Values<typeof placeOperands & typeof flags>;

export const move: Command = {
  usage: 'move [qmgr] [queue]',
  summary: 'Send selected messages to their original destination, or elsewhere',
  operands: placeOperands,
  flags,
  examples: [
    ['dlqh move --msgid 414D5120514D41…', 'Send one message home'],
    ['dlqh move QMA --reason MQRC_Q_FULL', 'Show, ask, then retry these'],
    ['dlqh move --all --to PARKED --keep-header --yes', 'Park everything, from a script'],
  ],
  load: () => import('../handlers/move.js'),
};
