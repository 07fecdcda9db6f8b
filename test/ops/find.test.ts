import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { identify, refOf } from '../../src/engine/index.js';
import { findStays } from '../../src/journal/find.js';
import { parseMessage } from '../../src/message/parsed-message.js';
import { browseAll } from '../../src/mq/cursor.js';
import { eraseRequest, planErase } from '../../src/ops/change/erase.js';
import { findInJournals } from '../../src/ops/query/find-in-journals.js';
import { departureOf, lastStays } from '../../src/ops/query/stays.js';
import { Sought } from '../../src/ops/query/sought.js';
import { parseRequest } from '../../src/ops/request.js';
import { DLQ } from '../kit/engine.js';
import { type JournalRig, query, textOf, useJournalRig } from '../kit/journal.js';
import { keyDefinitions } from '../kit/keys.js';
import { deadLetter, numbered } from '../kit/messages.js';

const keys = keyDefinitions({ order: 'json:$.id' });
let rig: JournalRig;
useJournalRig((fresh) => {
  rig = Object.assign(fresh, { keys });
  // The rig's clock is not today's.
  rig.retention.historyMs = rig.retention.copiesMs = 1e13;
});

const order = (id, options?) => deadLetter({ body: JSON.stringify({ id }), ...options });
const again = (id, options?) => order(id, { md: { msgId: 'same' }, at: rig.clock.now() + 20, ...options });

/** What became of each message. Every message on these queues is taken for a match. */
async function fates(value, queues = [DLQ], journal = rig.file) {
  const { seen } = await findInJournals([{ journal, sandbox: undefined }], new Sought(value), 1000);
  for (const queue of queues) {
    for await (const one of browseAll(await rig.connect(), queue)) {
      const ref = refOf(parseMessage(one), identify(one, one.token));
      seen.push({
        queueManager: 'QMA',
        queue,
        sandbox: '',
        ref,
        keys: new Map(),
        match: { by: 'id' },
        isOnQueue: true,
      });
    }
  }
  return lastStays(seen).map((one) => departureOf(one)?.outcome ?? `on ${one.queue}`);
}

describe('a search gives one answer for a message', () => {
  it('that came back, and whose last stay has no keys', async () => {
    rig.add(again(1));
    await rig.once('ACTION(RETRY)');
    rig.add(again(1));
    expect(await fates('1')).toEqual([`on ${DLQ}`]);
    rig.keys = undefined;
    await rig.once('RETRYINT(0)\nACTION(DISCARD)');
    expect(await fates('1')).toEqual(['discarded']);
  });

  it('that lost its header on the way to another queue', async () => {
    rig.add(order(1));
    await rig.moveAll();
    rig.qm.add('PARKED', rig.qm.take('APP.IN'));
    expect(await fates('1', ['PARKED'])).toEqual(['on PARKED']);
  });

  it.each([
    ['after', 'in-doubt'],
    ['before', `on ${DLQ}`],
  ] as const)('whose commit got no answer, %s it took effect', async (when, fate) => {
    rig.add(order(1));
    rig.loseCommit(when);
    await rig.moveAll().catch(() => undefined);
    rig.restartQueueManager();
    expect(await fates('1')).toEqual([fate]);
  });

  it('that was restored', async () => {
    rig.add(order(1));
    await rig.once('RETRYINT(0)\nACTION(DISCARD)');
    await rig.restore();
    expect(await fates('1')).toEqual([`on ${DLQ}`]);
  });
});

describe('a search keeps apart', () => {
  it('twins, and copies for other queues', async () => {
    rig.add([1, 2].map(() => order(1, { md: { msgId: 'same' } })));
    await rig.moveAll();
    rig.add(order(1, { md: { msgId: 'same' } }), again(1, { destQ: 'OTHER.IN' }));
    expect((await fates('1')).sort()).toEqual(['moved', 'moved', `on ${DLQ}`, `on ${DLQ}`]);
  });

  it('messages with one MsgId and other keys', async () => {
    rig.add(again(1));
    await rig.once('ACTION(RETRY)');
    rig.add(again(2));
    await rig.once('RETRYINT(0)\nACTION(DISCARD)');
    expect([await fates('1'), await fates('2')]).toEqual([['moved'], ['discarded']]);
  });
});

test('the whole of a long key finds its message', async () => {
  rig.add(order('x'.repeat(300)));
  await rig.moveAll();
  expect(await fates('x'.repeat(300))).toEqual(['moved']);
});

test('a search by key or id scans no table', async () => {
  rig.add(order(4711));
  await rig.moveAll();
  const { store } = rig;
  const steps = [];
  const sql = store.sql.bind(store);
  const all = (text) => (values) => {
    steps.push(...sql(`EXPLAIN QUERY PLAN ${text}`).all(values));
    return sql(text).all(values);
  };
  store.sql = ((text) => ({ all: all(text) })) as never;
  expect(findStays(store, { now: 0, sandbox: '' }, new Sought('4711'), 10)).toHaveLength(1);
  expect(steps.filter(({ detail }) => /^SCAN (?!one)|messages_by_expiry/.test(detail))).toEqual([]);
});

test('a journal of format 1 is searched by id, as it is', async () => {
  const file = join(rig.folder, 'old.db');
  copyFileSync('test/journal/fixtures/format-1.db', file);
  const [{ id }] = query(
    file,
    `SELECT hex(substr(identity, 1, 24)) AS id FROM messages WHERE state = 'present'`,
  ) as never[];
  expect(await fates(id, [], file)).toEqual([`on ${DLQ}`]);
});

describe('an erase', () => {
  async function erase(selection) {
    const site = { keys, owners: new Map(), ownerOf: () => undefined };
    const { execute } = await planErase(parseRequest(eraseRequest, { journal: rig.file, ...selection }), { site });
    const erased = [];
    for await (const { hasCopy, keyedStays } of execute()) erased.push([hasCopy, keyedStays.length]);
    return erased;
  }

  it('takes the keys and the sender from every stay of a message whose copy it takes', async () => {
    rig.add(again('secret'), order('other'));
    await rig.once('ACTION(RETRY)');
    rig.add(again('secret'));
    await rig.once('RETRYINT(0)\nACTION(DISCARD)');
    expect(await erase({ grep: 'SECRET' })).toEqual([[true, 2]]);
    expect([await fates('secret'), await fates('other')]).toEqual([[], ['moved']]);
    expect(rig.rows('SELECT count(*) AS stays, count(sender_user) AS senders FROM messages')).toEqual([
      { stays: 3, senders: 1 },
    ]);
    expect(rig.count('key_hashes')).toBe(1);
  });

  it('leaves no byte of the keys of moved messages, however the pages were rearranged', async () => {
    rig.add(numbered(900).map((_, at) => order(`KEY${at % 3}-${at}`, { reason: 2051 + (at % 3) })));
    await rig.moveAll();
    for (const third of [0, 1]) {
      expect(await erase({ reason: String(2051 + third), note: 'CHG-2' })).toHaveLength(300);
      expect(textOf(rig.file)).not.toContain(`KEY${third}-`);
    }
    expect(await fates('KEY2-2')).toEqual(['moved']);
  });

  it('takes no keys for the end of an id that fits several, nor by a pattern that only a copy can answer', async () => {
    rig.add(['A', 'B'].map((start) => order(start, { md: { msgId: `${start}`.padEnd(24, 'x') } })));
    await rig.moveAll();
    await expect(erase({ msgid: '..78787878' })).rejects.toMatchObject({ code: 'several-match' });
    await expect(erase({ where: 'PERSIST(0)' })).rejects.toMatchObject({ code: 'nothing-matches' });
    expect(rig.count('message_keys')).toBe(2);
  });
});
