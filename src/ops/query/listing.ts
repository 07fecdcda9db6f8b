import { GroupList } from '../../inspect/group-list.js';
import { type Keys, bytesForKeys, keysOf } from '../../inspect/keys/extract.js';
import type { FoundGroup } from '../../inspect/turns.js';
import { partOf } from '../../message/group.js';
import type { BytesNeeded, ParsedMessage } from '../../message/parsed-message.js';
import type { Context } from '../context.js';
import { OpenGroups } from '../groups.js';
import { Selection, type SelectionRequest } from '../selection.js';
import { type Source, nothingMatches, readFrom } from './source.js';

/** How many messages past the limit are browsed for the rest of a group. */
const MAX_LOOK_AHEAD = 10_000;

export interface ListedMessage {
  readonly message: ParsedMessage;
  readonly keys: Keys;
  /** It grows until it is complete, or the listing ends. */
  readonly group: FoundGroup | undefined;
}

interface ListOptions {
  /** Of a selected message. */
  readonly needs?: BytesNeeded;
  /** Of every member of a group, selected or not. */
  readonly members?: { needs: BytesNeeded; look(message: ParsedMessage, group: FoundGroup): Promise<void> } | undefined;
}

/** The selected messages up to the limit, each with its group, from one browse. It refuses a selection of none. */
export class GroupedListing implements AsyncIterable<ListedMessage> {
  /** Whether it has read to the end, so that what a group lacks is really not there. */
  hasReadAll = false;
  /** Those that have a listed member. It is final when the listing ends. */
  readonly groups = new GroupList();

  constructor(
    private readonly source: Source,
    private readonly request: SelectionRequest,
    private readonly context: Context = {},
    private readonly options: ListOptions = {},
  ) {}

  async *[Symbol.asyncIterator](): AsyncIterator<ListedMessage> {
    const { source, context } = this;
    const { needs, members } = this.options;
    const [selection, groups, now] = [
      new Selection(this.request, context),
      new OpenGroups(source.queueManager),
      Date.now(),
    ];
    const keys = context.site?.keys;
    const forKeys = keys?.size ? bytesForKeys(keys) : undefined;
    const forSelected = selection.bytesNeeded(forKeys ? (one) => Math.max(forKeys(one), needs?.(one) ?? 0) : needs);
    const unfinished = new Set<FoundGroup>();
    let [listed, pastLimit] = [0, 0];
    const bytesNeeded: BytesNeeded = (message) =>
      Math.max(
        listed < selection.limit ? forSelected(message) : 0,
        members && partOf(message) ? members.needs(message) : 0,
      );
    try {
      for await (const message of readFrom(source, { origin: selection.origin, bytesNeeded })) {
        if (context.signal?.aborted) return;
        const isListed = listed < selection.limit && selection.takes(message, now);
        const group = groups.add(message, isListed);
        if (group) await members?.look(message, group);
        if (group && isListed) unfinished.add(group);
        if (group?.isComplete && unfinished.delete(group)) this.groups.add(group);
        if (isListed) yield (listed++, { message, keys: keysOf(message, keys), group });
        if (listed === selection.limit && (unfinished.size === 0 || pastLimit++ === MAX_LOOK_AHEAD)) return;
      }
    } finally {
      for (const group of unfinished) this.groups.add(group);
      selection.reportUndecided();
    }
    this.hasReadAll = true;
    if (listed === 0 && selection.isGiven && !context.signal?.aborted) throw nothingMatches(source);
  }
}
