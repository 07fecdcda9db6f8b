import { inquireFill } from '../../engine/index.js';
import type { Target } from '../../message/names.js';
import { deadLetteredAt } from '../../message/parsed-message.js';
import { bytesForSeal } from '../../message/security.js';
import type { BrowsedMessage } from '../../mq/cursor.js';
import { type Cause, causeOf } from './causes.js';
import { HeaderStore } from './header-store.js';
import { type WithSource, browseSource } from './source.js';
import { Task } from './task.js';

/** The messages that have one reason and exactly one DestQName. A selection by these decides once for them all. */
export interface IndexKind {
  readonly cause: Cause;
  readonly destQ: string | undefined;
  readonly owner: string | undefined;
}

export interface IndexSetting {
  readonly withSource: WithSource;
  readonly origin: string | undefined;
  readonly ownerOf: (destQ: string) => string | undefined;
}

/** One browse of a queue, kept in memory without bodies or properties. It can be read while it fills. */
export class QueueIndex {
  readonly browsedAt = Date.now();
  readonly headers: HeaderStore;
  readonly kinds: IndexKind[] = [];
  /** For each message: its place in `kinds`, and when it was dead-lettered, or NaN. */
  readonly kindAt: number[] = [];
  readonly timeAt: number[] = [];
  readonly browse: Task;
  /** The queue, under the queue manager's own name. */
  place: Target = { queueManager: '', queue: '' };
  fill: Awaited<ReturnType<typeof inquireFill>>;
  readonly #causes = new Map<string, Cause>();
  readonly #kindsByKey = new Map<string, number>();

  constructor(readonly setting: IndexSetting) {
    const { withSource, origin } = setting;
    this.headers = new HeaderStore(origin);
    this.browse = new Task((signal) =>
      withSource(async (source) => {
        this.place = { queueManager: source.queueManager, queue: source.queue };
        this.fill = source.connection && (await inquireFill(source.connection, source.queue));
        for await (const one of browseSource(source, { origin, bytesNeeded: bytesForSeal }, signal)) this.#add(one);
      }),
    );
  }

  get length(): number {
    return this.headers.length;
  }

  /** Those that it has now. */
  *messages(from = 0): Generator<BrowsedMessage> {
    for (let [position, end] = [from, this.length]; position < end; position++) yield this.headers.at(position);
  }

  #add(message: BrowsedMessage): void {
    const own = causeOf(message, this.place.queueManager);
    const cause = this.#causes.get(own.id) ?? own;
    this.#causes.set(cause.id, cause);
    if (cause.destQMgr !== own.destQMgr) cause.destQMgr = undefined;
    cause.areSealed &&= own.areSealed;
    const destQ = message.header?.destQ;
    const key = `${cause.id}\0${destQ ?? ''}`;
    const kind =
      this.#kindsByKey.get(key) ?? this.kinds.push({ cause, destQ, owner: this.setting.ownerOf(destQ ?? '') }) - 1;
    this.#kindsByKey.set(key, kind);
    this.kindAt.push(kind);
    this.timeAt.push(deadLetteredAt(message) ?? NaN);
    this.headers.add(message);
  }
}
