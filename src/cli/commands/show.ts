import { type Command, type Flags, type Values, jsonFlag } from '../command.js';
import { fromFlag, placeFlags, placeOperands, selectionFlags } from '../shared-flags.js';

const flags = {
  file: { type: 'string', alias: 'f', describe: 'Explain what this rules table makes of it; - is stdin' },
  full: { type: 'boolean', describe: 'Show all of a long body, and every header and property' },
  hex: { type: 'boolean', describe: 'Show the body in hex, even if it is text' },
  body: { type: 'boolean', describe: 'Write only the raw body of the one message that matches' },
  ...fromFlag,
  ...jsonFlag,
  ...selectionFlags,
  ...placeFlags,
} as const satisfies Flags;

export type ShowArguments = Values<typeof placeOperands & typeof flags>;

export const show: Command = {
  usage: 'show [qmgr] [queue]',
  summary: 'Show a message in full: its headers, properties and body',
  operands: placeOperands,
  flags,
  examples: [
    ['dlqh show QMA --reason 2035', 'The first message with this reason'],
    ['dlqh show --msgid 414D51… -f site.rul', 'Which rule takes it, and why the others do not'],
    ['dlqh show --msgid 414D51… --body > body.bin', 'Save its body'],
  ],
  load: () => import('../handlers/show.js'),
};
