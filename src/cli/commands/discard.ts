import { type Command, type Flags, type Values, jsonFlag } from '../command.js';
import { journalFlags } from '../journal-flags.js';
import { changeFlags, placeFlags, placeOperands, selectionFlags, yesFlag } from '../shared-flags.js';

const flags = {
  ...yesFlag,
  ...changeFlags,
  ...jsonFlag,
  ...selectionFlags,
  ...journalFlags,
  ...placeFlags,
} as const satisfies Flags;

export type DiscardArguments = Values<typeof placeOperands & typeof flags>;

export const discard: Command = {
  usage: 'discard [qmgr] [queue]',
  summary: 'Remove selected messages, and keep a copy in the journal',
  operands: placeOperands,
  flags,
  examples: [
    ["dlqh discard QMA --destq 'AMQ.*'", 'Show, ask, then remove replies that nobody waits for'],
    ['dlqh discard --msgid 414D5120514D41… --yes', 'Remove one message, from a script'],
  ],
  load: () => import('../handlers/discard.js'),
};
