import { letters } from '../kit/engine.js';
import { deadLetter } from '../kit/messages.js';
import { useSandbox } from '../kit/sandbox.js';

const box = useSandbox();
const move = (words, status = 0) => box().dlqh(['move', '--sandbox', 'box', ...words], { status });

describe('dlqh move', () => {
  it('acts at once on an id that matches one message', async () => {
    const [, chosen] = box().add(letters(['a', 'b']));
    await move(['--msgid', `ID:${chosen.md.hex('msgId').toLowerCase()}`]);
    expect([box().bodies('APP.IN'), box().bodies('MY.DLQ')]).toEqual([['b'], ['a']]);
  });

  it('shows what it found, and off a terminal needs --yes for anything else', async () => {
    const [first] = box().add(letters(['a', 'b'], { md: { msgId: 'same' } }));
    const { stderr } = await move(['--msgid', first.md.hex('msgId')], 1);
    expect(stderr).toMatch(/Found 2 messages:\n {2}2 MQRC_Q_FULL for APP\.IN: to APP\.IN, header stripped[^]*--yes/);
    expect(box().bodies('MY.DLQ')).toEqual(['a', 'b']);
  });

  it('takes the messages for which every selection flag holds', async () => {
    const md = { correlId: Buffer.from('1e10', 'hex') };
    box().add(
      deadLetter({ body: 'all', md }),
      deadLetter({ body: 'other id' }),
      deadLetter({ body: 'other reason', md, reason: 2051 }),
      deadLetter({ body: 'other queue', md, destQ: 'app.in' }),
      deadLetter({ body: 'not persistent', md: { ...md, persistence: 0 } }),
    );
    await move(['--correlid', '1e10', '--reason', 'MQRC_Q_FULL', '--destq', 'APP.*', '--where', 'PERSIST(1)']);
    expect(box().bodies('APP.IN')).toEqual(['all']);
  });

  it.each([
    [[]],
    [['--limit', '1']],
    [['--all=false']],
    [['--msgid', '']],
    [['--msgid']],
    [['--correlid', '00']],
    [['--msgid', 'AB', '--msgid', 'CD']],
    [['--destq', ' ']],
    [['--reason', '']],
    [['--where', ' ']],
    [['--where', 'ACTION(RETRY)']],
    [['--all', '--to', 'PARKED']],
    [['--all', '--to', '', '--keep-header']],
    [['--all', '--keep-header']],
    [['QMA', 'MY.DLQ', '--all', '--queue', 'PARKED']],
    [['--all', '--to', 'PARKED', '--keep-header', '--strip-header']],
  ])('refuses %j, and never takes it for any message', async (words) => {
    box().add(deadLetter({ body: 'kept' }));
    await move(['--yes', ...words], 2);
    expect(box().bodies('MY.DLQ')).toEqual(['kept']);
  });

  it.each([
    ['--keep-header', 'MQDEAD'],
    ['--strip-header', 'MQSTR'],
  ])('sends messages elsewhere with %s', async (flag, format) => {
    box().add(deadLetter());
    await move(['--all', '--yes', '--to', 'PARKED', flag]);
    expect(
      box()
        .messages('PARKED')
        .map(({ md }) => md.text('format')),
    ).toEqual([format]);
  });

  it('exits 1 when nothing matches, or a message stays', async () => {
    box().add(deadLetter({ destQ: 'MISSING' }));
    expect((await move(['--msgid', 'AB'], 1)).stderr).toMatch(/No message/);
    expect((await move(['--all', '--yes'], 1)).stdout).toMatch(/MQRC_UNKNOWN_OBJECT_NAME/);
  });

  it('lists its plan in a dry run, up to the limit', async () => {
    const [first] = box().add(letters(['a', 'b']));
    const { json } = await move(['--all', '--limit', '1', '--dry-run', '--json']);
    expect(json('planned')).toMatchObject([{ msgId: first.md.hex('msgId'), target: 'APP.IN' }]);
    expect(box().bodies('MY.DLQ')).toEqual(['a', 'b']);
  });
});
