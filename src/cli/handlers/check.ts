import { diagnosticJson, diagnosticLines, tally } from '../../report/diagnostics.js';
import { jsonLine, plural, printable } from '../../report/text.js';
import { type Compilation, compileTable } from '../../rules/compile.js';
import { Exit, type ExitStatus, UsageError } from '../exit.js';
import { STDIN, readTableFile, shownName } from '../table-file.js';
import type { Output, Terminal } from '../terminal.js';

interface CheckOptions {
  readonly json?: boolean;
}

export async function run(
  args: CheckOptions & { readonly rules?: readonly string[] },
  terminal: Terminal,
): Promise<ExitStatus> {
  return checkFiles(args.rules ?? [], args, terminal);
}

/** Checks every file, whatever is wrong with those before it. One that cannot be read outweighs a faulty one. */
export async function checkFiles(
  files: readonly string[],
  { json }: CheckOptions,
  terminal: Terminal,
): Promise<ExitStatus> {
  if (files.length === 0) throw new UsageError('Name a rules table to check.', 'See "dlqh check --help".');
  if (files.filter((file) => file === STDIN).length > 1) throw new UsageError('"-" is given more than once.');
  const { out, err } = terminal;
  let status: ExitStatus = Exit.done;
  for (const file of files) {
    try {
      const compilation = compileTable(await readTableFile(file, terminal));
      (json ? writeJson : writeText)(shownName(file), compilation, out);
      if (!compilation.table && status === Exit.done) status = Exit.no;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      err.line(`${err.palette.red('dlqh:')} ${printable(error.message)}`);
      status = Exit.usage;
    }
    await out.drained();
  }
  return status;
}

function writeText(file: string, { table, diagnostics }: Compilation, out: Output): void {
  const { green, red } = out.palette;
  for (const line of diagnosticLines(file, diagnostics, out.palette)) out.line(line);
  const verdict = table ? [green('valid'), plural(table.rules.length, 'rule')] : [red('not valid')];
  out.line(`${printable(file)}: ${[...verdict, tally(diagnostics)].filter(Boolean).join(', ')}`);
}

function writeJson(file: string, { table, diagnostics }: Compilation, out: Output): void {
  for (const diagnostic of diagnostics) out.line(diagnosticJson(file, diagnostic));
  out.line(jsonLine({ type: 'table', file, valid: table !== undefined, rules: table?.rules.length ?? null }));
}
