import { getEventListeners } from 'node:events';
import { startHandler } from '../../src/ops/run/handler.js';
import { compile } from '../../src/ops/table.js';
import { DLQ, Rig } from '../kit/engine.js';
import { deadLetter } from '../kit/messages.js';

function start(signal: AbortSignal, rules: string) {
  const rig = new Rig();
  rig.add(deadLetter());
  const request = { table: compile(rules), connector: { connect: rig.connect }, queue: DLQ, 'no-journal': true };
  return { rig, handler: startHandler(request, { signal, world: { clock: rig.clock } }) };
}

it('ends when its signal aborts', async () => {
  const stopper = new AbortController();
  const { rig, handler } = start(stopper.signal, 'ACTION(RETRY)');
  rig.clock.after(5000, () => stopper.abort());
  expect([await handler.done, rig.bodies('APP.IN')]).toEqual(['stopped', ['body']]);
});

it('moves nothing if its signal has aborted already', async () => {
  const { rig, handler } = start(AbortSignal.abort(), 'ACTION(RETRY)');
  await handler.done;
  expect(rig.bodies(DLQ)).toEqual(['body']);
});

it('lets go of the signal when it ends by itself', async () => {
  const { signal } = new AbortController();
  const { handler } = start(signal, 'WAIT(NO)\nACTION(RETRY)');
  expect([await handler.done, getEventListeners(signal, 'abort')]).toEqual(['quiet', []]);
});
