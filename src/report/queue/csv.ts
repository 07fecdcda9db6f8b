import type { Facet } from '../../inspect/facets.js';
import { partOf } from '../../message/group.js';
import { deadLetteredAt } from '../../message/parsed-message.js';
import { reasonName } from '../../message/symbols.js';
import type { Context } from '../../ops/context.js';
import type { ListedMessage } from '../../ops/query/listing.js';
import type { QueueSummary } from '../../ops/query/summary.js';
import { type CsvRow, csvOf, idCell, keyCells, keyColumns, timeCell } from '../text/csv.js';

const causeCells = (reason: number | undefined, destQ: string | undefined, { site }: Context): CsvRow => ({
  reason,
  reasonName: reason === undefined ? undefined : reasonName(reason),
  destQ,
  owner: destQ && site?.ownerOf(destQ),
});

const SENDER = ['timeUtc', 'msgId', 'correlId', 'groupId', 'application', 'user'];
const REST = ['reason', 'reasonName', 'destQ', 'destQMgr', 'owner', 'length', 'persistent', 'backoutCount'];

export const listCsv = (messages: AsyncIterable<ListedMessage>, context: Context) =>
  csvOf([...SENDER, ...keyColumns(context.site?.keys), ...REST], messages, ({ message, keys }) => {
    const { md, header, length } = message;
    return {
      timeUtc: timeCell(deadLetteredAt(message)),
      msgId: idCell(md.hex('msgId')),
      correlId: idCell(md.hex('correlId')),
      groupId: partOf(message)?.groupId,
      application: md.text('putApplName'),
      user: md.text('userIdentifier'),
      destQMgr: header?.destQMgr,
      length,
      persistent: md.isPersistent,
      backoutCount: md.integer('backoutCount'),
      ...causeCells(header?.reason, header?.destQ, context),
      ...keyCells(keys),
    };
  });

const FACET_COLUMNS: Partial<Record<Facet, readonly string[]>> = {
  reason: ['reason', 'reasonName'],
  destination: ['destQ', 'destQMgr', 'owner'],
};

/** A row for each group. The counts add up to the whole, so the groups that were folded away share a last row. */
export function summaryCsv({ by, groups, folded }: QueueSummary, context: Context) {
  const rows = groups.map(({ traits, count, destQMgr, sealed, oldestMs, newestMs, meaning }): CsvRow => ({
    ...traits,
    ...causeCells(traits.reason, traits.destination, context),
    ...{ count, destQMgr, sealed, oldestUtc: timeCell(oldestMs), newestUtc: timeCell(newestMs) },
    ...{ retry: meaning?.retry, meaning: meaning?.text },
  }));
  if (folded > 0) rows.push({ count: folded, meaning: 'In smaller groups, which have no row.' });
  const facets = by.flatMap((facet) => FACET_COLUMNS[facet] ?? facet);
  return csvOf([...facets, 'count', 'sealed', 'oldestUtc', 'newestUtc', 'retry', 'meaning'], rows, (row) => row);
}
