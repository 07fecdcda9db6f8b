import { columnLines, wrapped } from '../../report/text/wrap.js';
import type { Command } from '../command.js';

/** The usage is in yargs's notation. Only the command that is named is loaded. */
type CommandRow = readonly [usage: string, summary: string, load: () => Promise<{ default: Command }>];

const TASKS: Readonly<Record<string, readonly CommandRow[]>> = {
  'Look at a queue': [
    ['status [qmgr..]', 'Show which queues are in trouble, on every queue manager', () => import('./status.js')],
    ['console [qmgr..]', 'See the trouble and put it right, in a browser', () => import('./console.js')],
    ['find <value> [qmgr..]', 'Find a message by business key, id or text, wherever it is', () => import('./find.js')],
    ['summary [qmgr] [queue]', 'Group the messages by cause, and say what to do', () => import('./summary.js')],
    ['list [qmgr] [queue]', 'Print a line for each message', () => import('./list.js')],
    ['show [qmgr] [queue]', 'Show a message in full: its body, properties and headers', () => import('./show.js')],
    ['doctor [qmgr] [queue]', 'Find set-up faults that strand or lose messages', () => import('./doctor.js')],
    ['selftest [qmgr]', 'Check that a queue manager behaves as dlqh expects', () => import('./selftest.js')],
  ],
  'Act on selected messages': [
    ['move [qmgr] [queue]', 'Retry messages, or send them to another queue', () => import('./move.js')],
    ['discard [qmgr] [queue]', 'Remove messages, and keep a copy in the journal', () => import('./discard.js')],
    ['repair [qmgr] [queue]', 'Change messages and retry them, under your own identity', () => import('./repair.js')],
    ['dump [qmgr] [queue]', "Copy messages to a file in dmpmqmsg's format", () => import('./dump.js')],
    ['load [qmgr] [queue]', "Put a file's messages on a queue, exactly as they were", () => import('./load.js')],
  ],
  'Handle a queue by rules': [
    ['init [qmgr] [queue]', 'Propose a first rules table from what is on a queue', () => import('./init.js')],
    ['run [qmgr] [queue]', 'Apply a rules table to a dead-letter queue', () => import('./run.js')],
    ['serve [qmgr..]', 'Handle every queue that has rules in the configuration', () => import('./serve.js')],
    [
      'check [rules..]',
      'Validate and lint rules tables and the configuration file, with no queue manager',
      () => import('./check.js'),
    ],
    ['test <cases..>', 'Try rules tables on test cases, with no queue manager', () => import('./test.js')],
    ['runmqdlq [queue] [qmgr]', "Stand in for IBM's runmqdlq, with its command line", () => import('./runmqdlq.js')],
  ],
  'Look back and undo': [
    ['history [qmgr] [queue]', 'Search the journal for what became of messages', () => import('./history.js')],
    ['restore [qmgr] [queue]', 'Put discarded messages back on their queue', () => import('./restore.js')],
    ['journal erase [qmgr] [queue]', 'Erase kept copies and business keys', () => import('./journal-erase.js')],
  ],
  'Practise, with no MQ installed': [
    ['demo [dir]', 'Handle a made-up incident in a sandbox', () => import('./demo.js')],
    ['sandbox create <dir>', 'Make a sandbox, empty or from a dump', () => import('./sandbox-create.js')],
    ['sandbox queue <dir> [name]', 'List, define or alter its queues', () => import('./sandbox-queue.js')],
  ],
  'Set up your shell': [
    ['completion [shell]', 'Print a script that completes commands and flags', () => import('./completion.js')],
  ],
};

export const COMMANDS = Object.entries(TASKS).flatMap(([task, rows]) =>
  rows.map(([usage, summary, load]) => {
    const operands: string[] = usage.match(/(?<=[<[])\w+/g) ?? [];
    return { task, usage, summary, load, operands, name: usage.replace(/ [<[].*/, '') };
  }),
);

export type CommandEntry = (typeof COMMANDS)[number];

const CLOSING = `"dlqh help COMMAND" gives its flags and examples. "dlqh --version" gives the version.
Exit status: 0 done, 1 the answer is no, 2 bad usage or input, 3 the queue manager, journal or output failed, 70 a bug in dlqh.`;

export function overview(columns: number, commands = COMMANDS): string {
  const tasks = [...new Set(commands.map(({ task }) => task))].flatMap((title) => {
    const rows = commands.filter(({ task }) => task === title).map(({ name, summary }) => [name, summary] as const);
    return [`${title}:`, ...columnLines(rows, columns), ''];
  });
  const opening = 'dlqh handles an IBM MQ dead-letter queue.\n\nUsage: dlqh <command> [operands] [flags]\n';
  return [opening, ...tasks, ...wrapped(CLOSING, columns)].join('\n');
}
