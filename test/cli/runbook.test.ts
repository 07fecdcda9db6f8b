import { readFileSync } from 'node:fs';
import { split } from 'shlex';
import { DLQ } from '../kit/engine.js';
import { deadLetter, numbered, plainMessage } from '../kit/messages.js';
import { useSandbox } from '../kit/sandbox.js';

const box = useSandbox();
const SECTIONS = readFileSync('docs/runbook.md', 'utf8').split(/^## /m).slice(1);

/** Runs a section's commands on the sandbox, and says yes when asked. Each must exit 0. */
async function follow(title, message?, edit = (text) => text) {
  const section = SECTIONS.find((text) => text.startsWith(title));
  let printed = '';
  for (const line of section.match(/(?<=^ +dlqh ).*/gm)) {
    const [command, file] = line.replace('MSGID', message?.md.hex('msgId')).split(' > ');
    const words = split(command);
    const yes = ['move', 'discard', 'repair'].includes(words[0]) ? ['--yes'] : [];
    const { stdout } = await box().dlqh([...words, ...yes, '--sandbox', 'box']);
    if (file) box().file(file, edit(stdout));
    printed += stdout;
  }
  return printed;
}

const fill = (queue, messages) => box().change((qm) => (qm.define(queue), qm.addAll(queue, messages)));

it('every section is tested', () => expect(SECTIONS).toHaveLength(4));

it('the queue is filling', async () => {
  box().add(
    numbered(12).map((body) => deadLetter({ body })),
    deadLetter({ reason: 2051, body: 'held' }),
    deadLetter({ reason: 2085, destQ: 'AMQ.1' }),
  );
  await follow('The queue is filling');
  expect([DLQ, 'APP.IN', 'PARKED'].map(box().bodies)).toEqual([[], numbered(12), ['held']]);
});

it('one message is missing', async () => {
  const [, wanted] = box().add(deadLetter({ body: 'other' }), deadLetter({ body: '<id>ORDER-4711</id>' }));
  box().file('site.rul', 'REASON(2051) ACTION(RETRY)');
  expect(await follow('One message is missing', wanted)).toMatch(/No rule matches/);
  expect([DLQ, 'APP.IN'].map(box().bodies)).toEqual([['other'], ['<id>ORDER-4711</id>']]);
});

it('a poison message', async () => {
  const poison = plainMessage({ body: 'total=ten' });
  fill('APP.BACKOUT', [poison, plainMessage({ body: 'sound' }), plainMessage({ md: { putApplName: 'other' } })]);
  box().change((qm) => qm.alter('APP.IN', { backoutQueue: 'APP.BACKOUT', backoutThreshold: 3 }));
  await follow('A poison message', poison, (text) => text.replace('ten', '10'));
  expect(['APP.IN', 'APP.BACKOUT'].map(box().bodies)).toEqual([['total=10', 'sound'], ['body']]);
});

it('AMS errors', async () => {
  fill(
    'SYSTEM.PROTECTION.ERROR.QUEUE',
    numbered(3, 'PDMQ').map((body) => deadLetter({ reason: 2063, body })),
  );
  // A sandbox keeps no aliases.
  fill('APP.IN.NOPOLICY', []);
  await follow('AMS errors');
  expect(['APP.IN.NOPOLICY', 'APP.IN'].map(box().bodies)).toEqual([numbered(3, 'PDMQ'), []]);
});
