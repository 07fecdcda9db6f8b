// libuv's pool cannot grow, so a process starts with threads to spare. But libuv gives each call to the thread that
// has been idle longest, and with dozens taking turns each call meets cold caches: a drain is several percent slower.
// So a spare thread waits in a read on a pipe, until the parent writes a byte to set it free.
import type { ChildProcess } from 'node:child_process';
import { read } from 'node:fs';
import type { Writable } from 'node:stream';

/** The pipe's place in the child's stdio. */
const PIPE = 4;

/** In the child. */
export function parkThreads(count: number): void {
  for (let left = count; left > 0; left--) read(PIPE, Buffer.alloc(1), 0, 1, null, () => undefined);
}

/** In the parent. It gives a function that sees to it that at least so many of the spare threads are free. */
export function threadFreer(child: ChildProcess): (count: number) => void {
  // A write fails only if the process has ended, which its own event tells.
  const pipe = child.pid ? (child.stdio[PIPE] as Writable).on('error', () => undefined) : undefined;
  let freed = 0;
  return (count) => {
    if (count > freed) pipe?.write(Buffer.alloc(count - freed));
    freed = Math.max(freed, count);
  };
}
