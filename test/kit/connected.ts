import { useStandIn } from '../stand-in/index.js';
import { DLQ } from './engine.js';
import { outcomesIn, query } from './journal.js';
import { bodyOf } from './messages.js';
import { useWorkspace } from './program.js';

/** The built program, the stand-in as QMA with MY.DLQ, APP.IN and PARKED, and DLQH_JOURNAL. Call it in a `describeWithStandIn`. */
export function useConnectedProgram(set: (site: Site) => void) {
  const [workspace, standIn] = [useWorkspace(), useStandIn()];
  beforeEach(() => set(siteOf(workspace(), standIn())));
}

export type Site = ReturnType<typeof siteOf>;

function siteOf(workspace, mq) {
  const qm = mq.queueManager;
  const journal = workspace.path('journal.db');
  ['APP.IN', 'PARKED'].forEach((name) => qm.define(name));
  Object.assign(workspace.env, mq.env, { DLQH_JOURNAL: journal });
  let tables = 0;
  const runArgs = (rules, ...words) => ['run', 'QMA', '-f', workspace.file(`${++tables}.rules`, rules), ...words];
  return {
    workspace,
    mq,
    qm,
    journal,
    runArgs,
    once: (rules, words = [], status = 0) => workspace.dlqh(runArgs(rules, '--once', ...words), { status }),
    add: (...messages) => (qm.addAll(DLQ, messages.flat()), messages.flat()),
    bodies: (queue) => qm.messages(queue).map(bodyOf),
    outcomes: () => outcomesIn(journal),
    rows: (sql) => query(journal, sql),
  };
}
