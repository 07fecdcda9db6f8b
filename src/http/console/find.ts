import { correlIdOf, msgIdOf } from '../../engine/index.js';
import type { Findings, Found } from '../../estate/find.js';
import { keysOf } from '../../inspect/keys/extract.js';
import { deadLetteredAt } from '../../message/parsed-message.js';
import { type Browsable, browseSource } from '../../ops/browse/source.js';
import { departureOf } from '../../ops/query/stays.js';
import { Sought } from '../../ops/query/sought.js';
import { foundRecord, unsearchedText } from '../../report/estate/find.js';
import { actorText } from '../../report/history/history.js';
import { isoTime } from '../../report/text/time.js';
import { textSearch } from '../../rules/match/text-search.js';
import type { FindResult } from '../api-types.js';
import type { Backend } from './backend.js';

export const MAX_FOUND = 1000;

/** A journal matches keys whatever the search, so without bodies only what an id has matched is told. */
export function findResult({ found, isCut, unsearched }: Findings, value: string, bodies: boolean): FindResult {
  const sought = new Sought(value);
  // A message whose key is its own id is said to match by that key.
  const hasId = ({ match, ref: { identity } }: Found) =>
    match?.by === 'id' || [msgIdOf(identity), correlIdOf(identity)].some((hex) => sought.isId(Buffer.from(hex, 'hex')));
  const told = bodies ? found : found.filter(hasId);
  return {
    found: told.map((one) => {
      const { qmgr, queue, key, state, target, time } = foundRecord(one);
      const [msgId, run] = [msgIdOf(one.ref.identity), departureOf(one)?.run];
      return { qmgr, queue, msgId, key: bodies ? key : null, state, target, time, user: run ? actorText(run) : null };
    }),
    isCut,
    problems: unsearched.map(unsearchedText),
  };
}

/** The same ways of matching, in a dump. */
export async function findInDump(
  source: Browsable,
  { qmgr, bodies, context }: Backend,
  value: string,
): Promise<FindResult> {
  const [sought, hasText] = [new Sought(value), textSearch(value)];
  const [exact, byText] = [[] as FindResult['found'], [] as FindResult['found']];
  let isAnyUndecided = false;
  for await (const message of browseSource(source, {})) {
    const match = sought.exactMatch(message, keysOf(message, bodies ? context.site?.keys : undefined));
    const matches = match !== undefined || (bodies && hasText(message));
    isAnyUndecided ||= matches === undefined;
    const list = match ? exact : byText;
    if (!matches || list.length > MAX_FOUND) continue;
    const [msgId, key, time] = [message.md.hex('msgId'), match?.key ?? null, isoTime(deadLetteredAt(message))];
    list.push({ qmgr, queue: source.queue, msgId, key, state: 'present', target: null, time, user: null });
  }
  const found = [...exact, ...byText];
  const problems = isAnyUndecided ? ['Some messages have a part that the dump lacks, or that dlqh cannot decode.'] : [];
  return { found: found.slice(0, MAX_FOUND), isCut: found.length > MAX_FOUND, problems };
}
