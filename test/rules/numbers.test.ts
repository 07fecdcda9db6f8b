import { parseReason } from '../../src/rules/numbers.js';

test.each([
  ['2053', 2053],
  ['70000', 70_000],
  ['MQRC_Q_FULL', 2053],
  [' q_full ', 2053],
  ['mqfb_expiration', 258],
  ['appl_cannot_be_started', 265],
  ['none', 0],
])('the reason %j is %d', (text, value) => expect(parseReason(text)).toEqual({ value }));

test.each([
  ['', 'empty'],
  ['*', 'not a number'],
  ['2053x', 'not a number'],
  ['99999999999', '32-bit'],
  ['MQPER_PERSISTENT', 'another field'],
  ['q_ful', 'did you mean MQRC_Q_FULL?'],
  ['MQRC_PUT_INHIBTED', 'did you mean MQRC_PUT_INHIBITED?'],
])('the reason %j is refused: %s', (text, words) => {
  expect(parseReason(text)).toEqual({ problem: expect.stringContaining(words) });
});
