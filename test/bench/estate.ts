import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { MemoryQueueManager } from '../../src/mq/memory/queue-manager.js';
import { Workspace } from '../kit/program.js';
import { StandIn } from '../stand-in/server.js';
import { MEGABYTE } from './case.js';
import { DLQ } from './flood.js';
import { LINKS } from './rig.js';

export const RULES = 'bench.rul';

export const queueManagers = (count: number, storageOf?: (index: number) => object) =>
  Array.from(
    { length: count },
    (_, index) =>
      new MemoryQueueManager({ name: `QM${index}`, deadLetterQueue: DLQ, storage: storageOf?.(index) as never }),
  );

/** Several queue managers, each behind a stand-in of its own, and a folder with a configuration file. */
export class Estate {
  readonly workspace = new Workspace();

  private constructor(readonly standIns: StandIn[]) {
    const { NODE_OPTIONS } = process.env;
    const own = { NODE_OPTIONS, DLQH_CONFIG: this.workspace.path('config.yaml') };
    Object.assign(this.workspace.env, ...standIns.map(({ env }) => env), own);
    this.workspace.file(RULES, 'ACTION(RETRY)');
  }

  static async with<T>(models: MemoryQueueManager[], link: keyof typeof LINKS, work: (estate: Estate) => Promise<T>) {
    const starting = models.map(async (model) => Object.assign(await StandIn.start(model), LINKS[link]));
    const estate = new Estate(await Promise.all(starting));
    try {
      return await work(estate);
    } finally {
      estate.workspace.remove();
      await Promise.all(estate.standIns.map((standIn) => standIn.close()));
    }
  }

  /** Writes the file. `queuesOf` gives the `queues` of each queue manager. */
  configure(queuesOf: (index: number) => object, defaults = {}): void {
    const entries = this.standIns.map(({ queueManager }, index) => [queueManager.name, { queues: queuesOf(index) }]);
    const file = { defaults, 'queue-managers': Object.fromEntries(entries) };
    this.workspace.file('config.yaml', stringify(file, { aliasDuplicateObjects: false }));
  }

  /** Starts a command that runs until it is stopped. */
  start(...args: string[]) {
    const { child, ended, printed } = this.workspace.start(args);
    let log = '';
    child.stderr.on('data', (chunk) => (log += chunk));
    return {
      child,
      printed,
      log: () => log,
      /** Fails if the command ends first, or if it takes two minutes. */
      async until(what: string, isSo: () => boolean) {
        for (const deadline = performance.now() + 120_000; !isSo(); await sleep(50)) {
          const isRunning = child.exitCode === null && child.signalCode === null;
          assert.ok(isRunning && performance.now() < deadline, `Gave up waiting for ${what}:\n${log.slice(-2000)}`);
        }
      },
      async stop() {
        child.kill('SIGTERM');
        const result = await ended;
        assert.equal(result.status, 0, log.slice(-2000));
        return result;
      },
    };
  }

  /** Starts `dlqh serve`, and resolves when it has browsed each of these queues on every queue manager. */
  async serve(queues: readonly string[], ...flags: string[]) {
    const awaited = this.standIns.map((standIn) => {
      const left = new Set(queues);
      standIn.intercept = ({ verb, queue }) => void (verb === 'browse' && left.delete(queue));
      return left;
    });
    const service = this.start('serve', ...flags);
    await service.until('every handler to start', () => awaited.every(({ size }) => size === 0));
    return service;
  }
}

/** Blank once the process or thread has gone. */
function fromProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

const ofEachThread = (pid: number, file: string) =>
  readdirSync(`/proc/${pid}/task`).map((thread) => fromProc(`${pid}/task/${thread}/${file}`));

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

/** The oldest first. */
export const childrenOf = (pid: number) => (ofEachThread(pid, 'children').join(' ').match(/\d+/g) ?? []).map(Number);

export const commandLineOf = (pid: number) => fromProc(`${pid}/cmdline`).split('\0');

export const cpuMsOf = (pid: number) => sum(ofEachThread(pid, 'schedstat').map((text) => parseInt(text) || 0)) / 1e6;

/** `Pss` divides each shared page among the processes that use it. */
export const megabytesOf = (pid: number, kind: 'Pss' | 'Rss') =>
  (1024 * Number(new RegExp(`^${kind}:\\s*(\\d+)`, 'm').exec(fromProc(`${pid}/smaps_rollup`))[1])) / MEGABYTE;
