import { lintTable } from '../../src/rules/lint/lint.js';
import { lintsOf, numberedLine } from './tables.js';

const RULE = 'ACTION(RETRY)\n';

test.each([
  ["inputq(' ') +\r\n  wait(no)\r\n\r\n  * Note -\r\nreason (2053),action(retry)\r\nACTION(IGNORE)\r\n", ''],
  [`${'ACTION(RETRY)'.padStart(72)}    \n${'*'.repeat(72)}\n* The end`, ''],
  [`${'ACTION(RETRY)'.padStart(73)}\n${'*'.repeat(73)}\n`, '1 long-line,2 long-line'],
  [`AGE(>1h) ${RULE}BODY(*) ${RULE}`, '1 added-pattern,2 added-pattern'],
  ['ACTION(RETRY) CONVERT(NO)\n', '1 zos-keyword'],
  [`WAIT(NO)\nRETRYINT(5)\n${RULE}`, '2 split-control'],
  [`WAIT(NO) ${RULE}`, '1 split-control'],
  [`${RULE}WAIT(NO)\n`, '2 misplaced-control'],
  ['ACTION(FWD)FWDQ(A)+\n  RETRY(2)\n', '1 missing-separator,2 missing-separator'],
  [['* Note', 'WAIT(NO)', 'ACTION(RETRY)'].map((text) => `${numberedLine(text, 1)}\n`).join(''), '2 sequence-number'],
  [`\uFEFF${RULE}`, '1 file-encoding'],
  [Buffer.from(`\uFEFF${RULE}`, 'utf16le'), '1 file-encoding'],
  ['WAIT(NO)\nACTION(RETRY)\rACTION(IGNORE)\r', '2 file-encoding'],
  [`${RULE}\x1a`, '2 file-encoding'],
  ['ACTION(RETRY)', '1 no-last-newline'],
  [`* dlqh: allow added-pattern\nSIZE(*) ${RULE}`, '1 bad-allow,2 added-pattern'],
])('finds what runmqdlq would not take (%#)', (source, expected) => {
  expect(lintsOf(source, { portable: true }).join()).toBe(expected);
});

test("gives IBM's spelling for each added one, and only when asked", () => {
  const source = 'dest(LEAVE) PERSIST(MQPER_NON_PERSISTENT) ACTION(leave)\nACTION(FWD) FWD(A)\n';
  const hints = lintTable(source, { portable: true }).diagnostics.map(({ hint }) => hint);
  expect(hints).toEqual(['write DESTQ', 'write MQPER_NOT_PERSISTENT', 'write IGNORE', 'write FWDQ']);
  expect(lintsOf(source)).toEqual([]);
});
