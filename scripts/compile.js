// Runs dlqh with the arguments given, and saves the code that V8 has compiled for that.
import { renameSync, writeFileSync } from 'node:fs';
import { COMPILED, load } from '../bin/load.js';

const { main, script } = load();
await main();
writeFileSync(`${COMPILED}.partial`, script.createCachedData());
renameSync(`${COMPILED}.partial`, COMPILED);
