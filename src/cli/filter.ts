import { spawn } from 'node:child_process';
import { MAX_MESSAGE_BYTES } from '../message/message.js';
import type { BodyFilter, FilterFailure } from '../ops/change/repair-edits.js';

const TIME_LIMIT_MS = 30_000;
const MAX_COMPLAINT_BYTES = 300;

/** Runs a command in the shell, once for each body. The body reaches it only through stdin. */
export function shellFilter(command: string, env: NodeJS.ProcessEnv, limitMs = TIME_LIMIT_MS): BodyFilter['run'] {
  // In a process group of its own, a whole pipeline can be ended at once.
  const detached = process.platform !== 'win32';
  const passwords = { DLQH_PASSWORD: undefined, MQKEYRPWD: undefined };
  const options = { shell: true, detached, windowsHide: true, env: { ...env, ...passwords } };
  return (body, signal) =>
    new Promise((resolve) => {
      if (signal?.aborted) return resolve({ cause: 'filter-failed' });
      const child = spawn(command, options);
      const output: Buffer[] = [];
      let [length, complaint] = [0, Buffer.alloc(0)];
      const end = (result: Buffer | FilterFailure) => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', onAbort);
        resolve(result);
      };
      const kill = (failure: FilterFailure) => {
        try {
          if (child.pid) process.kill(detached ? -child.pid : child.pid, 'SIGKILL');
        } catch {
          // It has ended already.
        }
        // A program that has left the group may still hold the pipes.
        for (const pipe of child.stdio) pipe?.destroy();
        end(failure);
      };
      const onAbort = () => kill({ cause: 'filter-failed' });
      const timer = setTimeout(() => kill({ cause: 'filter-slow' }), limitMs);
      signal?.addEventListener('abort', onAbort);
      child.on('error', ({ message }) => end({ cause: 'filter-failed', detail: message }));
      child.on('close', (status, killer) => {
        const how = killer ? `ended by ${killer}` : `exit status ${String(status)}`;
        const said = String(complaint).trim();
        end(status === 0 ? Buffer.concat(output) : { cause: 'filter-failed', detail: said ? `${how}: ${said}` : how });
      });
      child.stdout.on('data', (chunk: Buffer) => {
        if ((length += chunk.length) > MAX_MESSAGE_BYTES) kill({ cause: 'too-big' });
        else output.push(chunk);
      });
      child.stderr.on('data', (chunk: Buffer) => {
        complaint = Buffer.concat([complaint, chunk]).subarray(-MAX_COMPLAINT_BYTES);
      });
      // A filter need not read its input.
      child.stdin.on('error', () => undefined).end(body);
    });
}
