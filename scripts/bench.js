// Runs test/bench/main.ts, which is TypeScript, against the program in dist/.
import { rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

// Inside node_modules, it finds the project's packages.
const outfile = `node_modules/.cache/dlqh/bench-${process.pid}.mjs`;
await build({
  entryPoints: ['test/bench/main.ts'],
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  packages: 'external',
});
const { main } = await import(pathToFileURL(outfile)).finally(() => rmSync(outfile));
process.exitCode = await main(process.argv.slice(2));
