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
import { type ConsoleEstate, type ReachedQueue, type ServedJournal, outOfReach, reasonNameOf } from './estate.js';
import { MAX_FOUND, findResult } from './find.js';
import { type BackendSettings, contextOf, siteOf } from './backend.js';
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
interface ServedManager {
  readonly member: Member;
  readonly remote: RemoteDesk;
  /** The default queue manager and a sandbox tell theirs only when asked. */
  name: string;
  wasAsked: boolean;
  /** As the last `status` that it answered had them. Undefined until it answers one. */
  queues?: readonly StatusRow[];
}

/** Queue managers and sandboxes, each in a process of its own. */
export class LiveEstate implements ConsoleEstate {
  readonly bodies: boolean;
  readonly context: ConsoleEstate['context'];
  readonly #managers: readonly ServedManager[];
  readonly #closed = new AbortController();
  readonly #asking = new Map<string | undefined, Promise<EstateStatus>>();

  constructor(private readonly setting: LiveSetting) {
    const { members, processes, queue, config } = setting;
    this.#managers = members.map((given) => {
      const isListed = queue === undefined || given.listed.some((one) => one.queue === queue);
      const member = isListed ? given : { ...given, listed: [...given.listed, { queue }] };
      // A sandbox cannot hang, but it can be too busy to say so.
      const timeoutMs = isSandbox(member) ? undefined : processes.timeoutMs;
      const remote = new RemoteDesk(processes.processFor(member), () => this.#backendSettingsOf(manager), timeoutMs);
      const manager: ServedManager = { member, remote, name: member.name, wasAsked: false };
      return manager;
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
    const managers = await this.#named(undefined);
    const isListed = managers.some(({ member }) => config?.queueManagers.has(member.name));
    return {
      source: 'sandbox' in flags ? 'sandbox' : isListed || managers.length > 1 ? 'estate' : 'queue-manager',
      bodies: this.bodies,
      queueManagers: managers.map((manager) => ({
        name: manager.name,
        isSandbox: isSandbox(manager.member),
        requireNote: this.#settingsOf(manager)['require-note'] === true,
      })),
      owners: [...(config?.owners.keys() ?? [])],
      keys: this.bodies ? [...(config?.keys.keys() ?? [])] : [],
    } satisfies Awaited<ReturnType<ConsoleEstate['session']>>;
  }

  async status(qmgr: string | undefined): Promise<StatusRecord[]> {
    const status = await this.#status(qmgr);
    return statusRecords(status).map((record) => ({
      ...(record as Omit<StatusRecord, 'topReasonName' | 'advice'>),
      topReasonName: reasonNameOf(record.topReason),
      advice: status.failures.find(({ qmgr }) => qmgr === record.qmgr)?.error.advice.map(withFlags) ?? [],
    }));
  }

  async find(value: string): ReturnType<ConsoleEstate['find']> {
    const { processes, config, bodies } = this.setting;
    const members = this.#managers.map(({ member }) => member);
    const journals = await this.journals(undefined);
    const keys = bodies ? config?.keys : undefined;
    const search = { value, members, journals, keys, isExact: !bodies, limit: MAX_FOUND };
    const findings = await findInEstate(processes, { ...search, isOnlyMembers: true, signal: this.#closed.signal });
    return findResult(findings, value, bodies);
  }

  async reach({ qmgr, queue, origin }: QueueName & { readonly origin?: unknown }): Promise<ReachedQueue> {
    const [manager] = await this.#named(qmgr);
    const listed = () => manager?.queues?.find((one) => one.queue === queue);
    const [failure] = listed() ? [] : (await this.#status(qmgr)).failures;
    if (failure) throw failure.error;
    const row = listed();
    if (!manager || !row) throw outOfReach('queue');
    const { kind, origins } = row;
    const notices = [...(this.setting.notices.get(manager.member.name) ?? [])];
    return {
      desk: manager.remote.desk,
      reach: { queue, origin: readOrigin(origin) ?? originOf(row) },
      listed: { kind, origins: [...origins], notices },
    };
  }

  async journals(qmgr: string | undefined): Promise<ServedJournal[]> {
    const managers = await this.#named(qmgr);
    // Each is asked only once, so that one that hangs does not hold up every page of the history.
    await Promise.all(managers.filter(({ wasAsked }) => !wasAsked).map(({ member }) => this.#status(member.name)));
    const users = new Map<string, { place: JournalPlace; managers: ServedManager[] }>();
    for (const manager of managers) {
      for (const place of await journalsOf(this.setting.config, [manager.member], this.setting)) {
        const key = JSON.stringify([place.journal, place.sandbox]);
        users.set(key, { place, managers: [...(users.get(key)?.managers ?? []), manager] });
      }
    }
    return [...users.values()].map(({ place, managers }) => servedJournal(place, managers));
  }

  async close(): Promise<void> {
    this.#closed.abort(refused('stopped', 'The console has ended.'));
    await Promise.all(this.#managers.map(({ remote }) => remote.close()));
  }

  /** Those with this name, or all, once their names are known. */
  async #named(qmgr: string | undefined): Promise<readonly ServedManager[]> {
    if (this.#managers.some(({ name }) => name === '')) await this.#status(undefined);
    return this.#only(qmgr);
  }

  #only(qmgr: string | undefined): readonly ServedManager[] {
    const managers = this.#managers.filter(({ name, member }) => [undefined, name, member.name].includes(qmgr));
    if (managers.length === 0) throw outOfReach('queue manager');
    return managers;
  }

  /** Requests that come together share one call. */
  #status(qmgr: string | undefined): Promise<EstateStatus> {
    const managers = this.#only(qmgr);
    const key = managers.length === 1 ? managers[0]?.member.name : undefined;
    const asking = this.#asking.get(key) ?? this.#ask(managers).finally(() => this.#asking.delete(key));
    this.#asking.set(key, asking);
    return asking;
  }

  async #ask(managers: readonly ServedManager[]): Promise<EstateStatus> {
    const { processes, config, queue } = this.setting;
    const members = managers.map(({ member }) => member);
    const status = await estateStatus(processes, { members, ownerOf: config?.ownerOf });
    // Of several queue managers, only some need have the queue that was named.
    const isAbsent = (row: StatusRow) => row.queue === queue && row.mqReason === MQ.MQRC_UNKNOWN_OBJECT_NAME;
    const rows = status.rows.filter((row) => this.#managers.length === 1 || !isAbsent(row));
    for (const manager of managers) {
      manager.wasAsked = true;
      if (status.failures.some(({ qmgr }) => qmgr === manager.member.name)) continue;
      manager.name ||= rows[0]?.qmgr ?? '';
      manager.queues = rows.filter(({ qmgr }) => qmgr === manager.name);
    }
    return { ...status, rows };
  }

  #settingsOf({ member, name }: ServedManager, queue?: string) {
    const { config } = this.setting;
    // The entry of the default queue manager holds for it, unless that is a sandbox with the same name.
    const isNamesake = isSandbox(member) || config?.queueManagers.get(name)?.settings['sandbox'] !== undefined;
    return settingsFor(config, { qmgr: isNamesake ? member.name : name, queue }, this.setting).settings;
  }

  #backendSettingsOf(manager: ServedManager): BackendSettings {
    const { config, bodies } = this.setting;
    const queues = [...(config?.queueManagers.values() ?? [])].flatMap((entry) => [...entry.queues.keys()]);
    return {
      ...{ qmgr: manager.name, bodies, site: siteOf(config) },
      settings: this.#settingsOf(manager),
      queues: new Map([...new Set(queues)].map((queue) => [queue, this.#settingsOf(manager, queue)])),
    };
  }
}

function servedJournal(place: JournalPlace, managers: readonly ServedManager[]): ServedJournal {
  // A sandbox, and a group of queue managers in a CCDT, keep their records under names that are not known here.
  const named = (queueManager: string) =>
    managers.filter(({ name }) => name === queueManager || name.startsWith('*') || place.sandbox !== undefined);
  const shows = (queueManager: string, queue: string) =>
    named(queueManager).some(({ member, queues }) => (queues ?? member.listed).some((one) => one.queue === queue));
  return {
    ...place,
    shows,
    nameOf: (queueManager) => (place.sandbox === undefined ? queueManager : (managers[0]?.name ?? '')),
    isUnknown: (queueManager, queue) =>
      !shows(queueManager, queue) && named(queueManager).some(({ queues }) => !queues),
  };
}

const isSandbox = ({ route }: Member) => route.settings.sandbox !== undefined;
