import { type Overrides, settingsFor } from '../../estate/config-settings.js';
import type { Config } from '../../estate/config.js';
import type { Estate as Processes } from '../../estate/estate.js';
import { findInEstate, journalsOf } from '../../estate/find.js';
import type { Member } from '../../estate/members.js';
import { type EstateStatus, type StatusRow, estateStatus } from '../../estate/status.js';
import { MQ } from '../../message/symbols.js';
import { refused } from '../../ops/errors.js';
import type { JournalPlace } from '../../ops/query/histories.js';
import { originOf } from '../../ops/query/status.js';
import { statusRecords } from '../../report/estate/status.js';
import { withFlags } from '../../report/text/flags.js';
import type { QueueName, StatusRecord } from '../api-types.js';
import { type Estate, type Reached, type ServedJournal, outOfReach, reasonNameOf } from './estate.js';
import { MAX_FOUND, findResult } from './find.js';
import { type DeskOrders, contextOf, siteOf } from './post.js';
import { RemoteDesk } from './remote-desk.js';
import { readOrigin } from './selections.js';

export interface LiveSetting extends Overrides {
  readonly config: Config | undefined;
  readonly members: readonly Member[];
  readonly processes: Processes;
  /** One more queue to reach. */
  readonly queue: string | undefined;
  readonly bodies: boolean;
  /** What each queue manager's processes have had to say, such as that backout queues cannot be discovered. */
  readonly notices: ReadonlyMap<string, ReadonlySet<string>>;
}

/** One queue manager of the console. */
interface Station {
  readonly member: Member;
  readonly remote: RemoteDesk;
  /** The default queue manager and a sandbox tell theirs only when asked. */
  name: string;
  wasAsked: boolean;
  /** As the last `status` that it answered had them. Undefined until it answers one. */
  queues?: readonly StatusRow[];
}

/** Queue managers and sandboxes, each in a process of its own. */
export class LiveEstate implements Estate {
  readonly bodies: boolean;
  readonly context: Estate['context'];
  readonly #stations: readonly Station[];
  readonly #closed = new AbortController();
  readonly #asking = new Map<string | undefined, Promise<EstateStatus>>();

  constructor(private readonly setting: LiveSetting) {
    const { members, processes, queue, config } = setting;
    this.#stations = members.map((given) => {
      const isListed = queue === undefined || given.listed.some((one) => one.queue === queue);
      const member = isListed ? given : { ...given, listed: [...given.listed, { queue }] };
      // A sandbox cannot hang, but it can be too busy to say so.
      const timeoutMs = isSandbox(member) ? undefined : processes.timeoutMs;
      const remote = new RemoteDesk(processes.processFor(member), () => this.#ordersFor(station), timeoutMs);
      const station: Station = { member, remote, name: member.name, wasAsked: false };
      return station;
    });
    [this.bodies, this.context] = [setting.bodies, contextOf(siteOf(config))];
  }

  /** Throws if a queue manager cannot be asked. */
  async requireAll(): Promise<void> {
    const [failure] = (await this.#status(undefined)).failures;
    if (failure) throw failure.error;
  }

  async session() {
    const { config, flags } = this.setting;
    const stations = await this.#named(undefined);
    const isListed = stations.some(({ member }) => config?.queueManagers.has(member.name));
    return {
      source: 'sandbox' in flags ? 'sandbox' : isListed || stations.length > 1 ? 'estate' : 'queue-manager',
      bodies: this.bodies,
      queueManagers: stations.map((station) => ({
        name: station.name,
        isSandbox: isSandbox(station.member),
        requireNote: this.#settingsOf(station)['require-note'] === true,
      })),
      owners: [...(config?.owners.keys() ?? [])],
      keys: this.bodies ? [...(config?.keys.keys() ?? [])] : [],
    } satisfies Awaited<ReturnType<Estate['session']>>;
  }

  async status(qmgr: string | undefined): Promise<StatusRecord[]> {
    const status = await this.#status(qmgr);
    return statusRecords(status).map(({ sampled, ...record }) => ({
      ...(record as Omit<StatusRecord, 'topReasonName' | 'isSample' | 'advice'>),
      ...{ sampled, isSample: sampled, topReasonName: reasonNameOf(record.topReason) },
      advice: status.failures.find(({ qmgr }) => qmgr === record.qmgr)?.error.advice.map(withFlags) ?? [],
    }));
  }

  async find(value: string): ReturnType<Estate['find']> {
    const { processes, config, bodies } = this.setting;
    const members = this.#stations.map(({ member }) => member);
    const journals = await this.journals(undefined);
    const keys = bodies ? config?.keys : undefined;
    const search = { value, members, journals, keys, isExact: !bodies, limit: MAX_FOUND };
    const findings = await findInEstate(processes, { ...search, isOnlyMembers: true, signal: this.#closed.signal });
    return findResult(findings, value, bodies);
  }

  async reach({ qmgr, queue, origin }: QueueName & { readonly origin?: unknown }): Promise<Reached> {
    const [station] = await this.#named(qmgr);
    const listed = () => station?.queues?.find((one) => one.queue === queue);
    const [failure] = listed() ? [] : (await this.#status(qmgr)).failures;
    if (failure) throw failure.error;
    const row = listed();
    if (!station || !row) throw outOfReach('queue');
    const { kind, origins } = row;
    const notices = [...(this.setting.notices.get(station.member.name) ?? [])];
    return {
      desk: station.remote.desk,
      reach: { queue, origin: readOrigin(origin) ?? originOf(row) },
      listed: { kind, origins: [...origins], notices },
    };
  }

  async journals(qmgr: string | undefined): Promise<ServedJournal[]> {
    const stations = await this.#named(qmgr);
    // Each is asked only once, so that one that hangs does not hold up every page of the history.
    await Promise.all(stations.filter(({ wasAsked }) => !wasAsked).map(({ member }) => this.#status(member.name)));
    const users = new Map<string, { place: JournalPlace; stations: Station[] }>();
    for (const station of stations) {
      for (const place of await journalsOf(this.setting.config, [station.member], this.setting)) {
        const key = JSON.stringify([place.journal, place.sandbox]);
        users.set(key, { place, stations: [...(users.get(key)?.stations ?? []), station] });
      }
    }
    return [...users.values()].map(({ place, stations }) => servedJournal(place, stations));
  }

  async close(): Promise<void> {
    this.#closed.abort(refused('stopped', 'The console has ended.'));
    await Promise.all(this.#stations.map(({ remote }) => remote.close()));
  }

  /** The stations with this name, or all, once their names are known. */
  async #named(qmgr: string | undefined): Promise<readonly Station[]> {
    if (this.#stations.some(({ name }) => name === '')) await this.#status(undefined);
    return this.#only(qmgr);
  }

  #only(qmgr: string | undefined): readonly Station[] {
    const stations = this.#stations.filter(({ name, member }) => [undefined, name, member.name].includes(qmgr));
    if (stations.length === 0) throw outOfReach('queue manager');
    return stations;
  }

  /** Requests that come together share one asking. */
  #status(qmgr: string | undefined): Promise<EstateStatus> {
    const stations = this.#only(qmgr);
    const key = stations.length === 1 ? stations[0]?.member.name : undefined;
    const asking = this.#asking.get(key) ?? this.#ask(stations).finally(() => this.#asking.delete(key));
    this.#asking.set(key, asking);
    return asking;
  }

  async #ask(stations: readonly Station[]): Promise<EstateStatus> {
    const { processes, config, queue } = this.setting;
    const members = stations.map(({ member }) => member);
    const status = await estateStatus(processes, { members, ownerOf: config?.ownerOf });
    // Of several queue managers, only some need have the queue that was named.
    const isAbsent = (row: StatusRow) => row.queue === queue && row.mqReason === MQ.MQRC_UNKNOWN_OBJECT_NAME;
    const rows = status.rows.filter((row) => this.#stations.length === 1 || !isAbsent(row));
    for (const station of stations) {
      station.wasAsked = true;
      if (status.failures.some(({ qmgr }) => qmgr === station.member.name)) continue;
      station.name ||= rows[0]?.qmgr ?? '';
      station.queues = rows.filter(({ qmgr }) => qmgr === station.name);
    }
    return { ...status, rows };
  }

  #settingsOf({ member, name }: Station, queue?: string) {
    const { config } = this.setting;
    // The entry of the default queue manager holds for it, unless that is a sandbox with the same name.
    const isNamesake = isSandbox(member) || config?.queueManagers.get(name)?.settings['sandbox'] !== undefined;
    return settingsFor(config, { qmgr: isNamesake ? member.name : name, queue }, this.setting).settings;
  }

  #ordersFor(station: Station): DeskOrders {
    const { config, bodies } = this.setting;
    const queues = [...(config?.queueManagers.values() ?? [])].flatMap((entry) => [...entry.queues.keys()]);
    return {
      ...{ qmgr: station.name, bodies, site: siteOf(config) },
      settings: this.#settingsOf(station),
      queues: new Map([...new Set(queues)].map((queue) => [queue, this.#settingsOf(station, queue)])),
    };
  }
}

function servedJournal(place: JournalPlace, stations: readonly Station[]): ServedJournal {
  // A sandbox, and a group of queue managers in a CCDT, keep their records under names that are not known here.
  const named = (queueManager: string) =>
    stations.filter(({ name }) => name === queueManager || name.startsWith('*') || place.sandbox !== undefined);
  const shows = (queueManager: string, queue: string) =>
    named(queueManager).some(({ member, queues }) => (queues ?? member.listed).some((one) => one.queue === queue));
  return {
    ...place,
    shows,
    nameOf: (queueManager) => (place.sandbox === undefined ? queueManager : (stations[0]?.name ?? '')),
    isUnknown: (queueManager, queue) =>
      !shows(queueManager, queue) && named(queueManager).some(({ queues }) => !queues),
  };
}

const isSandbox = ({ route }: Member) => route.settings.sandbox !== undefined;
