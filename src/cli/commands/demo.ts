import type { Command } from '../command.js';

export const demo: Command = {
  usage: 'demo [dir]',
  summary: 'Handle a made-up incident in a sandbox, with no MQ installed',
  operands: { dir: { type: 'string', describe: 'A new folder for the sandbox. Otherwise a temporary one' } },
  flags: {},
  examples: [['dlqh demo', 'See dlqh work, then try commands on what is left']],
  load: () => import('../handlers/demo.js'),
};
