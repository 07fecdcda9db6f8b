import { existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { dumpHeader, dumpMessage } from '../../src/dump/write.js';
import { fileOf } from '../cases/kit.js';
import { deadLetter } from '../kit/messages.js';
import { useWorkspace } from '../kit/program.js';

const workspace = useWorkspace();
const dlqh = (args, status = 0) => workspace().dlqh(['test', ...args], { status });
const read = (name) => readFileSync(workspace().path(name), 'utf8');

function site(cases = fileOf(), rules = 'ACTION(RETRY)\nACTION(IGNORE)') {
  workspace().file('site.rul', rules);
  return workspace().file('site.test.yaml', cases);
}

test('every shipped table has cases that pass and reach all its rules', async () => {
  const { json } = await dlqh(['--strict', '--json', resolve('rules')]);
  const tables = readdirSync('rules').filter((name) => name.endsWith('.rul'));
  expect(json('coverage').map(({ table }) => table)).toEqual(tables.sort().map((name) => resolve('rules', name)));
  expect(json('tests')).toMatchObject([{ failed: 0, unreached: 0 }]);
});

test("the manual's example passes, and fails as the manual shows", async () => {
  const [rules, cases, failure] = readFileSync('docs/testing.md', 'utf8')
    .split(/```.*\n/)
    .filter((_, index) => index % 2);
  expect((await dlqh([site(cases, rules)])).stdout).toContain('2 cases: 2 passed, 0 failed; 2 of 2 rules reached');
  expect((await dlqh([site(cases, rules.replace('RETRY(5)', 'RETRY(2)'))], 1)).stdout).toContain(failure);
});

test('reports what no case reaches, and fails on it only with --strict', async () => {
  site();
  workspace().file('other.rul', 'ACTION(IGNORE)');
  const { stdout } = await dlqh(['.']);
  expect(stdout).toContain('site.rul:2: no case reaches this rule\nother.rul: this table has no cases\n');
  await dlqh(['--strict', 'site.test.yaml'], 1);
});

test('finds case files in folders, each once, with tables and dumps relative to them', async () => {
  site();
  mkdirSync(workspace().path('more'));
  const dump = [dumpHeader({ queueManager: 'QMA', queue: 'DLQ' }, 0), ...dumpMessage(deadLetter({ destQMgr: 'QMA' }))];
  workspace().file(join('more', 'one.dump'), Buffer.concat(dump));
  const keys = { message: '{ dump: one.dump }', queues: '{ APP.IN: 2053 }', expect: '{ fate: left }' };
  workspace().file(join('more', 'b.test.yml'), `table: ../site.rul\n${fileOf(keys)}`);
  const { json } = await dlqh(['--json', '--strict', '.', 'site.test.yaml']);
  expect(json('case')).toMatchObject([
    { line: 3, fate: 'left', ruleLine: 2, steps: [{ target: 'APP.IN', outcome: 'failed', mqReason: 2053 }] },
    { file: 'site.test.yaml', passed: true, target: 'APP.IN', targetQMgr: null, header: 'stripped', seconds: 0 },
  ]);
  expect(json('coverage')).toMatchObject([{ rules: 2, unreachedLines: [] }]);
});

test('fails when a folder has no cases, even beside one that has', async () => {
  mkdirSync(workspace().path('empty'));
  expect((await dlqh(['empty'], 1)).stderr).toContain('No case ran');
  await dlqh(['empty', site()], 1);
});

test('names the file and line of every faulty input, and runs nothing', async () => {
  const file = (name, text) => workspace().file(name, text);
  file('broken.rul', 'ACTION(RETRY');
  const files = [
    site(),
    file('lone.test.yaml', fileOf()),
    file('a.yaml', `${fileOf()}table: broken.rul`),
    file('b.yaml', `table: site.rul\n${fileOf({ message: '{ dump: gone.dump }' })}`),
    file('c.yaml', `table: site.rul\n${fileOf({ message: '{ dump: site.rul }' })}`),
    file('d.yaml', fileOf({ expect: '{ fat: left }' })),
    'gone.yaml',
    'site.rul',
  ];
  const { stdout, stderr } = await dlqh(['--junit', 'report.xml', ...files], 2);
  expect(stdout).toBe('');
  for (const text of [
    'lone.test.yaml:1: Cannot read the rules table lone.rul',
    'error missing-bracket',
    'a.yaml:5: The rules table broken.rul has 1 error',
    'b.yaml:4: Cannot read the dump gone.dump',
    'c.yaml:4: site.rul:1: this is neither',
    'd.yaml:4: fat: unknown key; did you mean fate?',
    'gone.yaml: cannot read this case file',
    'site.rul: this is a table; name its case file, site.test.yaml',
  ]) {
    expect(stderr).toContain(text);
  }
  expect(read('report.xml')).toContain('tests="7" failures="0" errors="7"');
});

test('keeps any name as text, on the terminal and in JUnit', async () => {
  const name = String.raw`"<a>&\"]]>\e[2J\n\0\uFFFF\uD800 é"`;
  const cases = fileOf({ expect: '{ fate: left }' }).replace('one', name) + fileOf().replace('cases:\n', '');
  const { stdout } = await dlqh(['--junit', join('out', 'report.xml'), site(cases)], 1);
  expect(stdout).toContain(String.raw`\x1B[2J\x0A`);
  const xml = read(join('out', 'report.xml'));
  expect(xml).toContain('<testsuite name="site.test.yaml" tests="2" failures="1" errors="0">');
  expect(xml).toContain('name="&#60;a&#62;&#38;&#34;]]&#62;\\x1B[2J\\x0A\\x00\uFFFD\\u{D800} é"');
  expect(xml).toMatch(/<failure message="Expected fate left, but got moved.">[^<]*line 1: put to APP.IN<\/failure>/);
});

test('does not write its report over a case file', async () => {
  await dlqh(['--junit', 'first.test.yaml', site()], 2);
  expect(existsSync(workspace().path('first.test.yaml'))).toBe(false);
});
