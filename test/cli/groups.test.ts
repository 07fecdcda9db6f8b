import { memberFields } from '../../src/message/member-fields.js';
import { DLQ } from '../kit/engine.js';
import { HOST, PC, chained } from '../kit/headers.js';
import { deadLetter, plainMessage } from '../kit/messages.js';
import { useSandbox } from '../kit/sandbox.js';
import { suggestedIn } from './suggested.js';

const box = useSandbox();
const dlqh = (words, status = 0) => box().dlqh([...words, '--sandbox', 'box'], { status });
const follow = (output, at = 0) => box().dlqh([...suggestedIn(output).at(at), '--yes']);
const idOf = ({ md }) => md.hex('msgId');
const G = '47'.padEnd(48, '0');

/** `own` gives what one member has in place of the usual, by its index. */
const group = (id, size, own = {}, all = {}) =>
  Array.from({ length: size }, (_, at) =>
    deadLetter({ body: id + (at + 1), ...all, ...own[at], md: { ...memberFields(id, at + 1, size), ...own[at]?.md } }),
  );

describe('a command that selects part of a group', () => {
  it.each([
    [['move', '--to', 'PARKED', '--keep-header'], 3],
    [['discard'], 0],
  ])('%j leaves it, does the rest, and prints the command for all of it', async (words, parked) => {
    box().add(group('G', 3, { 1: { reason: 2051 } }), deadLetter({ reason: 2051 }));
    const selecting = [...words, '--reason', '2051'];
    expect((await dlqh([...selecting, '--dry-run'], 1)).stdout).toMatch(/1 will stay: only a part of its group/);
    const { stderr } = await dlqh([...selecting, '--yes'], 1);
    expect(stderr).toContain('takes 1 of the 3 messages');
    expect(box().bodies(DLQ)).toEqual(['G1', 'G2', 'G3']);
    await follow(stderr, -1);
    expect([box().bodies(DLQ), box().bodies('PARKED').slice(1).length]).toEqual([[], parked]);
  });

  it('takes the part with --split-groups, and needs nothing more for all that is left of a group', async () => {
    const [first] = box().add(group('G', 3));
    await dlqh(['move', '--msgid', idOf(first), '--split-groups']);
    expect((await dlqh(['move', '--all', '--yes'])).stderr).toContain(`${G} for APP.IN: 2 parts, missing message 1`);
    expect(box().bodies('APP.IN')).toEqual(['G1', 'G2', 'G3']);
  });

  it('does not reach, by its printed command, a copy of the group that is for another queue', async () => {
    const [first] = box().add(group('G', 2), group('G', 2, {}, { destQ: 'PARKED' }));
    await follow((await dlqh(['move', '--msgid', idOf(first)], 1)).stderr);
    expect([box().bodies('APP.IN'), box().bodies('PARKED')]).toEqual([['G1', 'G2'], []]);
  });

  it('is a run too', async () => {
    const [first] = box().add(group('G', 2));
    const run = ['run', '-f', box().file('site.rul', 'ACTION(RETRY)'), '--once', '--msgid', idOf(first)];
    expect((await dlqh([...run, '--dry-run'])).stdout).toMatch(/1 because only a part of their group/);
    const { output } = await dlqh(run, 1);
    await box().dlqh(suggestedIn(output.replace(/^\S+Z /gm, ''))[0]);
    expect(box().bodies('APP.IN')).toEqual(['G1', 'G2']);
  });

  it('is a repair, unless it is told to send the member ahead', async () => {
    const [, second] = box().add(group('G', 2));
    const repair = ['repair', '--msgid', idOf(second), '--body', box().file('body.txt', 'new'), '--yes'];
    const { stderr } = await dlqh(repair, 1);
    expect(box().bodies('APP.IN')).toEqual([]);
    await dlqh([...repair, '--split-groups']);
    await follow(stderr);
    expect(box().bodies('APP.IN')).toEqual(['new', 'G1']);
  });

  it('is a restore', async () => {
    const [first] = box().add(group('G', 3), deadLetter());
    await dlqh(['discard', '--all', '--yes']);
    const { stderr } = await dlqh(['restore', '--msgid', idOf(first)], 1);
    await dlqh(['restore', '--all', '--limit', '2', '--yes'], 1);
    expect(box().bodies(DLQ)).toEqual([]);
    expect((await follow(stderr)).stdout).toContain('3 seen: 3 restored');
    expect(box().bodies(DLQ)).toEqual(['G1', 'G2', 'G3']);
  });
});

describe('a group stays whole', () => {
  it('if one member names the local queue manager and the others leave it blank', async () => {
    box().add(group('G', 3, { 1: { destQMgr: 'QMA', reason: 2051 } }));
    expect((await dlqh(['summary'])).stdout).toMatch(/^1 message group$/m);
    await dlqh(['move', '--reason', '2051', '--yes'], 1);
    await dlqh(['move', '--all', '--limit', '2', '--yes'], 1);
    box().change((qm) => qm.alter('APP.IN', { maxDepth: 2 }));
    await dlqh(['move', '--all', '--yes'], 1);
    expect(box().bodies('APP.IN')).toEqual([]);
    box().change((qm) => qm.alter('APP.IN', { maxDepth: 100 }));
    await dlqh(['move', '--all', '--yes']);
    expect(box().bodies('APP.IN')).toEqual(['G1', 'G2', 'G3']);
  });

  it('on each queue that a restore puts it back on', async () => {
    box().add(group('G', 2));
    box().change((qm) => qm.addAll('PARKED', group('G', 2)));
    for (const queue of [DLQ, 'PARKED']) await dlqh(['discard', 'QMA', queue, '--all', '--yes']);
    box().change((qm) => qm.alter('PARKED', { putInhibited: true }));
    await dlqh(['restore', '--all', '--yes'], 1);
    expect([DLQ, 'PARKED'].map(box().bodies)).toEqual([['G1', 'G2'], []]);
  });

  it('if security refused one member, until it is named', async () => {
    box().add(group('G', 3, { 1: { reason: 2035 } }));
    const { stderr } = await dlqh(['move', '--all', '--yes'], 1);
    expect(box().bodies('APP.IN')).toEqual([]);
    await follow(stderr);
    expect(box().bodies('APP.IN')).toEqual(['G1', 'G2', 'G3']);
  });

  it('if the journal has room for only some of it, and then leaves that room to others', async () => {
    const body = 'x'.repeat(25_000);
    box().add(group('G', 3, {}, { body }), deadLetter({ body }));
    const discard = ['discard', '--all', '--max-kept', '64K'];
    expect((await dlqh([...discard, '--dry-run'], 1)).stdout).toMatch(/3 will stay: the journal has no room/);
    await dlqh([...discard, '--yes'], 1);
    expect(
      box()
        .messages(DLQ)
        .map(({ md }) => md.hex('groupId')),
    ).toEqual([G, G, G]);
  });

  it('if --limit would cut it', async () => {
    box().add(group('G', 3), deadLetter());
    for (const flag of ['--dry-run', '--verbose', '--yes']) {
      expect((await dlqh(['move', '--all', '--limit', '2', flag], 1)).stderr).toContain('before a group of 3 messages');
    }
    expect(box().bodies('APP.IN')).toEqual([]);
  });

  it('if --limit stops before it, which is no failure once something has been done', async () => {
    box().add(deadLetter(), group('G', 3), deadLetter());
    for (const flag of ['--dry-run', '--yes']) {
      expect((await dlqh(['move', '--all', '--limit', '3', flag])).stderr).toContain('before a group of 3 messages');
    }
    expect(box().bodies('APP.IN')).toEqual(['body']);
  });

  it('in a preview, if one member is too big for the target', async () => {
    box().change((qm) => qm.alter('APP.IN', { maxMessageLength: 10 }));
    box().add(group('G', 2, { 1: { body: 'x'.repeat(11) } }));
    const { json } = await dlqh(['move', '--all', '--dry-run', '--json'], 1);
    expect(json('planned')).toMatchObject(Array(2).fill({ groupId: G, mqReason: 2030 }));
  });
});

describe('list and show', () => {
  it('give the GroupId only of a part of a group, and what is missing, whatever the selection', async () => {
    const [, second, , fourth] = group('G', 5);
    box().add(second, deadLetter({ md: { groupId: 'H', msgFlags: 1 } }), fourth);
    expect((await dlqh(['list', '--json'])).json('message').map(({ groupId }) => groupId)).toEqual([G, null, G]);
    for (const words of [['list', '--limit', '1'], ['list', '--msgid', idOf(fourth)], ['show']]) {
      expect((await dlqh(words)).stdout).toMatch(
        /message [24] of group 470+[^]*2 parts, missing messages 1, 3; its end\.?\n/,
      );
    }
    expect((await dlqh(['show', '--groupid', '0x47', '--json'])).json('message')).toMatchObject([
      { group: { sequence: 2, parts: 2, complete: false } },
      { group: { sequence: 4, parts: 2, complete: false } },
    ]);
  });

  it('show tells the fate of the group, and offers commands for all of it', async () => {
    const [first] = box().add(group('G', 2));
    const table = box().file('site.rul', "BODY('G1') ACTION(DISCARD)\nACTION(RETRY)");
    const show = ['show', '--msgid', idOf(first)];
    expect((await dlqh([...show, '-f', table])).stdout).toContain('different routes (lines 1, 2)');
    await follow((await dlqh(show)).stdout);
    expect(box().bodies('APP.IN')).toEqual(['G1', 'G2']);
  });
});

describe('a dry run says what the run does with groups', () => {
  const heartbeats = "BODY('G1') ACTION(DISCARD)\nACTION(RETRY)";
  it.each([
    [heartbeats, [], { left: 3, moved: 3 }],
    [heartbeats, ['--split-groups'], { discarded: 1, moved: 5 }],
    ['ACTION(RETRY)', ['--limit', '5'], { moved: 4 }],
    ['ACTION(RETRY)', ['--limit', '2'], {}],
    ['ACTION(FWD) FWDQ(&REPLYQ)\nACTION(DISCARD)', [], { left: 3, discarded: 3 }],
    ['ACTION(DISCARD)', ['--max-discards', '5/1h'], { discarded: 3, left: 3 }],
    ['ACTION(DISCARD)', ['--max-discards', '2/1h'], { discarded: 1, left: 5 }],
  ])('under %j %j', async (rules, flags, expected) => {
    const [g, h] = [group('G', 3, { 0: { md: { replyToQ: 'PARKED' } } }), group('H', 2)];
    box().add(g[0], deadLetter(), h, g[1], g[2]);
    const run = ['run', '-f', box().file('site.rul', `RETRYINT(0) WAIT(NO)\n${rules}`), '--json', ...flags];
    const fates: Record<string, number> = {};
    for (const { ifPutsSucceed, count } of (await dlqh([...run, '--dry-run'])).json('route')) {
      fates[ifPutsSucceed] = (fates[ifPutsSucceed] ?? 0) + count;
    }
    expect(fates).toEqual(expected);
    expect((await dlqh(run)).json('totals')).toMatchObject([
      { moved: fates.moved ?? 0, discarded: fates.discarded ?? 0 },
    ]);
  });

  it('and counts the discards of earlier runs towards the limit', async () => {
    const run = ['run', '-f', box().file('site.rul', 'ACTION(DISCARD)'), '--once', '--max-discards', '3/1h'];
    box().add(deadLetter());
    await dlqh(run);
    box().add(group('G', 3));
    expect((await dlqh([...run, '--dry-run'])).stdout).toContain('3 because --max-discards');
  });

  it('and sees groups in a dump of headers alone', async () => {
    box().add(group('G', 3, { 1: { reason: 2051 } }).slice(0, 2));
    const dump = box().file('dump', (await dlqh(['dump', '--headers-only'])).stdout);
    const table = box().file('site.rul', 'REASON(2051) ACTION(DISCARD)');
    const { stdout } = await box().dlqh(['run', '-f', table, '--dry-run', '--from', dump]);
    expect(stdout).toMatch(/2 because the members .*\n.*2 parts, missing its end/);
  });

  it('and a comparison sees that a rule for one member discards nothing', async () => {
    box().add(group('G', 2));
    const [old, next] = [box().file('old.rul', 'ACTION(RETRY)'), box().file('new.rul', heartbeats)];
    const compare = ['run', '--dry-run', '--json', '-f', next, '--compare', old];
    expect((await dlqh(compare)).json('change')).toMatchObject([{ count: 2, after: { fates: [{ fate: 'left' }] } }]);
    expect((await dlqh([...compare, '--split-groups'], 1)).json('change')).toMatchObject([{ count: 1 }]);
  });
});

it('a preview counts the reports that messages with no dead-letter header will raise', async () => {
  const md = { report: 0x900, replyToQ: 'PARKED' };
  box().add(plainMessage({ md }), plainMessage(), deadLetter({ md }));
  const reportsOf = async (...words) => (await dlqh([...words, '--dry-run'])).stdout.match(/\d+ message.*\(CO[AD]\)/g);
  const [cod, coa] = ['D', 'A'].map((letter) => expect.stringMatching(`^1 message .*CO${letter}`));
  expect(await reportsOf('discard', '--all')).toEqual([cod]);
  expect(await reportsOf('move', '--all', '--origin', 'APP.IN')).toEqual([cod, coa]);
  expect(await reportsOf('run', '-f', box().file('site.rul', 'ACTION(RETRY)'), '--origin', 'APP.IN')).toEqual([
    cod,
    coa,
  ]);
  await dlqh(['discard', '--all', '--yes']);
  expect(await reportsOf('restore', '--all')).toEqual([coa]);
});

describe('a transmission queue', () => {
  it.each([PC, HOST])('has a group for each destination of one GroupId, in headers written as %j', async (own) => {
    const member = (queue, sequence) =>
      chained(
        [
          ['MQXQH', { at: { 8: queue, 56: 'QMB' } }],
          ['MQMDE', { at: { 32: 'G', 56: sequence, 64: sequence === 2 ? 24 : 8, 68: -1 } }],
        ],
        'body',
        { own },
      );
    const [, other] = box().add(member('PAY', 1), member('SHIP', 1), member('PAY', 2));
    expect((await dlqh(['summary', '--json'])).json('message-group')).toMatchObject([
      { destQ: 'SHIP', count: 1, complete: false },
      { destQ: 'PAY', count: 2, complete: true },
    ]);
    const { stderr } = await dlqh(['discard', '--msgid', idOf(other), '--yes']);
    expect(stderr).toContain('for SHIP at QMB: 1 part');
    await dlqh(['move', '--all', '--to', 'PARKED', '--keep-header', '--limit', '1', '--yes'], 1);
    expect(box().messages(DLQ)).toHaveLength(2);
  });
});
