import type { Command } from '../command.js';

export const check = {
  usage: 'check <rules..>',
  summary: 'Validate and lint rules tables, with no queue manager',
  operands: { rules: { type: 'string', array: true, describe: 'Files to check; - reads stdin' } },
  flags: {
    strict: { type: 'boolean', describe: 'Exit 1 on a warning too' },
    portable: { type: 'boolean', describe: 'Fail on anything that runmqdlq would not take' },
    format: {
      type: 'string',
      choices: ['text', 'json', 'github'],
      describe: 'Write text (the default), JSON Lines, or annotations for GitHub Actions',
    },
    json: { type: 'boolean', describe: 'Short for --format json' },
  },
  examples: [
    ['dlqh check site.rul', 'Report every fault in a table'],
    ['dlqh check --portable site.rul', 'Make sure that runmqdlq can read it too'],
    ['dlqh check --strict --format github a.rul b.rul', 'Annotate a pull request'],
  ],
  load: () => import('../handlers/check.js'),
} as const satisfies Command;
