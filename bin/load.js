// An import of node:fs would load its streams and promises too.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const { Script } = process.getBuiltinModule('node:vm');

const BUNDLE = new URL('../dist/dlqh.js', import.meta.url);

/** Compiled code saves a quarter of a start. It fits only the Node that built it, and any other does without. */
export const COMPILED = `${fileURLToPath(BUNDLE)}.${process.version}-${process.platform}-${process.arch}.cache`;

export function load() {
  const cachedData = existsSync(COMPILED) ? readFileSync(COMPILED) : undefined;
  const script = new Script(readFileSync(BUNDLE, 'utf8'), { filename: 'dist/dlqh.js', cachedData });
  const module = {};
  script.runInThisContext()(module, createRequire(BUNDLE), BUNDLE.href);
  return { main: module.exports.main, script };
}
