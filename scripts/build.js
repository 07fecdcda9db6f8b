// Bundles src/ into one file in dist/, and keeps V8's compiled form of what a start runs beside it.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const BUNDLE = 'dist/dlqh.js';

/** Large, and needed by few commands. Native modules are loaded by name, so they are never bundled either. */
const OUTSIDE = ['cli-progress', 'cli-table3', 'prom-client', 'yaml', 'zod'];

/** yargs finds its messages and the package around it from where one of its files lies, so that must not move. */
const yargsInPlace = {
  name: 'yargs-in-place',
  setup({ onLoad }) {
    const place = "new URL('lib/platform-shims/esm.mjs', pathToFileURL(createRequire(__url).resolve('yargs')))";
    onLoad({ filter: /yargs.lib.platform-shims.esm\.mjs$/ }, ({ path }) => ({
      contents: `import { pathToFileURL } from 'node:url'; const place = ${place};
        ${readFileSync(path, 'utf8').replaceAll('import.meta.url', 'place')}`,
    }));
  },
};

/** yargs lays out the help on every start. That is plain ASCII, and string-width's Unicode tables are slow to load. */
const widthOnDemand = {
  name: 'width-on-demand',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^string-width$/, namespace: 'file' }, ({ importer }) => ({
      path: relative('.', dirname(importer)),
      namespace: 'width',
    }));
    onLoad({ filter: /./, namespace: 'width' }, ({ path }) => ({
      contents: `export default (text) => /^[ -~]*$/.test(text) ? text.length : require('string-width').default(text);`,
      resolveDir: resolve(path),
    }));
  },
};

const { metafile, outputFiles } = await build({
  entryPoints: ['src/cli/main.ts'],
  outfile: BUNDLE,
  write: false,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  external: OUTSIDE,
  // Node 20 can reuse compiled code only for a script, so this is a function that bin/load.js calls.
  format: 'cjs',
  banner: { js: "(function (module, require, __url) { 'use strict';" },
  footer: { js: '})' },
  define: { 'import.meta.url': '__url' },
  supported: { 'dynamic-import': false },
  minifyWhitespace: true,
  lineLimit: 1000,
  plugins: [yargsInPlace, widthOnDemand],
  metafile: true,
  logLevel: 'warning',
}).catch((error) => {
  // esbuild has printed its own errors.
  if (!error.errors) throw error;
  process.exit(1);
});

// A dlqh that starts meanwhile finds a whole bundle, and never the compiled code of another.
mkdirSync('dist', { recursive: true });
for (const name of readdirSync('dist')) if (`dist/${name}` !== BUNDLE) rmSync(`dist/${name}`);
writeFileSync(`${BUNDLE}.partial`, outputFiles[0].contents);
renameSync(`${BUNDLE}.partial`, BUNDLE);

const heading = 'The files in this folder include code from these packages.\n';
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', [heading, ...notices()].join('\n'));
execFileSync(process.execPath, ['scripts/compile.js', 'check', 'rules/demo.rul']);

function notices() {
  const packageOf = (file) => /^(?!width:).*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [];
  return [...new Set(Object.keys(metafile.inputs).flatMap(packageOf))].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to ship with it`);
    const texts = files.map((file) => readFileSync(`${folder}/${file}`, 'utf8'));
    return [`===== ${name} ${version} (${license}) =====\n`, ...texts].join('\n');
  });
}
