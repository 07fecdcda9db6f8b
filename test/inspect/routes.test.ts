import { countRoutes } from '../../src/inspect/routes.js';
import { tableOf } from '../kit/engine.js';
import { deadLetter, plainMessage } from '../kit/messages.js';

async function routes(rules, letters, limit = Infinity) {
  const counted = await countRoutes(letters, tableOf(rules), {
    input: { queueManager: 'QMA', queue: 'MY.DLQ' },
    now: 0,
    limit,
  });
  return counted.map((route) => [
    route.rules.map(({ line }) => line),
    route.count,
    route.ifPutsSucceed.kind,
    route.ifPutsFail.kind,
  ]);
}

describe('a dry run', () => {
  it('counts messages by the rules that they meet, with both fates', async () => {
    const letters = [deadLetter({ reason: 2035 }), deadLetter(), deadLetter(), plainMessage()];
    expect(await routes('REASON(2053) ACTION(RETRY)\nACTION(DISCARD)\nACTION(IGNORE)', letters)).toEqual([
      [[1, 2], 2, 'put', 'discarded'],
      [[2], 1, 'discarded', 'discarded'],
      [[], 1, 'rests', 'rests'],
    ]);
  });

  it('knows that a forward to the input queue leaves a message there', async () => {
    expect(await routes('ACTION(FWD) FWDQ(MY.DLQ)\nACTION(DISCARD)', [deadLetter()])).toEqual([
      [[1, 2], 1, 'rests', 'rests'],
    ]);
  });

  it('stops where the limit would stop the run', async () => {
    expect(await routes('ACTION(RETRY)', [deadLetter(), deadLetter(), deadLetter()], 2)).toEqual([
      [[1], 2, 'put', 'rests'],
    ]);
  });
});
