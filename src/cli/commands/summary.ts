import { type Command, type Flags, type Values, jsonFlag } from '../command.js';
import { fromFlag, placeFlags, placeOperands, selectionFlags } from '../shared-flags.js';

const flags = {
  by: {
    type: 'string',
    describe: 'Group by these, with commas between: reason, destination, application, user, format, age',
    defaultDescription: 'reason,destination',
  },
  ...fromFlag,
  ...jsonFlag,
  ...selectionFlags,
  ...placeFlags,
} as const satisfies Flags;

export type SummaryArguments = Values<typeof placeOperands & typeof flags>;

export const summary: Command = {
  usage: 'summary [qmgr] [queue]',
  summary: 'Group the messages by cause, and say what to do about each group',
  operands: placeOperands,
  flags,
  examples: [
    ['dlqh summary QMA', "What is on QMA's dead-letter queue, and why"],
    ['dlqh summary QMA --reason 2053 --by application', 'Who sent the messages that met a full queue'],
    ['dlqh summary --from dlq.dump', 'Read a dump, with no queue manager'],
  ],
  load: () => import('../handlers/summary.js'),
};
