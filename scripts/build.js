// Bundles src/ into dist/. Each command is a chunk of its own, so a start loads only what it runs.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies, optionalDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// chevrotain is hundreds of small modules, and takes longer to import than the rest of a start.
const BUNDLED = ['chevrotain'];

await build({
  entryPoints: ['src/cli/main.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !BUNDLED.includes(name)),
  logLevel: 'warning',
});
