import { readdirSync } from 'node:fs';
import { bodyOf, deadLetter } from '../kit/messages.js';
import { useWorkspace } from '../kit/program.js';
import { describeWithStandIn, useStandIn } from '../stand-in/index.js';

const workspace = useWorkspace();
const ONE_SHOT = 'WAIT(NO)\nACTION(RETRY)\n';
const trigger = (queue, userData = '') => `TMC    2${queue.padEnd(548)}${userData.padEnd(128)}${'QMA'.padEnd(48)}`;

describeWithStandIn('dlqh runmqdlq', () => {
  const mq = useStandIn();
  const model = () => mq().queueManager;
  const runmqdlq = (words, options = {}) => workspace().dlqh(['runmqdlq', ...words], { input: ONE_SHOT, ...options });
  const delivered = () => model().messages('APP.IN').map(bodyOf);
  beforeEach(() => {
    for (const queue of ['APP.IN', 'OTHER.DLQ']) model().define(queue);
    model().add('MY.DLQ', deadLetter({ body: 'deadq' }));
    model().add('OTHER.DLQ', deadLetter({ body: 'other' }));
    Object.assign(workspace().env, mq().env);
  });

  it.each([
    ['IBM’s operands', ['OTHER.DLQ', 'QMA'], '', 'other'],
    ['the table', [], 'INPUTQ(OTHER.DLQ) INPUTQM(QMA)', 'other'],
    ['an empty operand, whatever the table says', ['', 'QMA'], 'INPUTQ(OTHER.DLQ)', 'deadq'],
    ['blank operands, whatever the table says', [' ', ' '], 'INPUTQ(OTHER.DLQ) INPUTQM(NO.SUCH)', 'deadq'],
    ['the operands, before a trigger message', ['MY.DLQ', 'QMA', trigger('OTHER.DLQ')], '', 'deadq'],
    ['a trigger message alone', [trigger('OTHER.DLQ', 'caf\uFFFD')], '', 'other'],
  ])('takes its queue from %s', async (_, words, control, body) => {
    await runmqdlq(words, { input: `${control} ${ONE_SHOT}`, env: { DLQH_QUEUE: 'APP.IN' } });
    expect(delivered()).toEqual([body]);
  });

  it('lends dlqh run its names from a trigger message', async () => {
    await workspace().dlqh(['run', '-f', '-', trigger('OTHER.DLQ')], { input: ONE_SHOT });
    expect([delivered(), mq().connects[0].queueManager]).toEqual([['other'], 'QMA']);
  });

  it('binds locally without -c, whatever the environment says', async () => {
    const env = { DLQH_CONNAME: 'localhost(1414)', DLQH_CHANNEL: 'APP.SVRCONN' };
    await runmqdlq([], { env });
    await runmqdlq(['MY.DLQ', '-c', 'QMA'], { env });
    expect(mq().connects).toMatchObject([
      { binding: 'local', channel: '' },
      { binding: 'client', channel: 'APP.SVRCONN' },
    ]);
    await runmqdlq(['--conname', 'localhost(1414)', '--channel', 'C'], { status: 2 });
  });

  it.each([
    [['-u', 'app'], `* s3cret \n${ONE_SHOT}`],
    [['MY.DLQ', '-uapp'], `\uFEFF* s3cret \r\n${ONE_SHOT}`],
    [['-uapp', '-f', 'site.rul'], '* s3cret \r\n'],
  ])('reads the password from the first line with %j', async (words, input) => {
    workspace().file('site.rul', ONE_SHOT);
    await runmqdlq(words, { input });
    expect([mq().connects[0], delivered()]).toMatchObject([{ user: 'app', password: '* s3cret ' }, ['deadq']]);
  });

  it('counts the password’s line in a diagnostic, and never quotes it', async () => {
    const { output } = await runmqdlq(['-u', 'app'], { input: 's3cret +\nACTION(RETRI)\n', status: 2 });
    expect(output).toContain('<stdin>:2:');
    expect(output).not.toContain('s3cret');
  });

  it('keeps a journal only when one is named', async () => {
    await runmqdlq([]);
    expect(readdirSync(workspace().folder)).toEqual([]);
    await runmqdlq(['OTHER.DLQ', '--journal', 'journal.db']);
    expect((await workspace().dlqh(['history', '--journal', 'journal.db', '--json'])).json('attempt')).toHaveLength(1);
  });

  it('ends when its connection is broken', async () => {
    const { printed, ended } = workspace().start(['runmqdlq'], { input: 'ACTION(RETRY)' });
    await printed(/moved to/);
    model().breakConnections();
    expect(await ended).toMatchObject({ status: 3, stderr: expect.stringContaining('MQRC_CONNECTION_BROKEN') });
  });
});
