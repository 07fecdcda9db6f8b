import Denque from 'denque';
import type { GroupParts, Part } from '../message/group.js';
import type { ParsedMessage } from '../message/parsed-message.js';

/** The most turns that wait behind a group which is not complete yet. Later ones overtake it, as they do in a run. */
const MAX_WAITING = 20_000;

/** What a browse has found of one group so far. */
export interface FoundGroup {
  readonly groupId: string;
  readonly destQ: string | undefined;
  readonly remote: Part['remote'];
  /** How many members were found, and how many of those the selection takes. */
  readonly size: number;
  readonly selected: number;
  readonly isComplete: boolean;
  missing(): ReturnType<GroupParts['missing']>;
}

/** Counts a message into its group, if it has one. */
export type GroupOf = (message: ParsedMessage) => FoundGroup | undefined;

/** One message, or the selected members of one group. */
export interface ForecastTurn<T> {
  readonly value: T;
  readonly group: FoundGroup | undefined;
}

interface Looking<T, U> {
  look(message: ParsedMessage): Promise<T>;
  join(a: T, b: T): T;
  /** Called when a run would decide: at once, or when the group is complete, or at the end. */
  settle(turn: ForecastTurn<T>): U;
}

interface QueuedTurn<T, U> {
  turn: ForecastTurn<T>;
  settled?: U;
}

/**
 * What is made of each message, in the order in which a run takes them: a group comes once, in its first member's
 * place, with the values of its members joined. No message is held.
 */
export async function* turnsOf<T, U extends object>(
  messages: AsyncIterable<ParsedMessage>,
  groupOf: GroupOf | undefined,
  looking: Looking<T, U>,
): AsyncIterable<U> {
  const [waiting, overtaken] = [new Denque<QueuedTurn<T, U>>(), [] as QueuedTurn<T, U>[]];
  const begun = new WeakMap<FoundGroup, QueuedTurn<T, U>>();
  const isReady = ({ turn }: QueuedTurn<T, U>) => turn.group?.isComplete !== false;
  const settled = (place: QueuedTurn<T, U>) => (place.settled ??= looking.settle(place.turn));
  for await (const message of messages) {
    const [group, value] = [groupOf?.(message), await looking.look(message)];
    const earlier = group && begun.get(group);
    const place = earlier ?? { turn: { value, group } };
    if (earlier) earlier.turn = { value: looking.join(earlier.turn.value, value), group };
    else waiting.push(place);
    if (group) begun.set(group, place);
    if (isReady(place)) settled(place);
    for (let first; (first = waiting.peekFront()); waiting.shift()) {
      if (isReady(first)) yield settled(first);
      else if (waiting.length > MAX_WAITING) overtaken.push(first);
      else break;
    }
  }
  for (const place of [...overtaken, ...waiting.toArray()]) yield settled(place);
}
