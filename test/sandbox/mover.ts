// A program for a test to kill: it moves messages from DLQ to APP, says so after each commit, and never closes.
import { writeSync } from 'node:fs';
import { openSandbox } from '../../src/sandbox/sandbox.js';
import { application } from '../mq/memory/rig.js';

const { queueManager } = openSandbox(process.argv[2], 'write');
const app = await application(queueManager);
const output = await app.open('APP');
for (let moved = 1; queueManager.depth('DLQ') > 1; moved++) {
  await output.put(await app.getFirst());
  await app.connection.commit();
  writeSync(1, `${moved}\n`);
}
await output.put(await app.getFirst());
process.stdin.resume();
