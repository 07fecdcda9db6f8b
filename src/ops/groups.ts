import { groupKeyOf } from '../engine/index.js';
import type { FoundGroup } from '../inspect/turns.js';
import { GroupParts, type Part, partOf } from '../message/group.js';
import type { ParsedMessage } from '../message/parsed-message.js';

/** A message's place in its group, and the key by which a run tells that group from others. */
export function membershipOf(
  message: ParsedMessage,
  queueManager: string,
): { readonly part: Part; readonly key: string } | undefined {
  const part = partOf(message);
  const key = part && groupKeyOf({ ...part, ...message.header }, queueManager);
  return part && key ? { part, key } : undefined;
}

export class BrowsedGroup implements FoundGroup {
  readonly groupId: string;
  readonly remote: Part['remote'];
  size = 0;
  selected = 0;
  /** A queue can hold very many groups, so one that is complete lets go of its parts. */
  #parts: GroupParts | undefined = new GroupParts();

  constructor(
    { groupId, remote }: Part,
    readonly destQ: string | undefined,
  ) {
    [this.groupId, this.remote] = [groupId, remote];
  }

  add(part: Part, isSelected: boolean): void {
    this.size++;
    if (isSelected) this.selected++;
    this.#parts?.add(part);
    if (this.#parts?.isComplete) this.#parts = undefined;
  }

  get isComplete(): boolean {
    return this.#parts === undefined;
  }

  missing(): ReturnType<GroupParts['missing']> {
    return this.#parts?.missing() ?? { absent: [], partial: [], lacksEnd: false };
  }
}

/** Follows groups through one browse. As in a run, a group is over once it is complete. */
export class OpenGroups {
  readonly #open = new Map<string, BrowsedGroup>();

  constructor(private readonly queueManager: string) {}

  /** Call it once for each message. It gives the message's group, which grows as the browse goes on. */
  add(message: ParsedMessage, isSelected: boolean): BrowsedGroup | undefined {
    const member = membershipOf(message, this.queueManager);
    if (!member) return undefined;
    const group = this.#open.get(member.key) ?? new BrowsedGroup(member.part, message.header?.destQ);
    group.add(member.part, isSelected);
    if (group.isComplete) this.#open.delete(member.key);
    else this.#open.set(member.key, group);
    return group;
  }
}
