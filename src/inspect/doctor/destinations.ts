import { backoutLoop, missingBackoutQueue, newBackoutQueue, noThreshold } from './backout-faults.js';
import { MAX_FROM_MESSAGES, type QueueSurvey, type SkipReason, isPut } from './survey.js';
import { type DoctorFinding, fault, figure, asNote, ok, unchecked } from './finding.js';
import { HOLDING_AUTHORITIES, TARGET_AUTHORITIES, grant } from './mqsc.js';
import { type LookUp, unusableName, isDenied, lookUp, nameOf, putInhibits, notInquired } from './probe.js';
import { type Examination, missingPutAuthority, openAsMove } from './put-authority.js';

const SKIPPED: Readonly<Record<SkipReason, string>> = {
  remote: 'another queue manager',
  temporary: 'a temporary queue',
  system: "one of MQ's own queues (SYSTEM.*)",
  invalid: 'a name that MQ does not allow',
};

/**
 * For each application queue that was named or seen: whether messages can go back to it, and its backout queue.
 * `judged` has the queues whose backout queue it checked.
 */
export async function destinationFindings(examination: Examination, survey: QueueSurvey) {
  const { connection, appQueues, origin, queue } = examination;
  const named = new Set([...appQueues, ...(origin === undefined ? [] : [origin])]);
  const findings: DoctorFinding[] = [];
  const [judged, unseen] = [new Set<string>(), new Set<string>()];
  for (const name of new Set([...named, ...survey.destinations])) {
    const found = await lookUp(connection, name);
    if (!named.has(name) && (name === queue || found.queue === examination.input?.resolved.queue)) continue;
    const missing = unusableName(found, name);
    if (missing) {
      // A sender's wrong name is a reason for a dead letter, not a fault of this queue manager.
      findings.push(named.has(name) ? missing : asNote(missing));
      continue;
    }
    findings.push(...putInhibits(found, 'so its messages cannot go back yet').map(asNote));
    findings.push(...(await returnAuthority(examination, survey, name, named.has(name))));
    if (!judged.has(found.queue) && !unseen.has(found.queue))
      findings.push(...(await backoutFindings(examination, found, named.has(name))));
    (found.kind === 'local' ? judged : unseen).add(found.queue);
  }
  return { findings: [...findings, ...leftOut(survey)], judged };
}

async function returnAuthority(examination: Examination, { uses }: QueueSurvey, queue: string, isNamed: boolean) {
  if (uses.some(({ target }) => target.queue === queue && target.queueManager === '')) return [];
  const target = { queue, queueManager: '' };
  if (!isDenied(await openAsMove(examination, target))) return [];
  const found = await missingPutAuthority(examination, target);
  const { table } = examination;
  const retries = table?.rules.some((rule) => isPut(rule) && rule.action.queue === '&DESTQ' && !rule.action.asSender);
  // Where the table sends nothing, only a move by hand would need it.
  return [!table || (isNamed && retries) ? found : asNote(found)];
}

async function backoutFindings(
  { connection, user }: Examination,
  found: LookUp,
  isNamed: boolean,
): Promise<DoctorFinding[]> {
  if (found.kind === 'denied' && isNamed) {
    // The user named this queue, so `doctor` must not pass without checking it.
    const message = `No authority to inquire on ${found.queue}, so dlqh cannot tell whether it has a backout queue.`;
    return [fault('no-inquire-authority', found.queue, message, ...grant(found.queue, user, TARGET_AUTHORITIES))];
  }
  if (found.kind !== 'local') {
    const elsewhere = `${nameOf(found)} is on another queue manager. Check its backout queue there.`;
    return [
      notInquired(found, 'its backout queue', user, TARGET_AUTHORITIES) ?? unchecked('skipped', found.name, elsewhere),
    ];
  }
  const { queue } = found;
  const origin = { queue, ...found.attributes };
  const { backoutQueue, backoutThreshold } = origin;
  if (backoutQueue === '') {
    const message = `${nameOf(found)} has no backout queue (BOQNAME) for poison messages.`;
    return [fault('no-backout-queue', queue, message, ...newBackoutQueue(origin))];
  }
  const backout = await lookUp(connection, backoutQueue);
  if (backout.queue === queue) return [backoutLoop(origin)];
  const missing = missingBackoutQueue(backout, [origin], queue);
  if (missing) return missing;
  const findings = putInhibits(backout, `so ${queue} cannot back out to it`);
  const hidden = notInquired(backout, `whether ${queue} can back out to it`, user, HOLDING_AUTHORITIES);
  if (hidden) findings.push(hidden);
  findings.push(...noThreshold(origin));
  if (findings.length > 0) return findings;
  return [ok(queue, `${nameOf(found)} backs out to ${backoutQueue}, at BOTHRESH(${backoutThreshold}).`)];
}

function leftOut({ skipped, overflowed }: QueueSurvey): DoctorFinding[] {
  const findings = [...skipped].map(([skip, amount]) => {
    const messages = amount === 1 ? '1 message is' : `${figure(amount)} messages are`;
    return unchecked('skipped', '', `${messages} bound for ${SKIPPED[skip]}.`);
  });
  if (!overflowed.destinations) return findings;
  const message = `Only the first ${MAX_FROM_MESSAGES} destinations were checked. Name others with --app-queue.`;
  return [...findings, unchecked('too-many', '', message)];
}
