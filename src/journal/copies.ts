import { Descriptor } from '../message/descriptor.js';
import { type Message, wholeMessage } from '../message/message.js';
import type { Store } from './store.js';

export const MAX_COPY_BYTES = 1024 ** 3;

/**
 * SQLite keeps the start of a row in a page that it shares with other rows, and can leave stale copies of it there when
 * it rearranges them. secure_delete misses those. The rest goes in overflow pages, which are the row's own and are
 * zeroed whole. This much padding makes the shared part as short as SQLite's file format allows, which is shorter
 * than a descriptor.
 */
function paddingFor(length: number, pageSize: number): number {
  const leastShared = Math.floor(((pageSize - 12) * 32) / 255) - 23;
  const perOverflowPage = pageSize - 4;
  return leastShared + Math.max(1, Math.ceil((length - leastShared) / perOverflowPage)) * perOverflowPage - length;
}

/** The whole messages that the journal keeps after a discard. Call the methods that write in a transaction. */
export class Copies {
  constructor(
    private readonly store: Store,
    private readonly maxBytes = MAX_COPY_BYTES,
  ) {}

  keep(messageId: number, { md, data }: Message, at: number, forMs: number): void {
    this.erase(messageId);
    this.store
      .sql('INSERT INTO copies (message_id, at, expires_at, persistent, size) VALUES (?, ?, ?, ?, ?)')
      .run(messageId, at, at + forMs, Number(md.isPersistent), md.bytes.length + data.length);
    const padding = paddingFor(md.bytes.length + data.length, this.store.pageSize);
    this.store.sql('INSERT INTO bodies VALUES (?, ?, ?, zeroblob(?))').run(messageId, md.bytes, data, padding);
  }

  read(messageId: number): Message | undefined {
    const row = this.store
      .sql<{ descriptor: Buffer; data: Buffer }>('SELECT descriptor, data FROM bodies WHERE message_id = ?')
      .get(messageId);
    return row && wholeMessage(new Descriptor(row.descriptor), row.data);
  }

  erase(messageId: number): void {
    this.store.sql('DELETE FROM copies WHERE message_id = ?').run(messageId);
  }

  /** Erases copies until they fit: the non-persistent ones first, and of those the oldest. */
  trim(): void {
    const total = this.store.sql<{ size: number }>('SELECT size FROM copy_totals');
    const eraseLeast = this.store.sql(
      'DELETE FROM copies WHERE message_id = (SELECT message_id FROM copies ORDER BY persistent, at, message_id LIMIT 1)',
    );
    while ((total.get()?.size ?? 0) > this.maxBytes && eraseLeast.run().changes > 0);
  }
}
