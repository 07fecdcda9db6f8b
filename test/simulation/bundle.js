import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Bundles the simulator's worker with the real source, and with `bug` planted in it if one is given. */
export async function bundle(outfile, bug) {
  await build({
    entryPoints: [join(ROOT, 'test/simulation/worker.ts')],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    external: ['better-sqlite3', 'codepage'],
    plugins: bug ? [planting(bug)] : [],
    logLevel: 'silent',
  });
}

function planting({ file, find, put }) {
  const path = join(ROOT, file);
  const parts = readFileSync(path, 'utf8').split(find);
  if (parts.length !== 2) throw new Error(`Cannot plant the bug: ${file} has "${find}" ${parts.length - 1} times.`);
  let isPlanted = false;
  return {
    name: 'plant a bug',
    setup(plugin) {
      plugin.onLoad({ filter: /\.ts$/ }, (loading) => {
        if (loading.path !== path) return undefined;
        isPlanted = true;
        return { contents: parts.join(put), loader: 'ts' };
      });
      plugin.onEnd(() => ({ errors: isPlanted ? [] : [{ text: `Cannot plant the bug: nothing imports ${file}.` }] }));
    },
  };
}
