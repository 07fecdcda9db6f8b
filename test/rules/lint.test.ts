import { readFileSync } from 'node:fs';
import { SEVERITY_OF } from '../../src/rules/syntax/diagnostic.js';
import { lintPatterns, lintTable } from '../../src/rules/lint/lint.js';
import { lintsOf } from './tables.js';

const parked = (rules) => lintsOf(`${rules}\nACTION(FWD) FWDQ(PARKED)`);

test.each([
  ['PERSIST(0) ACTION(DISCARD)', ''],
  ['DESTQ(A) ACTION(DISCARD)', '1 discards-persistent'],
  ['PERSIST(1) ACTION(DISCARD)', '1 discards-persistent'],
  ['DESTQ(A*) PERSIST(1) ACTION(IGNORE)\nDESTQ(AB) ACTION(DISCARD)', ''],
  ['DESTQ(AB) PERSIST(1) ACTION(IGNORE)\nDESTQ(A*) ACTION(DISCARD)', '2 discards-persistent'],
  ['PERSIST(1) ACTION(FWD) FWDQ(B)\nDESTQ(A) ACTION(DISCARD)', '2 discards-persistent'],
  ['INPUTQ(D)\nACTION(FWD) FWDQ(D)', '2 forward-to-input'],
  ['INPUTQ(D) INPUTQM(QM)\nACTION(FWD) FWDQ(D) FWDQM(QM)', '2 forward-to-input'],
  ['INPUTQ(D)\nREPLYQ(D) ACTION(FWD) FWDQ(&REPLYQ)', '2 forward-to-input'],
  ['INPUTQ(D) INPUTQM(QM)\nACTION(FWD) FWDQ(D) FWDQM(HUB)', ''],
  ['INPUTQ(D)\nACTION(FWD) FWDQ(D) FWDQM(&REPLYQM)', ''],
  ["INPUTQ('d')\nACTION(FWD) FWDQ(D)", ''],
  ['ACTION(FWD) FWDQ(&REPLYQ)', '1 unguarded-replyq'],
  ["REPLYQ(' *') ACTION(FWD) FWDQ(&REPLYQ)", '1 unguarded-replyq'],
  ['REPLYQ(?*) ACTION(FWD) FWDQ(&REPLYQ)', ''],
  ['REPLYQ(APP.*) ACTION(FWD) FWDQ(&REPLYQ)', ''],
  ['MSGTYPE(MQMT_REQUEST) ACTION(FWD) FWDQ(&REPLYQ)', ''],
  ["REPLYQ(' ') ACTION(IGNORE)\nACTION(FWD) FWDQ(&REPLYQ)", ''],
  ['ACTION(FWD) FWDQ(&DESTQ)', '1 destq-keeps-header,1 destq-drops-qmgr'],
  ["ACTION(FWD) FWDQ(&DESTQ) FWDQM(' ') HEADER(NO)", ''],
  ['INPUTQM(QM)\nDESTQM(QM) ACTION(FWD) FWDQ(&DESTQ) HEADER(NO)', ''],
  ['INPUTQM(qm)\nDESTQ(pay.*) ACTION(FWD) +\nFWDQ(Held)', '1 lower-case-name,2 lower-case-name,3 lower-case-name'],
  ["destq('pay') format(mqstr) reason(mqrc_q_full) action(fwd) fwdq(&destq) fwdqm(&destqm) header(no)", ''],
  ['REASON(2999) FEEDBACK(-1) ACTION(IGNORE)', '1 unknown-reason,1 unknown-reason'],
  ...[0, 265, 326, 900, 2053, 3023, 65536, 'MQFB_SYSTEM_LAST'].map((reason) => [
    `REASON(${reason}) ACTION(IGNORE)`,
    '',
  ]),
  ['REASON(MQRC_SECURITY_ERROR) ACTION(FWD) FWDQ(B)', ''],
  ['WAIT(NO)\nREASON(MQRC_SECURITY_ERROR) ACTION(RETRY)', '2 futile-retry'],
  ['WAIT(NO)\nREASON(281) ACTION(RETRY) RETRY(2)', '2 futile-retry'],
  ['REASON(MQRC_MSG_TOO_BIG_FOR_Q) ACTION(RETRY)', '1 futile-retry'],
  ['WAIT(NO)\nREASON(2085) ACTION(RETRY)', ''],
  ['WAIT(NO)\nREASON(2085) DESTQ(AMQ.*) ACTION(RETRY)', '2 futile-retry'],
  ['WAIT(NO)\nREASON(2030) ACTION(RETRY) RETRY(1)', ''],
  ['WAIT(NO)\nREASON(2030) ACTION(RETRY) RETRY(2)', '2 futile-retry'],
  ['REASON(2030) ACTION(FWD) FWDQ(&DESTQ) FWDQM(&DESTQM) HEADER(NO)', '1 futile-retry'],
  ['REASON(2030) ACTION(FWD) FWDQ(&DESTQ) FWDQM(BIG) HEADER(NO)', ''],
  ['REASON(MQRC_BACKOUT_THRESHOLD_REACHED) ACTION(RETRY) RETRY(3)', ''],
  ['REASON(2035) ACTION(RETRY) PUTAUT(CTX)', '1 futile-retry'],
  ...[2035, 2051, 2053, 2009, 70000].map((reason) => [`REASON(${reason}) ACTION(RETRY)`, '']),
  ['DESTQ(A) ACTION(IGNORE) RETRY(3) PUTAUT(CTX)', '1 no-effect,1 no-effect'],
  ['ACTION(RETRY) RETRY(3) PUTAUT(CTX) CONVERT(NO)', ''],
  ['ACTION(DISCARD)\nACTION(NOPE)', '2 bad-value'],
])('%j earns %j', (rules, expected) => expect(parked(rules).join()).toBe(expected));

test.each([
  ['DESTQ(A) ACTION(RETRY)\nDESTQ(B) ACTION(RETRY)', ['2 no-catch-all']],
  ['AGE(>1h) ACTION(RETRY)\nAGE(<2h) ACTION(RETRY)', ['2 no-catch-all']],
  ['REASON(*) DESTQ(*) ACTION(RETRY)\nDESTQ(B) ACTION(IGNORE)', []],
  ['PERSIST(0) ACTION(DISCARD)\nPERSIST(1) ACTION(RETRY)', []],
  ['SIZE(<1K) ACTION(RETRY)\nSIZE(>1023) ACTION(IGNORE)', []],
])('looks for a catch-all in %j', (rules, expected) => expect(lintsOf(rules)).toEqual(expected));

describe('a comment that allows a lint', () => {
  const [ALLOW, DISCARD] = ['* dlqh: allow discards-persistent', 'DESTQ(A) ACTION(DISCARD)'];

  test.each([
    [`${ALLOW}\n${DISCARD}`, ''],
    [`  *DLQH:Allow Discards-Persistent: they are sent again\r\n* More.\r\n\r\n${DISCARD}`, ''],
    [`DESTQ(A) +\n${ALLOW}\nACTION(DISCARD)`, ''],
    ['* dlqh: allow lower-case-name\nINPUTQ(d)\n* dlqh: allow no-conversion\nACTION(RETRY) CONVERT(YES)', ''],
    [`${ALLOW}\n${DISCARD}\nDESTQ(B) ACTION(DISCARD)`, '3 discards-persistent'],
    [`${ALLOW}\n${DISCARD} RETRY(2)`, '2 no-effect'],
    [`${DISCARD}\n${ALLOW}`, '1 discards-persistent,2 unused-allow'],
    [`${ALLOW}\n${ALLOW}\n${DISCARD}`, '2 unused-allow'],
    [`${ALLOW}\nACTION(NOPE)`, '2 bad-value'],
    ['* dlqh: allow bad-value\nACTION(NOPE)', '1 bad-allow,2 bad-value'],
    [`${ALLOW}, no-effect\n${DISCARD}`, '1 bad-allow,2 discards-persistent'],
    [`* dlqh: disable discards-persistent\n${DISCARD}`, '1 bad-allow,2 discards-persistent'],
    ['* dlqh: allow\n* dlqh: allow constructor', '1 bad-allow,2 bad-allow'],
    ['* dlqh: rules for payments\n* dlqh allows this\n*  dlqh move QM Q --all', ''],
  ])('in %j leaves %j', (rules, expected) => expect(parked(rules).join()).toBe(expected));

  test('is reported below the last rule', () => {
    expect(lintsOf('DESTQ(A) ACTION(RETRY)\n* dlqh: allow no-catch-all')).toEqual(['1 no-catch-all', '2 unused-allow']);
  });

  test('is offered the code that it misspells', () => {
    const [first] = lintTable(`* dlqh: allow discard-persistant\n${DISCARD}`).diagnostics;
    expect(first).toMatchObject({ code: 'bad-allow', column: 15, fix: 'discards-persistent' });
  });
});

describe.each([
  ["BODY('keep\u00A0this')", ['invisible-character']],
  ["PROPERTY('a=\u200Bb')", ['invisible-character']],
  ["APPLNAME('my\u00ADapp')", ['invisible-character']],
  ["BODY('caf\u00E9 \t\u2764\uFE0F')", []],
  ['USERID(pay)', ['lower-case-name']],
  ['REASON(20530)', ['unknown-reason']],
  ['PERSIST(2)', ['unreachable-rule']],
])('the pattern %s', (pattern, codes) => {
  test('gets the same warnings in a table and in a selection', () => {
    const both = [lintTable(`${pattern} ACTION(IGNORE)\nACTION(IGNORE)`), lintPatterns(pattern)];
    expect(both.map(({ diagnostics }) => diagnostics.map(({ code }) => code))).toEqual([codes, codes]);
  });
});

test('the manual has every code', () => {
  const manual = readFileSync('docs/diagnostics.md', 'utf8');
  expect(Object.keys(SEVERITY_OF).filter((code) => !manual.includes(`\`${code}\``))).toEqual([]);
});
