import { setTimeout } from 'node:timers/promises';
import { MAX_MESSAGE_BYTES } from '../../message/message.js';
import type { LocalQueueAttributes } from '../connection.js';

/** MQ's limit on MAXDEPTH. */
export const MAX_DEPTH = 999_999_999;

/** The default transmission queue, which takes every put that is bound for another queue manager. */
export const TRANSMISSION_QUEUE = 'DEFAULT.XMITQ';

export type Authority = 'browse' | 'get' | 'put' | 'inquire' | 'passContext' | 'setContext' | 'alternateUser';

export interface QueueDefinition extends Omit<LocalQueueAttributes, 'depth'> {
  readonly type: 'local' | 'alias' | 'remote' | 'model' | 'topic-alias';
  readonly baseQueue: string;
  readonly remoteQueue: string;
  readonly remoteQueueManager: string;
  readonly defaultPriority: number;
  readonly defaultPersistent: boolean;
  /** What nobody may do under this name. As in MQ, an alias has authorities of its own. */
  readonly deny: readonly Authority[];
  /** The alternate users who may not put to it. */
  readonly denyUsers: readonly string[];
}

export type QueueSettings = Partial<QueueDefinition>;

export const DEFAULT_DEFINITION: QueueDefinition = {
  type: 'local',
  baseQueue: '',
  remoteQueue: '',
  remoteQueueManager: '',
  maxDepth: MAX_DEPTH,
  maxMessageLength: MAX_MESSAGE_BYTES,
  putInhibited: false,
  getInhibited: false,
  keepsNonPersistent: false,
  backoutQueue: '',
  backoutThreshold: 0,
  defaultPriority: 0,
  defaultPersistent: false,
  deny: [],
  denyUsers: [],
};

/** A copy of `definition` with the settings that are given. One that is undefined is not given. */
export function withSettings(definition: QueueDefinition, settings: QueueSettings): QueueDefinition {
  const given = Object.entries<unknown>(settings).filter(([, value]) => value !== undefined);
  return { ...definition, ...Object.fromEntries(given) };
}

/** The model's only source of time. */
export interface Timer {
  now(): number;
  /** Resolves early when `signal` is aborted. It never rejects. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

export const realTime: Timer = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(Math.min(ms, LONGEST_TIMEOUT_MS), undefined, { signal }).catch(() => undefined),
};

export interface QueueManagerSettings {
  name: string;
  /** DEADQ. Blank for none. */
  deadLetterQueue: string;
  timer: Timer;
  /** MAXUMSGS. */
  maxUncommitted: number;
  /** MAXHANDS. */
  maxHandles: number;
  /** The persistent data that one unit of work may put before the log is full. */
  maxLogBytes: number;
  maxMessageLength: number;
  channelMaxMessageLength: number;
  /** The other queue managers that a put may name. A remote queue's definition needs no entry here. */
  remoteQueueManagers: readonly string[] | 'any';
  /** Denied on every queue, but for `connect` and `inquire`, which are about the queue manager itself. */
  deny: readonly (Authority | 'connect')[];
}
