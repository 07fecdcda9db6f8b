import { type Grouping, type Identity, type MessageRef, type Step, identify, jobsOf } from '../../engine/index.js';
import { spaceFor } from '../../journal/copies.js';
import type { BytesNeeded } from '../../message/parsed-message.js';
import { confirmationsOf } from '../../message/reports.js';
import { type BrowsedMessage, browseAll } from '../../mq/cursor.js';
import { Origins, type OtherOrigin, bytesForOrigin, reliesOnOrigin } from '../../mq/origins.js';
import type { OpenQueue } from '../connect/open-queue.js';
import type { Context } from '../context.js';
import { refused } from '../errors.js';
import type { Recording } from '../recording.js';
import type { Selection } from '../selection.js';
import { type SenderCount, Senders } from './senders.js';
import type { StepList } from './steps.js';
import { SelectedGroups } from './whole-groups.js';

/** The messages that are left because they are from one other queue. */
export interface Strays extends OtherOrigin {
  /** The message, if it is the only one. */
  readonly only?: MessageRef | undefined;
}

/** What a search has learnt of a backout queue. */
export interface OriginDetails {
  /** Who put the selected messages whose header is only assumed. */
  readonly senders: readonly SenderCount[];
  readonly strays: readonly Strays[];
}

/** What a preview tells beside the steps. */
export interface PlanDetails extends OriginDetails {
  /** It is empty if groups are split. */
  readonly groups: SelectedGroups;
  /** The reports that messages with no MQDLH ask for. */
  readonly confirmations: ReadonlyMap<Identity, number>;
}

export type SearchResult = StepList & PlanDetails & Grouping;

/**
 * Browses the queue, and makes steps of the selected messages. Whatever the steps are, a message that came from another
 * queue is neither given to the assumed origin nor discarded, and no step is made for a part of a group.
 */
export async function search(
  { connection, queueManager, queue }: OpenQueue,
  selection: Selection,
  { signal }: Context,
  stepsFor: (messages: AsyncIterable<BrowsedMessage>) => Promise<StepList>,
  needs?: BytesNeeded,
): Promise<SearchResult> {
  const { origin, splitsGroups } = selection;
  const [senders, origins] = [new Senders(), new Origins(connection, queue)];
  const others = new Map<Identity, OtherOrigin>();
  const [groups, confirmations] = [new SelectedGroups(queueManager), new Map<Identity, number>()];
  const onOther = splitsGroups ? undefined : (message: BrowsedMessage) => groups.add(message, false);
  const bytesNeeded = selection.bytesNeeded((message) => Math.max(needs?.(message) ?? 0, bytesForOrigin(message)));
  const selected = selection.among(browseAll(connection, queue, { origin, bytesNeeded }), onOther);
  async function* noted() {
    for await (const message of selected) {
      if (!splitsGroups) groups.add(message, true);
      const asked = confirmationsOf(message);
      if (asked) confirmations.set(identify(message, message.token), asked);
      if (message.isHeaderAssumed) senders.count(message);
      const other = message.isHeaderAssumed && (await origins.otherOf(message));
      if (other) others.set(identify(message, message.token), other);
      yield message;
    }
  }
  const found = await stepsFor(noted());
  if (signal?.aborted) throw refused('stopped', 'Stopped. Nothing was changed.');
  selection.checkIds();
  const details = { groups, confirmations, queueManager, splitsGroups, senders: senders.all };
  if (origin === undefined) return { ...groups.keepWhole(found), ...details, strays: [] };

  const [staying, strays] = [[...found.staying], new Map<string, Strays>()];
  const steps = found.steps.filter(({ ref, delivery }) => {
    const other = reliesOnOrigin(delivery?.target, { queue: origin, queueManager })
      ? others.get(ref.identity)
      : undefined;
    if (!other) return true;
    staying.push({ ref, cause: 'other-origin' });
    strays.set(other.uri, { ...other, only: strays.has(other.uri) ? undefined : ref });
    return false;
  });
  return { ...groups.keepWhole({ steps, staying }), ...details, strays: [...strays.values()] };
}

/** The same, without the discards and repairs whose copies would not fit in the journal now. */
export async function withinRoom(found: SearchResult, recording: Recording, limit: number): Promise<SearchResult> {
  const unkept = new Set<Step>();
  let [room, allowance] = [await recording.room(), limit];
  for (const job of room === Infinity ? [] : jobsOf(found.steps, found)) {
    if (job.length > allowance) break;
    const space = job.reduce((sum, { ref }) => sum + (ref.isPersistent ? spaceFor(ref.length) : 0), 0);
    if (space > Math.max(0, room)) for (const step of job) unkept.add(step);
    else [room, allowance] = [room - space, allowance - job.length];
  }
  const staying = [...found.staying, ...[...unkept].map(({ ref }) => ({ ref, cause: 'no-room' as const }))];
  return { ...found, steps: found.steps.filter((step) => !unkept.has(step)), staying };
}
