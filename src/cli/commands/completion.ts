import type { Command } from '../command.js';

export const completion = {
  usage: 'completion [shell]',
  summary: 'Print a script that completes commands and flags',
  operands: {
    shell: { type: 'string', choices: ['bash', 'zsh'], describe: 'Otherwise zsh if SHELL names it, or bash' },
  },
  flags: {},
  examples: [
    ['dlqh completion bash >> ~/.bashrc', 'For bash 4 or later'],
    ['dlqh completion zsh >> ~/.zshrc', 'For zsh, after compinit'],
  ],
  load: () => import('../handlers/completion.js'),
} as const satisfies Command;
