import { type Command, type Flags, type Values, jsonFlag } from '../command.js';
import { placeFlags, placeOperands, selectionFlags } from '../shared-flags.js';

const flags = {
  file: { type: 'string', alias: 'f', describe: 'Also check the targets of this rules table; - reads standard input' },
  'app-queue': { type: 'string', array: true, describe: "Also check this queue's backout queue. Can be repeated" },
  origin: { type: 'string', describe: selectionFlags.origin.describe },
  ...jsonFlag,
  ...placeFlags,
} as const satisfies Flags;

export type DoctorArguments = Values<typeof placeOperands & typeof flags>;

export const doctor: Command = {
  usage: 'doctor [qmgr] [queue]',
  summary: 'Find set-up faults that strand or lose messages',
  operands: placeOperands,
  flags,
  examples: [
    ['dlqh doctor QMA', 'Check the DEADQ, and the destinations of its messages'],
    ['dlqh doctor QMA -f rules.rul', 'Also check that the table can reach its targets'],
    ['dlqh doctor QMA --app-queue PAY.IN', 'Also check a queue that has no dead letters yet'],
  ],
  load: () => import('../handlers/doctor.js'),
};
