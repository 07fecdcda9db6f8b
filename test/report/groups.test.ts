import { missingText } from '../../src/report/queue/groups.js';

it.each([
  ['complete', {}],
  ['missing message 2', { absent: [[2, 2]] }],
  ['missing segments of message 1', { partial: [1] }],
  [
    'missing messages 1 to 3; segments of messages 4, 6; its end',
    { absent: [[1, 3]], partial: [4, 6], lacksEnd: true },
  ],
  ['missing messages 1, 3, 5, 7, 9 and 2 more', { absent: [1, 3, 5, 7, 9, 11, 13].map((one) => [one, one]) }],
])('says of a group: %s', (text, missing) => {
  expect(missingText({ absent: [], partial: [], lacksEnd: false, ...missing } as never)).toBe(text);
});
