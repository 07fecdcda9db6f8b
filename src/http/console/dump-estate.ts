import { dumpSource } from '../../ops/browse/source.js';
import type { HeldDump } from '../../ops/dump-file.js';
import type { StatusRecord } from '../api-types.js';
import { Desk } from './desk.js';
import { type ConsoleEstate, outOfReach, reasonNameOf } from './estate.js';
import { findInDump } from './find.js';
import { type BackendSettings, backendOf } from './backend.js';
import { readOrigin } from './selections.js';

/** A dump, as one queue. It has the names that its first message gives. */
export async function dumpEstate(
  dump: HeldDump,
  settings: Omit<BackendSettings, 'qmgr' | 'queues'>,
): Promise<ConsoleEstate> {
  let [queueManager, queue] = ['', 'DUMP'];
  for await (const { origin } of dump.messages()) {
    [queueManager, queue] = [origin.queueManager ?? '', origin.queue || queue];
    break;
  }
  const [qmgr, source] = [queueManager || 'DUMP', dumpSource(dump, { queueManager, queue })];
  const backend = backendOf({ ...settings, qmgr, queues: new Map() }, (_queue, _access, work) => work(source));
  const desk = new Desk(backend);
  const requireOwn = (name = qmgr) => {
    if (name !== qmgr) throw outOfReach('queue manager');
  };
  return {
    ...{ bodies: backend.bodies, context: backend.context },
    session: async () => ({
      ...{
        source: 'dump',
        bodies: backend.bodies,
        queueManagers: [{ name: qmgr, isSandbox: false, requireNote: false }],
      },
      ...{ owners: [...settings.site.owners.keys()], keys: backend.bodies ? [...settings.site.keys.keys()] : [] },
    }),
    async status(name): Promise<StatusRecord[]> {
      requireOwn(name);
      const look = () => desk.view({ queue, origin: undefined }, { selection: {} }, false);
      let view = await look();
      while (view.state === 'browsing') view = await look();
      const { browsed: depth, causes, problem } = view;
      const { reason: topReason = null, destQ: topDestQ = null, owner = null } = causes[0] ?? {};
      const [oldest = null] = causes.flatMap((cause) => cause.oldest ?? []).sort();
      return [
        {
          ...{ type: 'status', qmgr, queue, kind: 'other', origins: [], depth, maxDepth: null, oldest, owner },
          ...{ topReason, topReasonName: reasonNameOf(topReason), topDestQ, sampled: false },
          ...{ error: problem?.error ?? null, mqReason: null, advice: problem?.advice ?? [] },
        },
      ];
    },
    find: (value) => findInDump(source, backend, value),
    async reach(name) {
      requireOwn(name.qmgr);
      if (name.queue !== queue) throw outOfReach('queue');
      return {
        desk,
        reach: { queue, origin: readOrigin(name.origin) },
        listed: { kind: 'other', origins: [], notices: [] },
      };
    },
    journals: async (name) => (requireOwn(name), []),
    close: () => desk.close().then(() => dump.close()),
  };
}
