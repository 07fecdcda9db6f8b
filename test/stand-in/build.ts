import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { buildSync } from 'esbuild';

export const require = createRequire(resolve('package.json'));

/** Why the stand-in cannot run here, if it cannot. On Linux it must: a missing addon or compiler fails the tests. */
export const whyUnavailable = process.platform === 'linux' ? undefined : 'the stand-in MQ library needs Linux';

export function ibmmqRoot() {
  try {
    return dirname(require.resolve('ibmmq/package.json'));
  } catch (cause) {
    throw new Error('The tests need the ibmmq package. Install again with MQIJS_NOREDIST=1.', { cause });
  }
}

/** A file that is made once for these inputs. Test files run side by side, so it appears whole or not at all. */
function cached(name, inputs, make) {
  const hash = inputs.reduce((sum, input) => sum.update(input), createHash('sha256').update(process.arch));
  const path = resolve('node_modules/.cache/dlqh', hash.digest('hex').slice(0, 16), name);
  if (existsSync(path)) return path;
  mkdirSync(dirname(path), { recursive: true });
  make(`${path}.${process.pid}`);
  renameSync(`${path}.${process.pid}`, path);
  return path;
}

/** Compiles libmqm.c, and returns the folder for LD_LIBRARY_PATH. */
export function buildLibrary() {
  const source = resolve('test/stand-in/libmqm.c');
  const headers = ['src/unix/cmqc.h', 'src/cmqxc.h'].map((header) => join(ibmmqRoot(), header));
  const flags = ['-shared', '-fPIC', '-O2', '-Wall', ...headers.map((header) => `-I${dirname(header)}`)];
  const inputs = [source, ...headers].map((file) => readFileSync(file));
  const compile = (output) => execFileSync('cc', [...flags, '-o', output, source]);
  return dirname(cached('libmqm_r.so', [...inputs, flags.join()], compile));
}

/** Bundles a TypeScript program for a child process, and returns its path. */
export function buildProgram(entry) {
  const options = { bundle: true, format: 'esm', platform: 'node', packages: 'external', write: false } as const;
  const [{ text }] = buildSync({ entryPoints: [entry], ...options }).outputFiles;
  return cached('program.mjs', [text], (output) => writeFileSync(output, text));
}
