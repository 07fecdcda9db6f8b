import { type Command, jsonFlag } from '../command.js';

export const test = {
  usage: 'test <cases..>',
  summary: 'Try rules tables on test cases, with no queue manager',
  operands: {
    cases: { type: 'string', array: true, describe: 'Case files, or folders to search for *.test.yaml' },
  },
  flags: {
    junit: { type: 'string', describe: 'Also write a JUnit report to this file' },
    strict: { type: 'boolean', describe: 'Fail if there is a rule that no case reaches' },
    ...jsonFlag,
  },
  examples: [
    ['dlqh test site.test.yaml', 'Try site.rul on its cases'],
    ['dlqh test --strict --junit report.xml rules', 'Run every case file in a folder, for CI'],
  ],
  load: () => import('../handlers/test.js'),
} as const satisfies Command;
