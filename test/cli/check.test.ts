import { truncateSync } from 'node:fs';
import { useWorkspace } from '../kit/program.js';

const workspace = useWorkspace();
const good = () => workspace().file('good.rul', 'REASON(2053) ACTION(RETRY)\nACTION(IGNORE)\n');
const bad = () => workspace().file('bad.rul', 'ACTION(RETRY)\nREASON(MQRC_Q_FUL) ACTION(DISCARD)\n');
const check = (args, options = {}) => workspace().dlqh(['check', ...args], options);

test('counts the rules of each good table, stdin among them', async () => {
  const { stdout, stderr } = await check([good(), '-', workspace().file('007', 'ACTION(RETRY)')], {
    input: 'ACTION(IGNORE)',
  });
  expect(stdout).toBe('good.rul: valid, 2 rules\n<stdin>: valid, 1 rule\n007: valid, 1 rule\n');
  expect(stderr).toBe('');
});

test('exits 0 on a warning', async () => {
  const { stdout } = await check(['-'], { input: 'ACTION(RETRY) CONVERT(YES)' });
  expect(stdout).toMatch(/^<stdin>:1:15 warning no-conversion.*<stdin>: valid, 1 rule, 1 warning\n$/s);
});

test('exits 1 on a fault, and goes on to the next table', async () => {
  const { stdout } = await check([bad(), good()], { status: 1 });
  expect(stdout).toMatch(/^bad\.rul:2:8 error bad-value: .*did you mean MQRC_Q_FULL\?/);
  expect(stdout).toContain('bad.rul: not valid, 1 error\ngood.rul: valid');
});

test('exits 2 on files that it cannot read, and still checks the rest', async () => {
  const { stdout, stderr } = await check(['absent.rul', '.', bad()], { status: 2 });
  expect(stderr).toMatch(/absent\.rul: no such file.*\n.*it is a folder/);
  expect(stdout).toContain('bad.rul: not valid');
});

test('writes JSON Lines', async () => {
  const { json } = await check(['--json', bad(), good()], { status: 1 });
  expect(json('diagnostic')).toMatchObject([
    {
      file: 'bad.rul',
      line: 2,
      column: 8,
      severity: 'error',
      code: 'bad-value',
      message: expect.stringContaining('MQRC_Q_FUL'),
    },
  ]);
  expect(json('table')).toMatchObject([
    { file: 'bad.rul', valid: false, rules: null },
    { file: 'good.rul', valid: true, rules: 2 },
  ]);
});

test('refuses a file or a stream that is too large', async () => {
  truncateSync(workspace().path(good()), 8 * 1024 * 1024);
  const { json } = await check(['--json', 'good.rul', '-'], { status: 1, input: 'ACTION(IGNORE)\n'.repeat(200_000) });
  expect(json('diagnostic').map(({ code }) => code)).toEqual(['too-large', 'too-large']);
});

test.each([[[]], [['-', '-']], [['']]])('takes %j for bad usage', async (args) => {
  expect((await check(args, { status: 2, input: 'ACTION(IGNORE)' })).stdout).toBe('');
});

test('needs no native module', async () => {
  expect((await check([good()], { env: { NODE_OPTIONS: '--no-addons' } })).stdout).toContain('valid');
});

test('exits 1 on a warning with --strict, unless a comment allows it', async () => {
  const { stdout } = await check(['--strict', '-'], { status: 1, input: 'ACTION(DISCARD)' });
  expect(stdout).toMatch(/warning discards-persistent.*1 warning, which --strict refuses\n$/s);
  await check(['--strict', '-'], { input: '* dlqh: allow discards-persistent\nACTION(DISCARD)' });
});

test('says whether a table is portable', async () => {
  const options = { status: 1, input: 'ACTION(LEAVE)\n' };
  expect((await check(['--portable', good(), '-'], options)).stdout).toMatch(
    /^good\.rul: valid, 2 rules, portable\n.*write IGNORE.*valid, 1 rule, not portable, 1 error\n$/s,
  );
  const { json } = await check(['--portable', '--format', 'json', '-'], options);
  expect(json('table')).toMatchObject([{ valid: true, portable: false, passed: false }]);
});

test('annotates for GitHub, and names a file nowhere else', async () => {
  const { stdout, stderr } = await check(['--format', 'github', bad(), good(), '##[error]absent'], { status: 2 });
  expect(stdout.split('\n')).toEqual([
    expect.stringMatching(/^::error file=bad\.rul,line=2,col=8,endColumn=17,title=bad-value::REASON: /),
    expect.stringMatching(/^::error title=dlqh check::Cannot read/),
    '1 of 3 tables passed.',
    '',
  ]);
  expect(stderr).toBe('');
});

test.each([[['--format', 'xml']], [['--json', '--format', 'github']]])('refuses %j', async (flags) => {
  expect((await check([...flags, good()], { status: 2 })).stdout).toBe('');
});

test('run starts with a few of the warnings, that of a loss among them', async () => {
  const rules = workspace().file('many.rul', `${'DESTQ(a) ACTION(RETRY)\n'.repeat(300)}ACTION(DISCARD)\n`);
  await workspace().dlqh(['sandbox', 'create', 'box']);
  const { stderr } = await workspace().dlqh(['run', '--sandbox', 'box', '--once', '-f', rules]);
  expect(stderr.match(/ warning /g)).toHaveLength(5);
  expect(stderr).toMatch(/discards-persistent.*296 more diagnostics not shown/s);
});
