import { MAX_MESSAGE_BYTES } from '../message/message.js';
import type { ParsedMessage } from '../message/parsed-message.js';
import { COA, COD, ReportCount, confirmationsOf } from '../message/reports.js';
import { isSecurityRefusal } from '../message/security.js';
import type { Table } from '../rules/compile/table.js';
import { type Forecast, type ForecastContext, type WhyLeft, forecast, resting, together } from './forecast.js';
import { GroupList } from './group-list.js';
import { type ForecastTurn, type FoundGroup, type GroupOf, turnsOf } from './turns.js';

type RouteOutcome = Pick<Forecast, 'rules' | 'futile' | 'sealed' | 'ifPutsSucceed' | 'ifPutsFail' | 'waitsUntil'>;

/** Messages that meet the same rules, with the same result. A put's target is that of the first message. */
export interface RouteCount extends RouteOutcome {
  count: number;
  /** Of `count`, those that no put can move, by the cause for which they stay. */
  readonly left: Partial<Record<WhyLeft, number>>;
  /** Of `count`, those that security refused, and that a rule puts without their header under dlqh's authority. */
  securityRefused: number;
  /** The groups among them. */
  readonly groups: GroupList;
  readonly reports: ReportCount;
}

export interface DryRun {
  /** The largest count first. */
  readonly routes: readonly RouteCount[];
  /** The group before which it stopped, because the limit would cut it. */
  readonly cut: FoundGroup | undefined;
}

/** What stands in the way of discards. */
export interface JournalLimits {
  /** How much the journal can take now. */
  readonly room: number;
  spaceFor(message: ParsedMessage): number;
  wasRestored(message: ParsedMessage): boolean;
}

/** The most discards in a period, and how many of them are left now. */
export interface DiscardAllowance {
  readonly most: number;
  readonly left: number;
}

interface RouteSetting extends ForecastContext {
  readonly limit: number;
  /** Without it, each part of a group stands by itself. */
  readonly groupOf?: GroupOf | undefined;
  readonly journal?: JournalLimits;
  readonly discards?: DiscardAllowance | undefined;
}

/** Of a message, or of a group. The numbers are sums over its members. */
interface Prospect {
  readonly fates: Forecast;
  readonly wasRestored: boolean;
  readonly bytes: number;
  readonly space: number;
  readonly securityRefused: number;
  readonly coa: number;
  readonly cod: number;
}

const join = (a: Prospect, b: Prospect): Prospect => ({
  fates: together(a.fates, b.fates),
  wasRestored: a.wasRestored || b.wasRestored,
  bytes: a.bytes + b.bytes,
  space: a.space + b.space,
  securityRefused: a.securityRefused + b.securityRefused,
  coa: a.coa + b.coa,
  cod: a.cod + b.cod,
});

async function prospectOf(message: ParsedMessage, table: Table, setting: RouteSetting): Promise<Prospect> {
  const [fates, confirmations] = [await forecast(table, message, setting), confirmationsOf(message)];
  const journal = fates.ifPutsFail.kind === 'discarded' ? setting.journal : undefined;
  return {
    fates,
    wasRestored: journal?.wasRestored(message) ?? false,
    bytes: message.length,
    space: journal?.spaceFor(message) ?? 0,
    securityRefused: Number(isSecurityRefusal(message.header?.reason)),
    coa: confirmations & COA ? 1 : 0,
    cod: confirmations & COD ? 1 : 0,
  };
}

/** Uses up the journal's room and the limit on discards, as a pass would. */
class Discards {
  #room: number;
  #left: number;

  constructor(private readonly setting: RouteSetting) {
    this.#room = Math.max(0, setting.journal?.room ?? Infinity);
    this.#left = setting.discards?.left ?? Infinity;
  }

  /** Why a run would not discard these messages. `isSure` is false if it would try only after failed puts, or once a window opens. */
  whyKept({ wasRestored, space, bytes }: Prospect, size: number, isSure: boolean): WhyLeft | undefined {
    if (wasRestored) return 'restored';
    if (size > this.#left) {
      // What is left is saved for a group that a later period has room for.
      if (isSure && size <= (this.setting.discards?.most ?? 0)) this.#left = 0;
      return 'discard-limit';
    }
    if (space > this.#room) return 'no-room';
    if (size > 1 && bytes > MAX_MESSAGE_BYTES) return 'group-too-large';
    if (isSure) [this.#room, this.#left] = [this.#room - space, this.#left - size];
    return undefined;
  }
}

/** Counts messages by route. It stops once `limit` of them would be moved or discarded. */
export async function countRoutes(
  messages: AsyncIterable<ParsedMessage>,
  table: Table,
  setting: RouteSetting,
): Promise<DryRun> {
  const routes = new Map<string, RouteCount>();
  const look = (message: ParsedMessage) => prospectOf(message, table, setting);
  const discards = new Discards(setting);
  let allowance = setting.limit;
  let cut: FoundGroup | undefined;
  const settle = ({ value, group }: ForecastTurn<Prospect>) => {
    const { size = 1, selected = 1 } = group ?? {};
    const fates = selected < size ? resting(value.fates.rules, 'part-selected') : value.fates;
    const isSure = fates.puts.length === 0 && fates.waitsUntil === undefined;
    const cause = fates.ifPutsFail.kind === 'discarded' && discards.whyKept(value, size, isSure);
    const ifPutsFail = cause ? ({ kind: 'rests', cause } as const) : fates.ifPutsFail;
    return { value, group, size, selected, fates, ifPutsFail };
  };
  for await (const turn of turnsOf(messages, setting.groupOf, { look, join, settle })) {
    const { value, group, size, selected, fates, ifPutsFail } = turn;
    const ifPutsSucceed = fates.puts[0] ?? ifPutsFail;
    const { waitsUntil } = fates;
    // A run goes on past the messages that wait for a window, so they use none of its limit.
    const used = waitsUntil === undefined ? size : 0;
    if (ifPutsSucceed.kind !== 'rests' && used > allowance) {
      cut = group;
      break;
    }
    const entry = entryFor(routes, {
      rules: fates.rules,
      futile: fates.futile,
      sealed: fates.sealed,
      ifPutsSucceed,
      ifPutsFail,
      waitsUntil,
    });
    entry.count += selected;
    if (group) entry.groups.add(group);
    if (ifPutsSucceed.kind === 'rests') {
      entry.left[ifPutsSucceed.cause] = (entry.left[ifPutsSucceed.cause] ?? 0) + selected;
      continue;
    }
    if (fates.puts.some(({ action }) => !action.keepHeader && !action.asSender))
      entry.securityRefused += value.securityRefused;
    entry.reports.cod += value.cod;
    if (ifPutsSucceed.kind === 'put') entry.reports.coa += value.coa;
    if ((allowance -= used) === 0) break;
  }
  return { routes: [...routes.values()].sort((a, b) => b.count - a.count), cut };
}

function entryFor(routes: Map<string, RouteCount>, route: RouteOutcome): RouteCount {
  const { rules, futile, sealed, ifPutsSucceed, ifPutsFail } = route;
  const lines = [rules, futile, sealed].map((some) => some.map(({ line }) => line).join());
  const key = [...lines, ifPutsSucceed.kind, ifPutsFail.kind].join(' ');
  const entry = routes.get(key) ?? {
    ...route,
    ...{ count: 0, left: {}, securityRefused: 0, groups: new GroupList(), reports: new ReportCount() },
  };
  routes.set(key, entry);
  return entry;
}
