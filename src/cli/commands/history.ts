import { type Command, type Flags, type Values, jsonFlag } from '../command.js';
import { journalFileFlag } from '../journal-flags.js';
import { selectionFlags } from '../shared-flags.js';

const operands = {
  qmgr: { type: 'string', describe: 'Only this queue manager. Otherwise all, whatever DLQH_QMGR says' },
  queue: { type: 'string', describe: 'Only this dead-letter queue. Otherwise all' },
} as const satisfies Flags;

const { msgid, correlid, destq } = selectionFlags;
const { group } = msgid;

const flags = {
  ...jsonFlag,
  sandbox: { type: 'string', describe: 'Search the records of the sandbox in this folder, not the real ones' },
  msgid,
  correlid,
  destq,
  since: {
    type: 'string',
    group,
    describe: 'A time ago (2h), or an ISO date or time: in UTC, unless it has an offset',
  },
  until: { type: 'string', group, describe: 'Likewise. A date includes the whole of that day' },
  outcome: { type: 'string', group, describe: 'moved, discarded, failed or in-doubt' },
  limit: { type: 'string', group, describe: 'Stop after this many records or stories' },
  ...journalFileFlag,
} as const satisfies Flags;

export type HistoryArguments = Values<typeof operands & typeof flags>;

export const history: Command = {
  usage: 'history [qmgr] [queue]',
  summary: 'Search the journal for what became of messages',
  operands,
  flags,
  examples: [
    ['dlqh history --msgid 414D5120514D41…', "Tell one message's story"],
    ['dlqh history --outcome discarded --since 2d', 'List recent discards'],
  ],
  load: () => import('../handlers/history.js'),
};
