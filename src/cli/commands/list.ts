import { type Command, type Flags, type Values, jsonFlag } from '../command.js';
import { fromFlag, placeFlags, placeOperands, selectionFlags } from '../shared-flags.js';

const flags = { ...fromFlag, ...jsonFlag, ...selectionFlags, ...placeFlags } as const satisfies Flags;

export type ListArguments = Values<typeof placeOperands & typeof flags>;

export const list: Command = {
  usage: 'list [qmgr] [queue]',
  summary: 'Print a line for each message',
  operands: placeOperands,
  flags,
  examples: [
    ['dlqh list QMA --limit 20', 'The first twenty'],
    ["dlqh list QMA --destq 'PAY.*' --json", 'Those bound for some queues, for a script'],
  ],
  load: () => import('../handlers/list.js'),
};
