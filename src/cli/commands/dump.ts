import type { Command, Flags, Values } from '../command.js';
import { placeFlags, placeOperands, selectionFlags } from '../shared-flags.js';

const flags = {
  out: { type: 'string', describe: 'Write this file, readable by you alone, instead of stdout' },
  force: { type: 'boolean', describe: 'Replace the file if it exists' },
  'headers-only': { type: 'boolean', describe: 'Leave out bodies and properties. Such a file cannot be loaded' },
  'keep-properties': { type: 'boolean', describe: 'With --headers-only: keep the message properties' },
  json: { type: 'boolean', describe: 'With --out: list the dumped messages as JSON Lines' },
  ...selectionFlags,
  ...placeFlags,
} as const satisfies Flags;

export type DumpArguments = Values<typeof placeOperands & typeof flags>;

export const dump: Command = {
  usage: 'dump [qmgr] [queue]',
  summary: "Copy messages to a file in dmpmqmsg's format, and leave them on the queue",
  operands: placeOperands,
  flags,
  examples: [
    ['dlqh dump QMA --out dlq.dump', 'Copy the whole queue'],
    ['dlqh dump QMA --headers-only --limit 50 --out cases.dump', 'Make a fixture with no bodies'],
  ],
  load: () => import('../handlers/dump.js'),
};
