// Bundles src/ into dist/. Each command is a chunk of its own, so a start loads only what it runs.
import { readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { build } from 'esbuild';

const readManifest = (folder) => JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
const { dependencies, optionalDependencies } = readManifest('.');

// Every start needs these, and finding their many small modules takes longer than the rest of it.
const BUNDLED = ['@exodus/bytes', 'bytes', 'chalk', 'chevrotain', 'didyoumean2', 'ms', 'yargs'];
const NOTICES = 'dist/THIRD-PARTY-NOTICES.txt';
const HOUR_MS = 3_600_000;

/** Unlike esbuild's `external`, this is for dlqh's own imports alone: a bundled package takes all that it needs with it. */
const othersOutside = {
  name: 'others-outside',
  setup({ onResolve }) {
    const names = Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !BUNDLED.includes(name));
    onResolve({ filter: /^[^.]/ }, ({ path, importer }) => {
      const isOutside = names.some((name) => `${path}/`.startsWith(`${name}/`));
      return isOutside && !relative('src', importer).startsWith('..') ? { external: true } : undefined;
    });
  },
};

/** yargs finds its messages and the package around it from where one of its files lies, so that must not move. */
const yargsInPlace = {
  name: 'yargs-in-place',
  setup({ onLoad }) {
    const place = "new URL('lib/platform-shims/esm.mjs', import.meta.resolve('yargs'))";
    onLoad({ filter: /yargs.lib.platform-shims.esm\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', place),
    }));
  },
};

const { metafile } = await build({
  entryPoints: ['src/cli/main.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  alias: { 'string-width': './scripts/help-width.js' },
  plugins: [othersOutside, yargsInPlace],
  metafile: true,
  logLevel: 'warning',
}).catch((error) => {
  // esbuild has printed its own errors.
  if (!error.errors) throw error;
  process.exit(1);
});

writeFileSync(NOTICES, ['The files in this folder include code from these packages.\n', ...notices()].join('\n'));
removeStaleFiles();

function notices() {
  const packageOf = (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [];
  return [...new Set(Object.keys(metafile.inputs).flatMap(packageOf))].sort().map((folder) => {
    const { name, version, license } = readManifest(folder);
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file to ship with it`);
    const texts = files.map((file) => readFileSync(`${folder}/${file}`, 'utf8'));
    return [`===== ${name} ${version} (${license}) =====\n`, ...texts].join('\n');
  });
}

/** A program that is running may yet load a chunk of the last build, so recent ones stay unless --clean is given. */
function removeStaleFiles() {
  const keptSince = process.argv.includes('--clean') ? Infinity : Date.now() - HOUR_MS;
  for (const file of readdirSync('dist').map((name) => `dist/${name}`)) {
    if (file === NOTICES || file in metafile.outputs) continue;
    if (statSync(file, { throwIfNoEntry: false })?.mtimeMs < keptSince) rmSync(file, { recursive: true, force: true });
  }
}
