import { type Site, useConnectedProgram } from '../kit/connected.js';
import { deadLetter, numbered } from '../kit/messages.js';
import { describeWithStandIn } from '../stand-in/index.js';

const RULES = 'RETRYINT(1)\nACTION(RETRY)\nACTION(DISCARD)';
const BODIES = numbered(300);

describeWithStandIn('three handlers on one queue', () => {
  let site: Site;
  useConnectedProgram((fresh) => (site = fresh));
  beforeEach(() => site.qm.define('AUDIT'));

  const start = (journal, ...words) =>
    site.workspace.start(site.runArgs(RULES, '--json', '--batch', '20', '--journal', journal, ...words));

  /** Resolves at the first MQI call that finds it true. A handler that waits makes one at least twice a second. */
  const until = (isSo) => new Promise<void>((done) => (site.mq.intercept = () => void (isSo() && done())));

  async function stop(handlers) {
    for (const { child } of handlers) child.kill('SIGTERM');
    const results = await Promise.all(handlers.map(({ ended }) => ended));
    expect(results.map(({ status }) => status)).toEqual(handlers.map(() => 0));
    await site.mq.idle();
    return results;
  }

  const moments = [
    ['between its puts', 'get', 30],
    ['as it commits', 'commit', 2],
  ] as const;
  const journals = [
    ['a shared journal', ['one.db', 'one.db', 'one.db']],
    ['a journal each', ['a.db', 'b.db', 'c.db']],
  ] as const;

  describe.each(journals)('with %s', (_, [first, ...others]) => {
    it.each(moments)('lose and double nothing, and leave one trail, when one is killed %s', async (_, verb, nth) => {
      const sent = site.add(BODIES.map((body) => deadLetter({ body })));
      // The victim starts alone, so the call that is held is its own, and the others meet its open unit of work.
      let release: () => void;
      const hold = new Promise<void>((done) => (release = done));
      const victim = start(first, '--audit-queue', 'AUDIT');
      await new Promise<void>((reached) => {
        site.mq.intercept = (call) => (call.verb === verb && call.count === nth ? (reached(), { hold }) : undefined);
      });
      const settled = site.bodies('APP.IN').length;
      expect(site.qm.depth('APP.IN')).toBeGreaterThan(settled);

      const rivals = others.map((journal) => start(journal, '--audit-queue', 'AUDIT'));
      const connected = Promise.all(rivals.map(({ printed }) => printed(/On MY\.DLQ/)));
      await Promise.all([connected, until(() => site.bodies('APP.IN').length > settled + 100)]);
      victim.child.kill('SIGKILL');
      expect((await victim.ended).status).toBe('SIGKILL');
      release();
      await until(() => site.bodies('APP.IN').length >= BODIES.length);
      await stop(rivals);

      expect([site.bodies('APP.IN').sort(), site.bodies('MY.DLQ')]).toEqual([[...BODIES].sort(), []]);
      const trail = site.bodies('AUDIT').map((text) => JSON.parse(text));
      expect(trail.map(({ msgId, outcome }) => `${msgId} ${outcome}`).sort()).toEqual(
        sent.map(({ md }) => `${md.hex('msgId')} moved`).sort(),
      );
    });
  });

  it('split the work by --where, each in order, and leave what none selects', async () => {
    const targets = ['PAY.IN', 'ORDER.IN', 'STOCK.IN'];
    targets.forEach((target) => site.qm.define(target));
    site.add(
      deadLetter({ body: 'nobody’s' }),
      numbered(100).flatMap((body) => targets.map((destQ) => deadLetter({ body, destQ }))),
    );
    const handlers = targets.map((target) => start('one.db', '--where', `DESTQ(${target.replace('IN', '*')})`));
    await until(() => targets.every((target) => site.bodies(target).length === 100));
    const results = await stop(handlers);
    expect(results.map(({ json }) => [...new Set(json('attempt').map(({ target }) => target))])).toEqual(
      targets.map((target) => [target]),
    );
    expect(targets.map(site.bodies)).toEqual(targets.map(() => numbered(100)));
    expect(site.bodies('MY.DLQ')).toEqual(['nobody’s']);
  });
});
