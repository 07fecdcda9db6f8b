import { partOf } from '../../message/group.js';
import type { Message } from '../../message/message.js';
import { type ParsedMessage, isDeadLetter } from '../../message/parsed-message.js';
import type { BrowsedMessage } from '../../mq/cursor.js';
import { Origins } from '../../mq/origins.js';
import { canRoute } from '../../rules/match/route.js';
import { LookUps } from '../commit/look-ups.js';
import type { QueueSession } from '../commit/session.js';
import type { Dispatcher } from '../dispatch/dispatcher.js';
import { type Identity, type MessageRef, groupKeyOf, refOf } from '../model/identity.js';
import type { MessageTracker } from '../tracking/message-tracker.js';
import { SUBMITTED, type TrackedMessage } from '../tracking/tracked-message.js';
import { type Candidate, candidateOf, isInLine, positionOf, wayOf } from './candidate.js';
import { countFrom } from './depth.js';
import { Groups, MAX_PARTS, type Untaken } from './groups.js';
import type { ReadAhead } from './read-ahead.js';
import type { TurnOptions, Turns } from './turns.js';

/** An incomplete group is tried only soon after the pass that found it. */
const INCOMPLETE_LASTS_MS = 5000;

/** Enough for an MQMDE behind five MQDLHs. */
export const BYTES_TO_FIND_A_PART = 1000;

export interface FindOptions extends TurnOptions {
  readonly selects: ((message: ParsedMessage, now: number) => boolean) | undefined;
  readonly splitGroups: boolean | undefined;
  readonly stop: AbortSignal;
}

/** Makes browsed messages into candidates for the rules: it tracks and routes each, and gathers the groups. */
export class Finder {
  groups: Groups;
  /** The time of day at which the first message that this pass has met reaches an AGE. */
  turnsAt = Infinity;
  #passes = 0;
  readonly #origins: Origins;
  readonly #lookUps: LookUps;

  constructor(
    private readonly session: QueueSession,
    cursor: ReadAhead,
    private readonly dispatcher: Dispatcher,
    private readonly tracker: MessageTracker,
    private readonly turns: Turns,
    private readonly options: FindOptions,
  ) {
    this.groups = new Groups(session.connection.queueManager);
    this.#origins = new Origins(session.connection, session.queue);
    this.#lookUps = new LookUps(session, cursor);
  }

  /** Gives the groups that were being gathered. They wait for this pass to find them again. */
  beginPass(): Candidate[] {
    this.#origins.forget();
    this.#lookUps.forget();
    this.turnsAt = Infinity;
    this.#passes++;
    return this.#takeUnfinished(() => true);
  }

  /** Gives the incomplete groups. They go as they are, unless more of them lies at or past the message `beyond`. */
  async endPass(beyond: BrowsedMessage | undefined): Promise<Candidate[]> {
    if (this.groups.isEmpty) return [];
    const later = new Set<string | undefined>();
    const visit = (message: Message) => later.add(partOf(message)?.groupId);
    const look = { maxBytes: BYTES_TO_FIND_A_PART, most: MAX_PARTS, visit };
    const found = beyond && (await countFrom(beyond.token, this.session, this.options, look));
    return this.#takeUnfinished((groupId) => found === 0 || later.has(groupId));
  }

  /** Gives what is ready for its rule now that this message has been found: the message, its group, or nothing. */
  async find(message: BrowsedMessage, identity: Identity): Promise<Candidate | undefined> {
    const { selects, splitGroups, clock } = this.options;
    const now = clock.now();
    const part = splitGroups || !isDeadLetter(message) ? undefined : partOf(message);
    const key = part && groupKeyOf({ ...part, ...message.header }, this.session.connection.queueManager);
    const found = selects && !selects(message, now) ? 'part-selected' : await this.#track(message, identity, now);
    if (!found || !part || !key) return typeof found === 'string' ? undefined : found;
    if (typeof found !== 'string' && this.groups.isNew(key) && !isInLine(found)) {
      const targets = this.turns.targetsOf(found);
      found.place = targets && this.dispatcher.reserve(positionOf(found), targets);
    }
    return this.groups.add(key, part, found);
  }

  async #track(message: BrowsedMessage, identity: Identity, now: number): Promise<Candidate | Untaken | undefined> {
    const { table } = this.options;
    if (this.tracker.hasDoubts) await this.tracker.disprove(identity);
    const known = this.tracker.find(identity);
    if (known && !this.tracker.meet(known)) return undefined;
    const ref = refOf(message, known?.identity ?? identity);
    const tracked = known ?? (await this.#admit(ref));
    if (!tracked) return undefined;
    if (!isDeadLetter(message)) return this.turns.rest([{ tracked, ref }], 'no-header');
    const other = message.isHeaderAssumed ? await this.#origins.otherOf(message) : undefined;
    const candidate = candidateOf(tracked, wayOf(table, message, ref, now, other), ref);
    this.turnsAt = Math.min(this.turnsAt, candidate.until);
    if (tracked.line === SUBMITTED) return 'submitted';
    if (tracked.line === undefined) tracked.position = this.dispatcher.nextPosition();
    if (!canRoute(table, message)) candidate.obstacle = 'too-long';
    return candidate;
  }

  async #admit(ref: MessageRef): Promise<TrackedMessage | undefined> {
    const { removed } = this.tracker;
    const tracked = await this.tracker.admit(ref, this.#lookUps);
    this.dispatcher.raiseLimit(removed - this.tracker.removed);
    if (tracked) this.options.schedule.arrived(this.options.clock.elapsed());
    return tracked;
  }

  #takeUnfinished(mayHaveMore: (groupId: string) => boolean): Candidate[] {
    const unfinished = [...this.groups.unfinished()];
    const pass = this.#passes;
    const lastsUntil = this.options.clock.now() + INCOMPLETE_LASTS_MS;
    this.groups = new Groups(this.session.connection.queueManager);
    return unfinished.map(({ groupId, candidate }) => ({
      ...candidate,
      isOutdated: () => this.#passes !== pass || this.groups.has(candidate.groupKey ?? ''),
      until: mayHaveMore(groupId) ? -Infinity : Math.min(candidate.until, lastsUntil),
    }));
  }
}
