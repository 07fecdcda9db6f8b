import { type Grouping, type Job, type MessageRef, type Step, groupKeyOf, jobsOf } from '../../engine/index.js';
import { partOf } from '../../message/group.js';
import type { ParsedMessage } from '../../message/parsed-message.js';
import { BrowsedGroup } from '../groups.js';
import type { StepList } from './steps.js';

/** For a dump, which need not say what a blank DestQMgr meant: groups that differ only in that name are taken as one. */
export const anyQueueManagerKeyOf = (ref: Partial<MessageRef>) => groupKeyOf({ ...ref, destQMgr: '' });

/**
 * The groups that a command's selection touches. Everything with one GroupId and one destination is one group, and
 * either all of it is acted on or none.
 */
export class SelectedGroups {
  readonly #selected = new Map<string, BrowsedGroup>();
  /** Of the members that are not selected, only their number is kept. */
  readonly #others = new Map<string, number>();

  /** `queueManager` is the local one, which a dump lacks. */
  constructor(private readonly queueManager?: string) {}

  #keyOf(ref: Partial<MessageRef>): string | undefined {
    return this.queueManager === undefined ? anyQueueManagerKeyOf(ref) : groupKeyOf(ref, this.queueManager);
  }

  add(message: ParsedMessage, isSelected: boolean): void {
    const part = partOf(message);
    const key = part && this.#keyOf({ ...part, ...message.header });
    if (!part || !key) return;
    if (!isSelected) return void this.#others.set(key, (this.#others.get(key) ?? 0) + 1);
    const group = this.#selected.get(key) ?? new BrowsedGroup(part, message.header?.destQ);
    this.#selected.set(key, group);
    group.add(part, true);
  }

  /** Those of which every member is selected. */
  get whole(): BrowsedGroup[] {
    return [...this.#selected].flatMap(([key, group]) => (this.#others.has(key) ? [] : group));
  }

  /** The selected members of this message's group. */
  of(ref: MessageRef): BrowsedGroup | undefined {
    return this.#selected.get(this.#keyOf(ref) ?? '');
  }

  /** How many members of its group are not selected. */
  othersOf(ref: MessageRef): number {
    return this.#others.get(this.#keyOf(ref) ?? '') ?? 0;
  }

  /** Whether a group for another destination has its GroupId, as when a flow sent one group to several queues. */
  sharesId(ref: MessageRef): boolean {
    const [own, { groupId = '' }] = [this.#keyOf(ref), ref];
    for (const map of [this.#selected, this.#others]) {
      for (const key of map.keys()) if (key !== own && key.startsWith(groupId)) return true;
    }
    return false;
  }

  /** The same list, without the steps of any group that is selected in part or has a member that stays or is withheld. */
  keepWhole(list: StepList, withheld: readonly MessageRef[] = []): StepList {
    if (this.#selected.size === 0) return list;
    const held = new Set([...list.staying.map(({ ref }) => ref), ...withheld].flatMap((ref) => this.#keyOf(ref) ?? []));
    const staying = [...list.staying];
    const steps = list.steps.filter(({ ref }) => {
      const cause = this.othersOf(ref) > 0 ? 'part-selected' : held.has(this.#keyOf(ref) ?? '') && 'mixed-group';
      if (cause) staying.push({ ref, cause });
      return !cause;
    });
    return { steps, staying };
  }
}

/** How many steps a limit allows if every one is made, and the group before which it stops. */
export function withinLimit(steps: readonly Step[], limit: number, grouping: Grouping) {
  if (steps.length <= limit) return { allowed: steps.length, cut: undefined };
  let allowed = 0;
  let cut: Job | undefined;
  for (const job of jobsOf(steps, grouping)) {
    if (allowed + job.length > limit) {
      if (allowed < limit) cut = job;
      break;
    }
    allowed += job.length;
  }
  return { allowed, cut };
}
