import { DLQ, Rig } from '../kit/engine.js';
import { deadLetter } from '../kit/messages.js';

describe('a message that keeps coming back', () => {
  it('keeps its counts when another program takes it between passes and it returns', async () => {
    const rig = new Rig();
    const [{ md }] = rig.add(deadLetter());
    rig.bounce('APP.IN');
    rig.clock.after(15_000, () => {
      rig.qm.take(DLQ);
      rig.add(deadLetter({ md: { msgId: md.raw('msgId') }, at: rig.clock.now() }));
    });
    rig.stopAfter(100);
    await rig.run('RETRYINT(10)\nACTION(RETRY) RETRY(2)');
    expect(rig.puts.map(({ second }) => second)).toEqual([0, 10]);
  });

  it('keeps its counts when another program takes it, and it returns, within one pass', async () => {
    const rig = new Rig();
    const rules = 'RETRYINT(0)\nDESTQ(APP.IN) ACTION(RETRY) RETRY(1)';
    const [{ md }] = rig.add(deadLetter(), deadLetter({ destQ: 'OTHER' }), deadLetter({ destQ: 'OTHER' }));
    const comeBack = () => rig.add(deadLetter({ md: { msgId: md.raw('msgId'), priority: 1 }, at: rig.clock.now() }));
    await rig.once(rules);
    await rig.clock.sleep(5000);
    comeBack();
    let browses = 0;
    rig.intercept = (name) => {
      if (name !== 'browse' || ++browses !== 2) return;
      rig.qm.take(DLQ);
      comeBack();
    };
    await rig.once(rules);
    expect(rig.puts).toHaveLength(1);
  });
});
