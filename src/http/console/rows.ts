import type { Remedy } from '../../inspect/advice.js';
import { destinationOf } from '../../inspect/facets.js';
import type { Keys } from '../../inspect/keys/extract.js';
import type { ParsedMessage } from '../../message/parsed-message.js';
import type { BrowsedMessage } from '../../mq/cursor.js';
import { causeIdOf } from '../../ops/browse/causes.js';
import { badInput } from '../../ops/errors.js';
import { messageRecord } from '../../report/queue/messages.js';
import type { CauseView, ListRow } from '../api-types.js';
import type { Backend } from './backend.js';

/** A MsgId need not be unique, and a token means nothing after a restart. Together they name one message. */
export const rowIdOf = (message: ParsedMessage & Partial<BrowsedMessage>): string =>
  `${message.md.hex('msgId')}-${message.token?.toString('hex').toUpperCase() ?? ''}`;

/** The token is undefined for a bare MsgId. */
export function readRowId(id: string) {
  const [, msgId, token] = /^([\dA-F]{48})(?:-([\dA-F]{32}))?$/.exec(id.toUpperCase()) ?? [];
  if (!msgId) throw badInput('That is neither the id of a row nor a MsgId of 48 hex digits.');
  return { msgId, token: token ? Buffer.from(token, 'hex') : undefined };
}

export function rowOf(message: BrowsedMessage, { ownerOf }: Backend): ListRow {
  const record = messageRecord(message);
  const { msgId, correlId, groupId, reason, reasonName, time, length, application, user } = record;
  const { queue: destQ = null, queueManager: destQMgr = null } = destinationOf(message) ?? {};
  return {
    ...{ id: rowIdOf(message), msgId, correlId, groupId, cause: causeIdOf(message), reason, reasonName },
    ...{ destQ, destQMgr, owner: ownerOf(record.destQ ?? '') ?? null, time, length, application, user },
    ...{ persistent: record.persistent, backoutCount: record.backoutCount },
  };
}

export function remedyOf(remedy: Remedy): CauseView['remedy'] {
  if (remedy.kind === 'retry') return remedy.to === undefined ? 'move' : null;
  return remedy.kind === 'redirect' ? 'park' : remedy.kind === 'discard' ? 'discard' : null;
}

export const keyViews = (keys: Keys) => [...keys].map(([name, value]) => ({ name, value }));
