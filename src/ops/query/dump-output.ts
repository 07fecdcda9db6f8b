import { randomBytes } from 'node:crypto';
import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { open, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { DlqhError, type ErrorKind, badInput, field } from '../errors.js';
import { fileTrouble } from '../files.js';

const OWNER_ALONE = 0o600;

/** Where a dump goes. */
export interface DumpOutput {
  write(bytes: Buffer): Promise<void>;
  /** All of it has been written. */
  finish?(): Promise<void>;
  /** Call it last, whatever has happened. It removes a file that was not finished. */
  release?(): Promise<void>;
}

/** The file gets its name only when it is whole and on disk, so a failure leaves an older one as it was. */
export async function fileOutput(file: string, mayReplace: boolean): Promise<DumpOutput> {
  const cannotWrite = (kind: ErrorKind) => (error: unknown) => {
    throw new DlqhError(kind, 'cannot-write', `Cannot write ${file}: ${fileTrouble(error)}.`);
  };
  const { path, draft, handle } = await openDraft(file, mayReplace).catch(cannotWrite('input'));
  const publish = async () => {
    await handle.sync();
    await handle.close();
    // A rename would replace a file that has appeared meanwhile.
    if (!mayReplace) await writeFile(path, '', { flag: 'wx', mode: OWNER_ALONE });
    await rename(draft, path);
  };
  return {
    write: (bytes) => handle.writeFile(bytes).catch(cannotWrite('failed')),
    finish: () => publish().catch(cannotWrite('failed')),
    async release() {
      await handle.close();
      await rm(draft, { force: true });
    },
  };
}

async function openDraft(file: string, mayReplace: boolean) {
  const exists = lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  if (exists ? !(existsSync(file) && statSync(file).isFile()) : /[/\\]$/.test(file))
    throw badInput(`${file} is not an ordinary file.`, `Name a file, or leave out ${field('out')}.`);
  if (exists && !mayReplace) throw badInput(`${file} exists.`, `Add ${field('force')} to replace it.`);
  const path = exists ? realpathSync(file) : file;
  const draft = join(dirname(path), `dlqh-${randomBytes(6).toString('hex')}.partial`);
  return { path, draft, handle: await open(draft, 'wx', OWNER_ALONE) };
}
