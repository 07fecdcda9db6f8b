import { randomUUID } from 'node:crypto';
import { type FileHandle, open, stat, unlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CompressionError } from '../dump/compressed.js';
import { DumpError, type DumpedMessage } from '../dump/dump.js';
import { readDump } from '../dump/read.js';
import type { Context } from './context.js';
import { DlqhError, badInput, refused } from './errors.js';
import { INPUT, fileTrouble, nameOfFile, streamOf } from './files.js';

const CHUNK_BYTES = 256 * 1024;

function refusal(name: string, error: unknown): DlqhError {
  if (error instanceof DumpError) return badInput(`${name}:${error.line}: ${error.message}`);
  const cause = error instanceof CompressionError ? error.message : fileTrouble(error);
  return badInput(`Cannot read the dump ${name}: ${cause}`);
}

export async function* readDumpFile(file: string, context: Context): AsyncIterable<DumpedMessage> {
  let hasWarned = false;
  try {
    for await (const message of readDump(streamOf(file, context))) {
      if (message.doubt && !hasWarned) {
        context.notify?.({
          code: 'dump-in-doubt',
          text: `Warning: ${nameOfFile(file)}:${message.line}: ${message.doubt}.`,
        });
        hasWarned = true;
      }
      yield message;
    }
  } catch (error) {
    throw refusal(nameOfFile(file), error);
  }
}

/** A dump that gives the same messages each time that it is read, or fails. */
export interface HeldDump {
  readonly name: string;
  messages(): AsyncIterable<DumpedMessage>;
  close(): Promise<void>;
}

export async function holdDumpFile(file: string, context: Context): Promise<HeldDump> {
  const name = nameOfFile(file);
  const hold = async () =>
    file !== INPUT && (await stat(file)).isFile() ? open(file) : spool(streamOf(file, context));
  const handle = await hold().catch((error: unknown) => Promise.reject(refusal(name, error)));
  const version = async () => handle.stat().then(({ size, mtimeMs }) => `${size} ${mtimeMs}`);
  const held = await version();
  let wasRead = false;
  async function* chunks() {
    for (let position = 0; ;) {
      const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
      if ((await version()) !== held) throw refused('dump-changed', `${name} has changed since dlqh opened it.`);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  }
  async function* messages() {
    try {
      yield* readDump(chunks());
      wasRead = true;
    } catch (error) {
      // Bad input says that nothing was touched, which by a later reading may not be so.
      throw new DlqhError(wasRead ? 'failed' : 'input', 'bad-dump', refusal(name, error).message);
    }
  }
  return { name, messages, close: () => handle.close() };
}

/** A pipe can be read only once. Its copy has no name, so it goes with the process, however that ends. */
async function spool(input: AsyncIterable<Uint8Array>): Promise<FileHandle> {
  const path = join(tmpdir(), `dlqh-${randomUUID()}`);
  const noRoom = (error: unknown) =>
    Promise.reject(badInput(`Cannot keep a copy of the dump in ${tmpdir()}: ${fileTrouble(error)}`));
  const handle = await open(path, 'wx+', 0o600).catch(noRoom);
  try {
    await unlink(path);
    for await (const chunk of input) await writeFile(handle, chunk).catch(noRoom);
    return handle;
  } catch (error) {
    await handle.close();
    throw error;
  }
}
