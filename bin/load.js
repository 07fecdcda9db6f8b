import { createRequire } from 'node:module';

const BUNDLE = new URL('../dist/dlqh.js', import.meta.url);
const require = createRequire(BUNDLE);

// An import of node:fs would load its streams and promises too.
const { readFileSync } = require('node:fs');
const { fileURLToPath } = require('node:url');
const { Script } = require('node:vm');

/** Compiled code saves a quarter of a start. It fits only the Node that built it, and any other does without. */
export const COMPILED = `${fileURLToPath(BUNDLE)}.${process.version}-${process.platform}-${process.arch}.cache`;

export function load() {
  const script = new Script(readFileSync(BUNDLE, 'utf8'), { filename: 'dist/dlqh.js', cachedData: compiledCode() });
  const module = {};
  script.runInThisContext()(module, require, BUNDLE.href);
  return { main: module.exports.main, script };
}

function compiledCode() {
  try {
    return readFileSync(COMPILED);
  } catch {
    return undefined;
  }
}
