import { stampOfTime } from '../../src/message/time.js';
import { DLQ, Rig } from '../kit/engine.js';
import { deadLetter, numbered, plainMessage } from '../kit/messages.js';

const RULES =
  'RETRYINT(10) WAIT(NO)\nREASON(MQRC_BACKOUT_THRESHOLD_REACHED) DESTQ(APP.IN) ACTION(RETRY) RETRY(2)\nACTION(DISCARD)';

describe('on a backout queue', () => {
  it('a message with no header goes to its origin as it is, and a broken header is not taken for none', async () => {
    const rig = new Rig();
    const broken = deadLetter();
    const [sent] = rig.add(plainMessage(), { md: broken.md, data: broken.data.subarray(0, 100), length: 100 });
    await rig.once(RULES, { origin: 'APP.IN' });
    expect(rig.qm.messages('APP.IN').map(({ md, data }) => [md.bytes, data])).toEqual([[sent.md.bytes, sent.data]]);
    expect(rig.qm.depth(DLQ)).toBe(1);
  });

  it('a poison message is caught even if it returns with a new put time', async () => {
    const rig = new Rig();
    rig.add(plainMessage());
    rig.qm.observe(({ type, queue }) => {
      if (type !== 'arrived' || queue !== 'APP.IN') return;
      const message = rig.qm.take(queue);
      rig.add({ ...message, md: message.md.with(stampOfTime(rig.clock.now())) });
    });
    await rig.run(RULES, { origin: 'APP.IN' });
    expect([rig.puts.map(({ second }) => second), rig.qm.depth(DLQ)]).toEqual([[0, 10], 1]);
  });

  it('poison messages that return are delivered as often as the rule allows, and never discarded', async () => {
    const rig = new Rig();
    rig.add(numbered(250).map((body) => plainMessage({ body })));
    rig.qm.observe(({ type, queue }) => type === 'arrived' && queue === 'APP.IN' && rig.add(rig.qm.take(queue)));
    await rig.run(RULES, { origin: 'APP.IN' });
    expect([rig.puts.length, rig.qm.depth(DLQ)]).toEqual([500, 250]);
  });
});
