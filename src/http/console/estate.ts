import type { QueueTest } from '../../journal/history.js';
import { reasonName } from '../../message/symbols.js';
import type { Context } from '../../ops/context.js';
import type { JournalPlace } from '../../ops/query/histories.js';
import type { FindResult, QueueName, QueueView, Session, StatusRecord } from '../api-types.js';
import type { Desk } from './desk.js';
import type { ServedQueue } from './backend.js';
import { notFound } from './problems.js';

export type DeskMethod = Exclude<keyof Desk, 'close'>;

/** A desk in this process or in another. */
export type AnyDesk = {
  readonly [M in DeskMethod]: (
    ...args: Parameters<Desk[M]>
  ) => ReturnType<Desk[M]> | Promise<Awaited<ReturnType<Desk[M]>>>;
};

export interface ReachedQueue {
  readonly desk: AnyDesk;
  readonly reach: ServedQueue;
  readonly listed: Pick<QueueView, 'kind' | 'origins' | 'notices'>;
}

/** A journal, which shows only the queues that the console serves. */
export interface ServedJournal extends JournalPlace {
  /** The console's name for a record's queue manager. A sandbox's records may have another. */
  readonly nameOf: (queueManager: string) => string;
  /** Whether a queue is hidden only because its queue manager has never said which queues it has. */
  readonly isUnknown: QueueTest;
}

/** What a console was started for: queue managers and sandboxes, or a dump. */
export interface ConsoleEstate {
  /** False under --no-bodies. */
  readonly bodies: boolean;
  /** What the operations need to know of the site. */
  readonly context: Context;
  session(): Promise<Omit<Session, 'version' | 'allowChanges'>>;
  status(qmgr: string | undefined): Promise<StatusRecord[]>;
  find(value: string): Promise<FindResult>;
  /** The only way to a desk's queues. It refuses any that `status` does not list. */
  reach(name: QueueName & { readonly origin?: unknown }): Promise<ReachedQueue>;
  journals(qmgr: string | undefined): Promise<ServedJournal[]>;
  /** Resolves when every run has settled its open unit of work. */
  close(): Promise<void>;
}

export const outOfReach = (what: 'queue' | 'queue manager') =>
  notFound(
    `This console does not reach that ${what}.`,
    what === 'queue'
      ? 'It reaches the queues that "dlqh status" lists. Start it with --queue for another.'
      : 'Start it with that name.',
  );

export const reasonNameOf = (reason: number | null | undefined): string | null => reasonName(reason ?? NaN) ?? null;
