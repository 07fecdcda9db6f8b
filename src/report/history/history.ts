import { msgIdOf } from '../../engine/index.js';
import { type Run, shortRunId } from '../../journal/attempt-log.js';
import type { HistoryEntry, PastAttempt, Stay } from '../../journal/history-rows.js';
import { attemptRecord, refRecord } from '../../ops/records.js';
import { REST_TEXT, SEALED_REMEDY, attemptLine, actionName } from '../run/attempts.js';
import { causeText, idText, keysText, targetText } from '../text/names.js';
import { type Palette, count, jsonLine, printable } from '../text/text.js';
import { isoTime, timeText } from '../text/time.js';

/** `MY.DLQ at QMA`. A sandbox is marked on every line, because people copy single lines. */
export const queueText = (queue: Pick<Stay, 'queue' | 'queueManager' | 'sandbox'>): string =>
  targetText(queue) + (queue.sandbox ? ' (sandbox)' : '');

/** `the move to APP.IN`, `the discard` or `the restore`. */
export function actionText({ step: { action, delivery } }: PastAttempt, { queueManager }: Stay): string {
  if (!delivery) return 'the discard';
  return action === 'RESTORE'
    ? 'the restore'
    : `the ${actionName(action)} to ${targetText(delivery.target, queueManager)}`;
}

export function entryLine({ stay, attempt, isAwaiting }: HistoryEntry, palette: Palette, columns = Infinity): string {
  const start = `${timeText(attempt?.at ?? stay.firstSeenAt)}Z ${queueText(stay)}`;
  const message = `${palette.dim(idText(msgIdOf(stay.ref.identity), columns))} ${causeText(stay.ref)}`;
  const next = isAwaiting && stay.nextAt !== undefined ? `; next attempt at ${timeText(stay.nextAt)}Z` : '';
  if (!attempt) return `${start} ${message}: ${unattemptedText(stay)}${next}`;
  const { ruleLine, times, lastAt, settledAt, run } = attempt;
  const what =
    settledAt === undefined
      ? attemptLine(attempt, stay, palette, columns) + (attempt.declined ? `; ${SEALED_REMEDY}` : '')
      : `${message}: ${actionText(attempt, stay)} was in doubt, and did not happen`;
  const rule = ruleLine === undefined ? '' : `; line ${ruleLine}`;
  const repeats = times > 1 ? `; ${count(times)} times, until ${timeText(lastAt)}Z` : '';
  return `${start} ${what}${rule}${repeats}${next}${run ? palette.dim(`; run ${shortRunId(run.id)}`) : ''}`;
}

/** `ann (sudo to mqm), MQ user dlqh`. */
export const actorText = ({ user, sudoUser, mqUser }: Pick<Run, 'user' | 'sudoUser' | 'mqUser'>): string =>
  (sudoUser === undefined ? user : `${sudoUser} (sudo to ${user})`) +
  (mqUser === undefined ? '' : `, MQ user ${mqUser}`);

export const senderText = ({ sender }: Stay): string =>
  [sender?.application ?? '', sender?.user ? `user ${sender.user}` : ''].filter(Boolean).join(', ');

/** What follows an entry's line: who acted, the note and the keys. The row of a whole message also has its sender. */
export function factsText({ stay, attempt }: HistoryEntry, isLatest: boolean): string {
  const [run, sender] = [attempt?.run, isLatest && senderText(stay)];
  const isGone = isLatest && attempt && stay.state === 'missing';
  const facts = [
    run?.note && `note: ${run.note}`,
    keysText(stay.keys),
    sender && `sent by ${sender}`,
    isGone && `not found on the queue at ${timeText(stay.stateAt)}Z`,
  ];
  return printable([run ? ` by ${actorText(run)}` : '', ...facts.filter(Boolean)].join('; '));
}

export function restText({ rest, restTarget }: Stay): string | undefined {
  return rest && REST_TEXT[rest] + (restTarget === undefined ? '' : ` (the target was ${printable(restTarget)})`);
}

function unattemptedText(stay: Stay): string {
  const { state, stateAt, rest } = stay;
  if (state === 'missing') return `no attempt; not found on the queue at ${timeText(stateAt)}Z`;
  if (rest === 'no-header') return 'rests';
  return rest ? `rests: ${restText(stay) ?? ''}` : 'waits for its first attempt';
}

export function entryJson({ stay, attempt }: HistoryEntry, journal: string): string {
  const { firstSeenAt, queueManager: qmgr, queue, ref } = stay;
  const seen = { type: 'seen', time: isoTime(firstSeenAt), qmgr, queue, ...refRecord(ref) };
  return jsonLine({
    ...(attempt ? pastAttemptRecord(attempt, stay) : seen),
    application: stay.sender?.application ?? null,
    senderUser: stay.sender?.user ?? null,
    keys: Object.fromEntries(stay.keys),
    sandbox: stay.sandbox !== '',
    journal,
    stay: stay.id,
    deadLetterTime: isoTime(stay.ref.deadLetteredAt),
    state: stay.state,
    stateTime: isoTime(stay.stateAt),
    rest: stay.rest ?? null,
    nextAttemptTime: isoTime(stay.nextAt),
    copyUntil: isoTime(stay.copyUntil),
    copyEnd: stay.copyEnd ?? null,
    eraseNote: stay.eraseNote ?? null,
  });
}

function pastAttemptRecord(attempt: PastAttempt, stay: Stay) {
  const { ruleLine = null, times, lastAt, settledAt, run } = attempt;
  return {
    ...attemptRecord(attempt, stay),
    ruleLine,
    times,
    lastTime: isoTime(lastAt),
    settledTime: isoTime(settledAt),
    run: run ? shortRunId(run.id) : null,
    user: run?.user ?? null,
    sudoUser: run?.sudoUser ?? null,
    mqUser: run?.mqUser ?? null,
    host: run?.host ?? null,
    command: run?.command ?? null,
    tableHash: run?.tableHash ?? null,
    note: run?.note ?? null,
  };
}
