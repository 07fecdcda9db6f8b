import { type MessageRef, identify, refOf } from '../../engine/index.js';
import type { KeyDefinitions } from '../../inspect/keys/definitions.js';
import { type Keys, bytesForKeys, keysOf } from '../../inspect/keys/extract.js';
import { layersOf } from '../../message/parsed-message.js';
import { MQ } from '../../message/symbols.js';
import type { Connection } from '../../mq/connection.js';
import { type BrowsedMessage, Cursor } from '../../mq/cursor.js';
import { type MqError, asRefusal, failedWith } from '../../mq/errors.js';
import { NOT_AT_HAND, isInherent, readBody } from '../../rules/match/content.js';
import { bytesToSearch, textSearch } from '../../rules/match/text-search.js';
import type { Context, Notice } from '../context.js';
import { plural } from '../words.js';
import { type CoveredQueue, type Scope, coveredQueues } from './scope.js';
import { type Match, Sought } from './sought.js';

export interface QueueSearch extends Scope {
  readonly value: string;
  readonly keys: KeyDefinitions;
  /** Text in a body or a property is no match. */
  readonly isExact: boolean;
  /** MsgIds, in hex, of messages to report even if they do not match. */
  readonly known: ReadonlySet<string>;
  /** For each way of matching. */
  readonly limit: number;
}

export interface QueuedMessage {
  readonly queue: string;
  readonly ref: MessageRef;
  readonly keys: Keys;
  readonly match: Match | undefined;
}

interface SearchGap {
  readonly queue: string | undefined;
  readonly problem: string;
}

export interface QueueFindings {
  /** The queue manager's real name. */
  readonly name: string;
  readonly messages: QueuedMessage[];
  /** The queues that were browsed to their end, each with the local queue that it is or leads to. */
  readonly read: Map<string, string>;
  readonly unread: SearchGap[];
  /** Bodies in a character set that dlqh cannot read. They matter if nothing is found. */
  readonly undecoded: SearchGap[];
  /** Matches past the limit were left out. */
  isCut: boolean;
}

/** Browses each queue that `status` covers, from its head to its tail. */
export const findOnQueues = (connection: Connection, search: QueueSearch, context: Context): Promise<QueueFindings> =>
  new QueueFinder(connection, search, context).find();

/** Whether its body is valid text in a character set that dlqh cannot read. */
function isForeign(message: BrowsedMessage): boolean {
  const { lack, gaps } = readBody(message, layersOf(message));
  const cause = lack ?? gaps;
  return cause !== undefined && cause !== NOT_AT_HAND && !isInherent(cause);
}

class QueueFinder {
  readonly #findings: QueueFindings;
  readonly #sought: Sought;
  readonly #hasText: ReturnType<typeof textSearch>;
  readonly #needs: typeof bytesToSearch;
  readonly #counts = new Map<Match['by'] | undefined, number>();

  constructor(
    private readonly connection: Connection,
    private readonly search: QueueSearch,
    private readonly context: Context,
  ) {
    const name = connection.queueManager;
    this.#findings = { name, messages: [], read: new Map(), unread: [], undecoded: [], isCut: false };
    this.#sought = new Sought(search.value);
    this.#hasText = search.isExact ? () => false : textSearch(search.value);
    this.#needs = search.isExact ? bytesForKeys(search.keys) : bytesToSearch;
  }

  async find(): Promise<QueueFindings> {
    const notify = (notice: Notice) => {
      if (notice.code !== 'unknown-deadq') this.context.notify?.(notice);
      else this.#findings.unread.push({ queue: undefined, problem: notice.text });
    };
    for (const covered of await coveredQueues(this.connection, this.search, { notify })) {
      try {
        const cursor = await Cursor.open(this.connection, covered.queue);
        await this.#browse(cursor, covered).finally(() => cursor.close().catch(() => undefined));
      } catch (error) {
        this.#refused(covered, asRefusal(error));
      }
    }
    return this.#findings;
  }

  async #browse(cursor: Cursor, { queue, origin }: CoveredQueue): Promise<void> {
    const { read, unread, undecoded } = this.#findings;
    const isReadAlready = [...read.values()].includes(cursor.resolved.queue);
    const reading = { origin, bytesNeeded: this.#needs };
    let [cut, foreign, hidden] = [0, 0, 0];
    for (let message; !isReadAlready && (message = await cursor.next(reading));) {
      this.context.signal?.throwIfAborted();
      if (this.#look(message, queue)) continue;
      if (this.#needs(message) > message.data.length) cut++;
      else if (isForeign(message)) foreign++;
      else hidden++;
    }
    read.set(queue, cursor.resolved.queue);
    if (cut > 0) {
      const why = "The rest is past the channel's MAXMSGL, or is not in the sandbox.";
      unread.push({ queue, problem: `Only the start of ${plural(cut, 'message')} could be read. ${why}` });
    }
    if (foreign > 0)
      undecoded.push({ queue, problem: `dlqh cannot read the character set of ${plural(foreign, 'message')}.` });
    if (foreign + hidden > 0) {
      const text = `${queue} has ${plural(foreign + hidden, 'message')} with a part that dlqh cannot decode, and so cannot search.`;
      this.context.notify?.({ code: 'undecided', text });
    }
  }

  /** Returns whether it can tell if the message matches. */
  #look(message: BrowsedMessage, queue: string): boolean {
    const keys = keysOf(message, this.search.keys);
    const exact = this.#sought.exactMatch(message, keys);
    const hasText = exact ? false : this.#hasText(message);
    const match: Match | undefined = hasText ? { by: 'text' } : exact;
    if (match ?? this.search.known.has(message.md.hex('msgId'))) {
      const before = this.#counts.get(match?.by) ?? 0;
      this.#counts.set(match?.by, before + 1);
      if (before >= this.search.limit) this.#findings.isCut = true;
      else this.#findings.messages.push({ queue, ref: refOf(message, identify(message, message.token)), keys, match });
    }
    if (match) return true;
    return hasText === false && this.#needs(message) <= message.data.length && !this.#mayHideKey(message, keys);
  }

  /** A search for text has told of such a body already. */
  #mayHideKey(message: BrowsedMessage, found: Keys): boolean {
    const { isExact, keys } = this.search;
    if (!isExact) return false;
    const lacking = [...keys].flatMap(([name, sources]) => (found.has(name) ? [] : sources));
    if (lacking.every(({ kind }) => kind === 'property')) return false;
    const { lack } = readBody(message, layersOf(message));
    // What is not at hand is a body that is too long to have a key.
    return lack !== undefined && lack !== NOT_AT_HAND;
  }

  #refused({ queue, source }: CoveredQueue, error: MqError): void {
    const { MQRC_UNKNOWN_OBJECT_NAME: absent, MQRC_NOT_AUTHORIZED: forbidden } = MQ;
    // Most sites have no AMS, and give nobody authority to its queue.
    if (source === 'usual' && failedWith(error, absent, forbidden)) return;
    const notLocal = [MQ.MQRC_UNKNOWN_ALIAS_BASE_Q, MQ.MQRC_OPTION_NOT_VALID_FOR_TYPE, MQ.MQRC_ALIAS_BASE_Q_TYPE_ERROR];
    if (source === 'discovered' && failedWith(error, absent, ...notLocal))
      this.context.notify?.({ code: 'not-local', text: `The backout queue ${queue} is not on this queue manager.` });
    else this.#findings.unread.push({ queue, problem: `${error.message}.` });
  }
}
