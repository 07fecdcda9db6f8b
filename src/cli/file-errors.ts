import { getSystemErrorMap } from 'node:util';

/** Why a call on a file failed, in the system's words. Any other error is thrown on. */
export function fileTrouble(error: unknown): string {
  const { errno, code, message } = error as NodeJS.ErrnoException;
  if (errno === undefined) throw error;
  return code === 'EISDIR' ? 'it is a folder' : (getSystemErrorMap().get(errno)?.[1] ?? message);
}
