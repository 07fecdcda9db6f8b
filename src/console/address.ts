// Each view's address is in the hash: #/queue/QMA/MY.DLQ?owner=payments.
import type { QueueName } from '../http/api-types.js';
import { queryOf } from './api.js';

export type Query = Record<string, string | undefined>;

export interface ViewAddress {
  path: string[];
  query: Query;
}

export function currentAddress(): ViewAddress {
  const [, path = '', query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  // Unlike decodeURIComponent, this takes a stray "%" as it is.
  const decode = (step: string) => new URLSearchParams(`step=${step}`).get('step') ?? '';
  return { path: path.split('/').map(decode), query: Object.fromEntries(new URLSearchParams(query)) };
}

export function href(path: string[], query: object = {}): string {
  const text = queryOf(query);
  return `#/${path.map(encodeURIComponent).join('/')}${text && `?${text}`}`;
}

/** The origin that was chosen for a backout queue holds in each view of that queue. */
export const chosenOrigin = () => pick(currentAddress().query, ['origin']);

export const queueHref = ({ qmgr, queue }: QueueName, query?: Query) => href(['queue', qmgr, queue], query);

export const tableHref = ({ qmgr, queue }: QueueName) => href(['table', qmgr, queue], chosenOrigin());

export const storyHref = ({ qmgr, msgId }: { qmgr: string; msgId: string }) => href(['story', qmgr, msgId]);

/** This view's address with these changes. An undefined value takes its key away. */
export function hrefWith(changes: Query): string {
  const { path, query } = currentAddress();
  return href(path, { ...query, ...changes });
}

export function go(address: string): void {
  location.hash = address;
}

/** The values of `query` that have these keys. */
export const pick = <K extends string>(query: Query, keys: readonly K[]) =>
  Object.fromEntries(keys.flatMap((key) => (query[key] ? [[key, query[key]]] : []))) as Partial<Record<K, string>>;
