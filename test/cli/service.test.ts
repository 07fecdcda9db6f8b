import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { letters } from '../kit/engine.js';
import { deadLetter, numbered } from '../kit/messages.js';
import { useWorkspace } from '../kit/program.js';
import { describeWithStandIn, useStandIn } from '../stand-in/index.js';

const workspace = useWorkspace();

describeWithStandIn('dlqh run as a service', () => {
  const mq = useStandIn();
  const model = () => mq().queueManager;
  const command = (rules, ...flags) => ['run', '-f', workspace().file('site.rul', rules), ...flags];
  beforeEach(() => {
    for (const queue of ['APP.IN', 'PARKED']) model().define(queue);
    Object.assign(workspace().env, mq().env);
  });

  async function monitored(rules, ...flags) {
    const handler = workspace().start(command(rules, '--listen', '0', ...flags));
    let stderr = '';
    handler.child.stderr.on('data', (chunk) => (stderr += chunk));
    await handler.printed(/http:\S+\n[^]*(On MY|Trying again)/);
    const url = new URL(/http:\S+/.exec(stderr)[0]);
    const ask = (path, options?) => fetch(new URL(path, url), options);
    return { ...handler, url, ask, metrics: async () => (await ask('/metrics')).text() };
  }

  it('serves its state on loopback, with no id or body', async () => {
    const resting = deadLetter({ body: 'SECRET', reason: 2035 });
    model().addAll('MY.DLQ', [resting, deadLetter()]);
    const { printed, url, ask, metrics } = await monitored('REASON(2053) ACTION(RETRY)\nACTION(IGNORE)');
    await printed(/moved to/);
    const text = await metrics();
    expect(text).toMatch(/^dlqh_messages\{reason="MQRC_NOT_AUTHORIZED",destination="APP\.IN",.*\} 1$/m);
    expect(text).toMatch(/^dlqh_attempts_total\{rule="1",action="RETRY",outcome="moved",.*\} 1$/m);
    expect(text).not.toMatch(new RegExp(`SECRET|${resting.md.hex('msgId')}|^(?!#|dlqh_|$)`, 'im'));
    const statuses = [ask('/healthz'), ask('/readyz?x'), ask('/other'), ask('/metrics', { method: 'POST' })];
    expect([url.hostname, ...(await Promise.all(statuses)).map(({ status }) => status)]).toEqual([
      '127.0.0.1',
      200,
      200,
      404,
      405,
    ]);
  });

  it('is alive but not ready during an outage, and counts a commit in doubt', async () => {
    const { printed, ask, metrics } = await monitored('ACTION(RETRY)');
    const commit = model().observe(({ type, queue }) => type === 'arrived' && queue === 'APP.IN' && model().stop());
    mq().next('commit', { cut: 'after' });
    model().add('MY.DLQ', deadLetter());
    await printed(/Trying again/);
    commit();
    expect([(await ask('/healthz')).status, (await ask('/readyz')).status]).toEqual([200, 503]);
    expect(await metrics()).toMatch(/^dlqh_connected\{.*\} 0$[^]*^dlqh_in_doubt_commits_total\{.*\} 1$/m);
  });

  it('waits for a queue manager that is not up yet, but not for one that refuses it', async () => {
    model().stop();
    model().add('MY.DLQ', deadLetter());
    const { printed, ask } = await monitored('ACTION(RETRY)');
    expect([(await ask('/healthz')).status, (await ask('/readyz')).status]).toEqual([200, 503]);
    model().start();
    await printed(/moved to/);
    await workspace().dlqh([...command('ACTION(RETRY)', '--listen', '0'), 'NO.SUCH.QM'], { status: 3 });
  });

  it('goes on, and ends on a signal, whatever is sent to its port', async () => {
    const { printed, url, child, ended } = await monitored('ACTION(RETRY)');
    const send = (bytes) =>
      connect(Number(url.port), url.hostname)
        .on('error', () => {})
        .resume()
        .setNoDelay()
        .write(bytes);
    for (const bytes of [
      '\0\xff junk\r\n\r\n',
      'GET //[ HTTP/1.1\r\nHost: x\r\n\r\n',
      'GET /metrics HTTP/1.1\r\n',
      `GET /${'x'.repeat(100_000)}`,
    ])
      send(bytes);
    model().add('MY.DLQ', deadLetter());
    await printed(/moved to/);
    child.kill('SIGTERM');
    expect((await ended).status).toBe(0);
  });

  it('stops at start, before it connects, if its port is taken or a flag is wrong', async () => {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const slips = [
      ['--listen', String(server.address().port)],
      ['--listen', ':80'],
      ['--listen', '70000'],
      ['--max-discards', '10'],
      ['--max-discards', '10/0'],
    ];
    await Promise.all(
      slips.map((flags) => workspace().dlqh(command('ACTION(RETRY)', ...flags), { status: 2 })),
    ).finally(() => server.close());
    expect(mq().connects).toEqual([]);
  });

  it('keeps its table when a new one is bad, and records each attempt under the table that made it', async () => {
    const { child, printed, metrics } = await monitored('ACTION(RETRY)');
    const reloadAndSend = async (rules, said, done) => {
      workspace().file('site.rul', rules);
      child.kill('SIGHUP');
      await printed(said);
      model().add('MY.DLQ', deadLetter());
      await printed(done);
    };
    await reloadAndSend('ACTION(DISCARD', /missing-bracket[^]*old table stays/, /moved to APP\.IN/);
    expect(await metrics()).toMatch(/^dlqh_last_reload_successful\{.*\} 0$/m);
    await reloadAndSend('ACTION(FWD) FWDQ(PARKED)', /Reloaded site\.rul/, /moved to PARKED/);
    const attempts = (await workspace().dlqh(['history', '--json'])).json('attempt');
    expect(new Set(attempts.map(({ tableHash }) => tableHash)).size).toBe(2);
  });

  it('holds to --max-discards across restarts, and says so', async () => {
    model().addAll('MY.DLQ', letters(numbered(5)));
    const words = command('ACTION(DISCARD)', '--once', '--max-discards', '3/h');
    await workspace().dlqh(words);
    expect((await workspace().dlqh(words)).stderr).toMatch(/stays: not discarded, because --max-discards/);
    expect(model().depth('MY.DLQ')).toBe(2);
  });

  it('starts each line of its log with the time in UTC, off a terminal', async () => {
    model().add('MY.DLQ', deadLetter({ destQ: 'MISSING' }));
    const { output } = await workspace().dlqh(command('ACTION(RETRY)', '--once'), { env: { TZ: 'Asia/Tokyo' } });
    expect(
      output
        .trimEnd()
        .split('\n')
        .filter((line) => !/^\d{4}-\d\d-\d\dT[\d:.]{12}Z /.test(line)),
    ).toEqual([]);
    expect(output).toMatch(/refuses messages/);
  });
});
