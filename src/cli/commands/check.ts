import { type Command, jsonFlag } from '../command.js';

export const check = {
  usage: 'check <rules..>',
  summary: 'Validate rules tables, with no queue manager',
  operands: { rules: { type: 'string', array: true, describe: 'Files to check; - reads stdin' } },
  flags: jsonFlag,
  examples: [
    ['dlqh check site.rul', 'Report every fault in a table'],
    ['dlqh check --json a.rul b.rul', 'Check several, for a script'],
  ],
  load: () => import('../handlers/check.js'),
} as const satisfies Command;
