import { createReadStream } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { DumpError, type DumpedMessage } from '../dump/dump.js';
import { readDump } from '../dump/read.js';
import { UsageError } from './exit.js';
import type { Terminal } from './terminal.js';

/** The messages of the dump in `file`, or on stdin for `-`. A file that cannot be read as one is a usage error. */
export async function* readDumpFile(file: string, terminal: Pick<Terminal, 'input'>): AsyncIterable<DumpedMessage> {
  const name = file === '-' ? 'stdin' : file;
  try {
    yield* readDump(file === '-' ? terminal.input : createReadStream(file));
  } catch (error) {
    if (error instanceof DumpError) throw new UsageError(`${name}:${error.line}: ${error.message}`);
    const { errno, code } = error as NodeJS.ErrnoException;
    if (errno === undefined) throw error;
    const cause = code === 'EISDIR' ? 'it is a folder' : (getSystemErrorMap().get(errno)?.[1] ?? code);
    throw new UsageError(`Cannot read the dump ${name}: ${cause ?? errno}`);
  }
}
