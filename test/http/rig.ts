import { mkdirSync } from 'node:fs';
import { OPERATIONS } from '../../src/cli/child/operations.js';
import { loadConfig } from '../../src/estate/config-file.js';
import { Estate } from '../../src/estate/estate.js';
import { membersOf } from '../../src/estate/members.js';
import { ProcessError } from '../../src/estate/process.js';
import { LiveEstate } from '../../src/http/console/live-estate.js';
import { serveConsole } from '../../src/http/console/server.js';
import { MemoryQueueManager } from '../../src/mq/memory/queue-manager.js';
import { describeFailure } from '../../src/report/text/failure.js';
import { clientOf } from '../kit/console.js';
import { bodyOf } from '../kit/messages.js';
import { Workspace } from '../kit/program.js';

export const DLQ = 'MY.DLQ';
export const HERE = { qmgr: 'QMA', queue: DLQ };
export const AT = `qmgr=QMA&queue=${DLQ}`;
export const ALL = { ...HERE, selection: { all: true } };

/** Runs a queue manager's operations here, with the copying that a process would do. */
class InProcess extends Estate {
  constructor(private readonly connect) {
    super({ program: '', env: {}, notify() {} });
  }

  processFor() {
    const call = async (name, request, { signal = new AbortController().signal, onEvent = undefined } = {}) => {
      const context = { qmgr: '', connector: () => ({ connect: this.connect }), signal, notify() {} };
      try {
        const lent = { ...context, emit: onEvent, drained: async () => {} };
        return structuredClone(await OPERATIONS[name](structuredClone(request), lent));
      } catch (error) {
        throw describeFailure(error) ? new ProcessError(describeFailure(error)) : error;
      }
    };
    return { call, close: async () => {} } as never;
  }
}

/** A console on QMA, with MY.DLQ, APP.IN and PARKED, served from this process. */
class ConsoleRig {
  readonly workspace = new Workspace();
  readonly qm = new MemoryQueueManager({ name: 'QMA', deadLetterQueue: DLQ });
  readonly bugs = [];
  connects = 0;
  /** A connect waits for this. */
  beforeConnect = async () => {};
  close = async () => {};

  constructor() {
    for (const name of [DLQ, 'APP.IN', 'PARKED']) if (!this.qm.has(name)) this.qm.define(name);
  }

  add = (...messages) => (this.qm.addAll(DLQ, messages.flat()), messages.flat());

  bodies = (queue = DLQ) => this.qm.messages(queue).map(bodyOf);

  async open({
    allowChanges = true,
    bodies = true,
    queue = undefined,
    entry = {},
    table = undefined,
    site = {},
    qmgr = 'QMA',
  } = {}) {
    const { workspace } = this;
    const queues = table && { queues: { [DLQ]: { rules: workspace.file('site.rul', table) } } };
    const settings = { 'queue-managers': { QMA: { journal: 'journal.db', ...queues, ...entry } }, ...site };
    const config = await loadConfig(workspace.path(workspace.file('config.yaml', JSON.stringify(settings))), {});
    const overrides = { flags: {}, env: { DLQH_JOURNAL: workspace.path('journal.db') } };
    const members = await membersOf(config, [qmgr], { ...overrides, askPassword: async () => '' });
    const processes = new InProcess(async () => (this.connects++, await this.beforeConnect(), this.qm.connect()));
    const estate = new LiveEstate({ config, members, processes, queue, bodies, notices: new Map(), ...overrides });
    mkdirSync(workspace.path('page'), { recursive: true });
    workspace.file('page/index.html', '<!doctype html><title>dlqh</title>');
    const server = await serveConsole(0, {
      ...{ estate, allowChanges, version: '1.2.3', assets: workspace.path('page') },
      commandLine: (verb, operands, flags) => JSON.stringify([verb, ...operands, flags]),
      onBug: (error) => this.bugs.push(error),
    });
    this.close = () => (server.close(), estate.close());
    return clientOf(server.address);
  }
}

export function useConsole() {
  let rig: ConsoleRig;
  beforeEach(() => void (rig = new ConsoleRig()));
  afterEach(async () => {
    await rig.close();
    rig.workspace.remove();
    expect(rig.bugs).toEqual([]);
  });
  return () => rig;
}
