import { MEANINGFUL_REASONS, lostReplyMeaning, meaningOf } from '../../src/message/reasons.js';

it('says of each common reason, in a line that fits a terminal, whether to retry', () => {
  expect(MEANINGFUL_REASONS.length).toBeGreaterThanOrEqual(20);
  for (const reason of MEANINGFUL_REASONS) expect(meaningOf(reason).retry).not.toBe('unknown');
  for (const reason of [...MEANINGFUL_REASONS, undefined, 2195, 999_999]) {
    expect(meaningOf(reason).text).toMatch(/^(?=.*retr(y|ied)).{20,78}$/i);
  }
});

it.each([
  [2053, 'yes'],
  [2085, 'after-fix'],
  [265, 'after-fix'],
  [2063, 'no'],
  [2362, 'no'],
  [2195, 'unknown'],
  [-7, 'unknown'],
])('whether a retry helps reason %i: %s', (reason, retry) => expect(meaningOf(reason).retry).toBe(retry));

it('takes a reply for lost only if its queue was temporary and has gone', () => {
  expect(lostReplyMeaning(2085, 'AMQ.65F1')?.retry).toBe('no');
  expect(lostReplyMeaning(2053, 'AMQ.65F1')).toBeUndefined();
  expect(lostReplyMeaning(2085, 'AMQP.IN')).toBeUndefined();
});
