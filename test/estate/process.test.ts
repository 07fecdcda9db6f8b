import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { Estate } from '../../src/estate/estate.js';

const folder = mkdtempSync(join(tmpdir(), 'dlqh-child-'));
const program = join(folder, 'child.mjs');
const route = { connectAs: 'QMA', settings: {}, password: undefined };
let child;

beforeAll(() =>
  build({
    entryPoints: ['test/estate/fixture-child.ts'],
    outfile: program,
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: "import { createRequire as at } from 'node:module'; const require = at(import.meta.url);" },
  }),
);
afterAll(() => rmSync(folder, { recursive: true }));
beforeEach(() => {
  child = new Estate({ program, env: {}, notify: () => {} }).processFor({ name: 'QMA', route, listed: [] });
});
afterEach(() => child.close());

it('makes an operation wait for a slow reader, and gives every event in order before the result', async () => {
  const seen = [];
  let release;
  const released = new Promise((done) => (release = done));
  const counted = child.call('count', 1000, { onEvent: (event) => released.then(() => void seen.push(event)) });
  while ((await child.call('emitted')) < 16);
  expect(await child.call('emitted')).toBe(16);
  release();
  expect([await counted, seen]).toEqual([1000, [...Array(1000).keys()]]);
});

it('cancels one operation, and not the others', async () => {
  const stop = new AbortController();
  expect(await child.call('wait', undefined, { signal: stop.signal, onEvent: () => stop.abort() })).toBe('cancelled');
  expect([child.isRunning, await child.call('count', 3)]).toEqual([true, 3]);
});

it('cancels an operation whose reader fails', async () => {
  const onEvent = () => Promise.reject(new Error('no room'));
  await expect(child.call('count', Infinity, { onEvent })).rejects.toThrow('no room');
});

it('kills a process that is deaf to a cancel, and starts another for the next call', async () => {
  const stop = new AbortController();
  const blocked = child.call('block', undefined, { signal: stop.signal, onEvent: () => stop.abort() });
  await expect(blocked).rejects.toMatchObject({ code: 'process-ended' });
  expect(await child.call('count', 1)).toBe(1);
});

it('ends the process after a bug', async () => {
  const other = expect(child.call('wait')).rejects.toMatchObject({ code: 'process-ended' });
  await expect(child.call('bug')).rejects.toMatchObject({ code: 'bug' });
  await other;
});

it('fails a call if the program cannot run', async () => {
  const estate = new Estate({ program: join(folder, 'missing.js'), env: {}, notify: () => {} });
  const answers = await estate.onEach([{ name: 'QMA', route, listed: [] }], 'readings', () => undefined);
  expect(answers).toMatchObject([{ error: { code: 'process-ended' } }]);
});

it('ends with its parent, although its main thread is blocked', async () => {
  const orphan = fork(program, { execArgv: [], serialization: 'advanced', stdio: ['pipe', 'ignore', 'ignore', 'ipc'] });
  orphan.send({ type: 'route', route });
  orphan.send({ type: 'call', id: 1, name: 'block' });
  await once(orphan, 'message');
  // The system does this when a parent ends.
  orphan.stdin.destroy();
  expect(await once(orphan, 'exit')).toEqual([null, 'SIGKILL']);
});
