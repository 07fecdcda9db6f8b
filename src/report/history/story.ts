import { carriesHeader, correlIdOf, msgIdOf } from '../../engine/index.js';
import { shortRunId } from '../../journal/attempt-log.js';
import type { PastAttempt, Stay } from '../../journal/history-rows.js';
import { type StayRecord, type Story, latestOf } from '../../journal/history-stories.js';
import { describeReason } from '../../message/symbols.js';
import { headerText } from '../change/plan.js';
import { REST_TEXT, putText } from '../run/attempts.js';
import { keysText, targetText } from '../text/names.js';
import { type Palette, count, plural, printable } from '../text/text.js';
import { timeText } from '../text/time.js';
import { hang } from '../text/wrap.js';
import { actionText, actorText, queueText, restText, senderText } from './history.js';

const HASH_DIGITS = 12;

export interface StoryOptions {
  readonly palette: Palette;
  /** The command line that puts this stay's copy back. */
  readonly restoreCommand: (stay: Stay, isForced: boolean) => string;
}

type RecordedRun = NonNullable<PastAttempt['run']>;

/** The message's ids, what happened to it, which runs did that, and where it is now. */
export function storyLines(story: Story, { palette, restoreCommand }: StoryOptions): string[] {
  const { stays } = story;
  const last = stays.at(-1) ?? stays[0];
  const runs = new Map<number, { readonly run: RecordedRun; readonly label: string }>();
  for (const { run } of stays.flatMap(({ attempts }) => attempts)) {
    if (run && !runs.has(run.id)) runs.set(run.id, { run, label: `[${runs.size + 1}]` });
  }
  const { text, restore } = whereabouts(last, story.rank === story.total);
  return [
    ...heading(story, palette),
    '',
    ...eventsOf(story).flatMap(([at, event, run]) =>
      hang(`  ${timeText(at)}  `, run ? `${event} ${runs.get(run.id)?.label ?? ''}` : event),
    ),
    '',
    ...[...runs.values()].flatMap(({ run, label }) => [...runLines(run, label).map((line) => palette.dim(line)), '']),
    ...hang('  Now: ', text).map((line) => palette.bold(line)),
    ...(restore ? [`       ${restoreCommand(last.stay, restore === 'forced')}`] : []),
  ];
}

type StoryEvent = readonly [at: number, text: string, run?: RecordedRun | undefined];

export const eventsOf = ({ stays }: Story): StoryEvent[] =>
  stays.flatMap(({ stay, attempts }, index): StoryEvent[] => [
    ...arrival(stay, stays[index - 1]?.stay),
    ...attempts.map((attempt) => [attempt.at, attemptText(attempt, stay), attempt.run] as const),
    ...(stay.state === 'missing' ? [[stay.stateAt, 'Not found on the queue.'] as const] : []),
  ]);

function heading(story: Story, palette: Palette): string[] {
  const [{ stay }, { rank, total }] = [latestOf(story), story];
  const [keys, sender] = [keysText(stay.keys), senderText(stay)];
  const { identity, length, isPersistent } = story.stays[0].stay.ref;
  const correlId = correlIdOf(identity);
  const twin = `Twins are possible: this is record ${count(rank)} of ${count(total)} with the same ids, put time and length. dlqh cannot tell which of them are the same message.`;
  return [
    palette.bold(`Message ${msgIdOf(identity)}`),
    ...(stay.sandbox
      ? [palette.yellow('  A rehearsal in a sandbox: none of this happened on a real queue manager.')]
      : []),
    ...(/[^0]/.test(correlId) ? [`  CorrelId ${correlId}`] : []),
    ...(keys ? hang('  Keys: ', keys) : []),
    ...(sender ? [`  Sent by ${printable(sender)}`] : []),
    ...(total > 1 ? hang('  ', twin) : []),
    `  ${isPersistent ? 'Persistent' : 'Not persistent'}, ${plural(length, 'byte')}. Times are UTC.`,
  ];
}

function arrival(stay: Stay, before: Stay | undefined): (readonly [number, string])[] {
  const { reason, destQ = '', destQMgr = '', deadLetteredAt } = stay.ref;
  if (stay.state === 'from-file') return [[stay.firstSeenAt, `Read from a dump, to be put on ${queueText(stay)}.`]];
  const seen = `${before ? 'Seen again' : 'First seen'} by dlqh, on ${queueText(stay)}`;
  if (reason === undefined) return [[stay.firstSeenAt, `${seen}, with no dead-letter header.`]];
  const destination = targetText({ queue: destQ, queueManager: destQMgr }, stay.queueManager);
  const assumed = `Taken to have been backed out of ${destination}.`;
  if (!carriesHeader(stay.ref)) return [[stay.firstSeenAt, `${seen}, with no dead-letter header. ${assumed}`]];
  const why = `on its way to ${destination}: ${describeReason(reason)}.`;
  if (deadLetteredAt === undefined) return [[stay.firstSeenAt, `${seen}. It had been dead-lettered ${why}`]];
  const hasSameHeader = before?.ref.deadLetteredAt === deadLetteredAt && before.ref.reason === reason;
  return [
    ...(hasSameHeader ? [] : [[deadLetteredAt, `Dead-lettered ${before ? 'again, ' : ''}${why}`] as const]),
    [stay.firstSeenAt, `${seen}.`],
  ];
}

function attemptText(attempt: PastAttempt, stay: Stay): string {
  const { ruleLine, step } = attempt;
  const cause = ruleLine === undefined ? 'By command' : `Line ${ruleLine}, ${printable(step.action)}`;
  return `${cause}: ${resultText(attempt, stay)}.`;
}

function resultText(attempt: PastAttempt, stay: Stay): string {
  const { step, outcome, mqReason, times, lastAt, settledAt, declined } = attempt;
  const answer = mqReason === undefined ? '' : `: ${describeReason(mqReason)}`;
  const doubt = `no answer to the commit is on record${answer}`;
  if (outcome === 'in-doubt') return `${actionText(attempt, stay)} is in doubt, because ${doubt}`;
  if (settledAt !== undefined) {
    const proof = `The queue showed at ${timeText(settledAt)} that it did not happen`;
    return `${actionText(attempt, stay)} was in doubt, because ${doubt}. ${proof}`;
  }
  if (!step.delivery) return 'discarded';
  const target = targetText(step.delivery.target, stay.queueManager);
  const repeats = times > 1 ? ` ${count(times)} times, from then until ${timeText(lastAt)}` : '';
  if (declined) return `the put to ${target} was not made${repeats && `,${repeats}`}: ${REST_TEXT[declined]}`;
  if (outcome === 'failed') return `the put to ${target} failed${repeats}${answer}`;
  return `${putText(attempt)} to ${target}${headerText(step)}`;
}

function runLines(run: RecordedRun, label: string): string[] {
  const { id, host, command, tableHash, note } = run;
  const indent = ' '.repeat(label.length + 3);
  const table = tableHash === undefined ? '' : `, with table ${tableHash.slice(0, HASH_DIGITS)}`;
  return [
    ...hang(`  ${label} `, printable(`Run ${shortRunId(id)} by ${actorText(run)} on ${host}${table}`)),
    indent + printable(command),
    ...(note ? hang(`${indent}Note: `, printable(note)) : []),
  ];
}

interface StoryEnding {
  readonly text: string;
  /** The text leads up to a restore command. */
  readonly restore?: 'plain' | 'forced';
}

const COPY_ENDS = {
  'no-room': 'It was not persistent, and the journal had no room to keep a copy',
  erased: 'Its copy was erased with "dlqh journal erase"',
};

const untilText = ({ copyUntil, ref }: Stay) =>
  copyUntil && `until ${timeText(copyUntil)}${ref.isPersistent ? '' : ', or less if the journal runs out of room'}`;

/** Unless `isLatest`, a later record may be of the same message. */
export function whereabouts({ stay, attempts }: StayRecord, isLatest: boolean): StoryEnding {
  const queue = queueText(stay);
  if (stay.state === 'present') {
    const why = stay.rest ? `It rests: ${restText(stay) ?? ''}.` : 'It is waiting for an attempt.';
    const next = stay.nextAt === undefined ? '' : ` Its next attempt is due at ${timeText(stay.nextAt)}.`;
    return { text: `On ${queue} when dlqh last looked. ${why}${next}` };
  }
  const latest = attempts.findLast(({ outcome }) => outcome !== 'failed');
  if (stay.state === 'from-file' && !latest) return { text: 'That load did not put it on the queue.' };
  if (stay.state === 'missing' || !latest) {
    const causes = 'Another program took it, or it expired.';
    return { text: `Unknown. It was not found on ${queue} at ${timeText(stay.stateAt)}. ${causes}` };
  }
  const { action, delivery } = latest.step;
  const target = delivery && targetText(delivery.target, stay.queueManager);
  const note = stay.eraseNote === undefined ? '' : ` (note: ${printable(stay.eraseNote)})`;
  const [until, end] = [untilText(stay), stay.copyEnd && COPY_ENDS[stay.copyEnd] + note];
  const copy = until && `A copy is kept ${until}.`;
  if (latest.outcome === 'in-doubt') {
    const text = `In doubt. ${doubtText(latest, queue, target)}`;
    const how = 'This looks for it on the queue, and puts it back if it is not there:';
    return copy ? { text: `${text} ${copy} ${how}`, restore: 'forced' } : { text };
  }
  if (action === 'RESTORE') return { text: `Restored to ${queue}, where no rule discards it again.` };
  if (!target) {
    return copy
      ? { text: `Discarded. ${copy} Put it back with:`, restore: 'plain' }
      : { text: `Discarded. ${end ?? 'No copy is kept'}, so it cannot be restored.` };
  }
  if (action === 'REPAIR') {
    const text = `Replaced by a repaired message with the same ids, which was ${latest.isRemote ? 'sent on' : 'put'} to ${target}.`;
    return until
      ? { text: `${text} The original is kept ${until}. Put it back as well with:`, restore: 'plain' }
      : { text: `${text} ${end ?? 'No copy of the original is kept'}.` };
  }
  const unsure = 'It reached a transmission queue, and dlqh cannot tell whether it has arrived.';
  if (latest.isRemote) return { text: `Sent on to ${target}. ${unsure}` };
  const since = isLatest ? ' dlqh has not seen it since.' : '';
  return { text: `${action === 'LOAD' ? 'Loaded' : 'Moved'} to ${target}.${since}` };
}

function doubtText({ step, mqReason }: PastAttempt, queue: string, target: string | undefined): string {
  const why = mqReason === undefined ? 'dlqh ended before it could record the outcome, or is still at work. ' : '';
  if (step.action === 'RESTORE') return `${why}It is either back on ${queue} or still discarded.`;
  if (step.action === 'LOAD') return `${why}It was either put on ${queue} or not loaded at all.`;
  const either = target
    ? `It either went to ${target}${step.action === 'REPAIR' ? ', repaired,' : ''} or is still on ${queue}, never both.`
    : `It is either discarded or still on ${queue}.`;
  return `${why}${either} If a run finds it there, the record is corrected.`;
}
