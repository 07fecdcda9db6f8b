import manifest from '../../package.json' with { type: 'json' };
import { printable } from '../report/text.js';
import { COMMANDS } from './commands/index.js';
import { Exit, type ExitStatus } from './exit.js';
import { parseCommandLine } from './parser.js';
import { type Terminal, openTerminal } from './terminal.js';

export async function main(): Promise<void> {
  const terminal = openTerminal();
  process.exitCode = await execute(process.argv.slice(2), terminal).catch(async (error: unknown) => {
    const { explainFailure } = await import('./failure.js');
    const { status, message, advice } = explainFailure(error);
    terminal.err.line(`${terminal.err.palette.red('dlqh:')} ${printable(message)}`);
    for (const line of advice) terminal.err.line(`  ${printable(line)}`);
    return status;
  });
}

async function execute(words: readonly string[], terminal: Terminal): Promise<ExitStatus> {
  const columns = terminal.out.isTerminal ? Math.min(terminal.out.columns, 120) : 100;
  const request = await parseCommandLine(words, { commands: COMMANDS, version: manifest.version, columns });
  if (request.kind === 'text') {
    terminal.out.line(request.text);
    return Exit.done;
  }
  if (request.command.keepsLog && !request.args['dry-run']) {
    terminal.err.stampLines();
    if (!request.args['json']) terminal.out.stampLines();
  }
  const handler = await request.command.load();
  return handler.run(request.args, terminal);
}
