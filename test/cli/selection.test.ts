import { dumpMessage } from '../../src/dump/write.js';
import { DLQ } from '../kit/engine.js';
import { deadLetter, plainMessage, rfh2 } from '../kit/messages.js';
import { useSandbox } from '../kit/sandbox.js';

const box = useSandbox();
const dlqh = (args, status = 0) => box().dlqh([...args, '--sandbox', 'box'], { status });
const onDump = (args, status = 0) => box().dlqh([...args, '--from', 'cut'], { status });
const compare = (rules) => [
  'run',
  '--dry-run',
  '-f',
  box().file('new', rules),
  '--compare',
  box().file('old', 'ACTION(IGNORE)'),
];

describe('a dump of headers alone', () => {
  beforeEach(async () => {
    box().add(deadLetter({ format: 'MQHRF2', body: Buffer.concat([rfh2(['<usr><a>1</a></usr>']), Buffer.from('x')]) }));
    await dlqh(['dump', '--headers-only', '--out', 'cut']);
  });

  it('cannot pass a new DISCARD by PROPERTY', async () => {
    const { json } = await onDump([...compare("PROPERTY('a=1') ACTION(DISCARD)"), '--json'], 1);
    expect(json('comparison')).toMatchObject([{ undecided: 1, unsafe: true }]);
    expect((await onDump(['show', '-f', 'new'])).stdout).toContain('No rule can be said to win');
  });

  it.each(["BODY('x')", "PROPERTY('a=1')"])('leaves --where %s undecided, and says so', async (where) => {
    expect((await onDump(['list', '--where', where], 1)).stderr).toContain('passed over 1 message that may match');
    const { json } = await onDump([...compare('ACTION(DISCARD)'), '--where', where, '--json'], 1);
    expect(json('comparison')).toMatchObject([{ seen: 1, undecided: 1, unsafe: true }]);
  });

  it('decides a selection of which another part fails', async () => {
    expect((await onDump(['list', '--where', "BODY('x') AGE(<1h)"], 1)).stderr).not.toContain('passed over');
  });
});

test('a copy that ends inside its MQDLH may have any reason', async () => {
  const letter = deadLetter();
  box().file('cut', Buffer.concat([...dumpMessage({ ...letter, data: letter.data.subarray(0, 100) })]));
  expect((await onDump(['list', '--reason', '2053'], 1)).stderr).toContain('passed over 1 message');
  expect((await dlqh(['load', '--from', 'cut', '--reason', '2053', '--yes'], 1)).stderr).toContain('passed over 1');
  await onDump(compare('ACTION(DISCARD)'), 1);
});

describe('a message with no MQDLH', () => {
  beforeEach(() => void box().add(plainMessage({ body: `${'A'.repeat(3000)} needle` })));

  it('is selected by what it has', async () => {
    await dlqh([
      'discard',
      '--yes',
      '--where',
      "BODY('*needle') FORMAT(MQSTR) AGE(>1h) PERSIST(1) APPLNAME('billing')",
    ]);
    expect(box().messages(DLQ)).toEqual([]);
  });

  it.each(['DESTQ(*)', "DESTQM(' ')", 'REASON(*)'])('is not selected by %s', async (where) => {
    expect((await dlqh(['list', '--where', where], 1)).stderr).toContain('No message');
  });

  it('is in the command that summary gives for its application', async () => {
    box().add(deadLetter(), plainMessage({ md: { putApplName: 'other' } }));
    expect((await dlqh(['summary', '--by', 'application'])).stdout).toMatch(/dlqh list --where .APPLNAME\('billing'\)/);
    expect((await dlqh(['list', '--where', "APPLNAME('billing')", '--json'])).json('message')).toHaveLength(2);
  });
});

test('summary suggests no plain move for messages that are bound for the queue they are on', async () => {
  box().add(deadLetter({ destQ: DLQ }));
  const { stdout } = await dlqh(['summary']);
  expect(stdout).toContain('move --to QUEUE');
  expect(stdout).not.toContain('dlqh move');
});
