import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { UsageError } from './exit.js';

const NAME = 'journal.db';

/** Where the journal is, whether or not it exists. */
export function journalFile(
  args: { readonly journal?: string | undefined; readonly sandbox?: string | undefined },
  env: NodeJS.ProcessEnv,
): string {
  if (args.journal?.trim() === '') throw new UsageError('--journal is empty.');
  const named = args.journal ?? env['DLQH_JOURNAL'];
  if (named) return resolve(named);
  if (args.sandbox !== undefined) return resolve(args.sandbox, NAME);
  const folders = envPaths('dlqh', { suffix: '' });
  // Only XDG has a folder for state, and env-paths calls it "log". Elsewhere, logs are what clean-up tools delete.
  return join(['win32', 'darwin'].includes(process.platform) ? folders.data : folders.log, NAME);
}

/** What sets a sandbox's records apart from those of a real queue manager. Its own journal moves with its folder. */
export function sandboxKey(sandbox: string | undefined, file: string): string {
  if (sandbox === undefined) return '';
  return file === resolve(sandbox, NAME) ? '.' : realpathSync(sandbox);
}
