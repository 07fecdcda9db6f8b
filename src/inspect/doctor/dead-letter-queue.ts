import type { LocalQueueAttributes, QueueManagerAttributes } from '../../mq/connection.js';
import { MqError } from '../../mq/errors.js';
import { type DoctorFinding, type DoctorSubject, fault, figure, note, asNote, ok, unchecked } from './finding.js';
import { grant, mqsc, quoted } from './mqsc.js';
import { type LookUp, unusableName, isDenied, nameOf, putInhibits, notInquired } from './probe.js';

/** MQ's own default for a queue's "depth high" event, QDEPTHHI. */
const NEARLY_FULL_PERCENT = 80;
const DEFAULT_MAXDEPTH = 5000;
const LARGEST_MAXDEPTH = 999_999_999;

/** What else is known when a queue's attributes are judged. */
export interface QueueContext {
  readonly isDeadQ: boolean;
  /** The queue manager's MAXMSGL. */
  readonly maxMessageLength: number | undefined;
  /** There NPMCLASS cannot be set. */
  readonly isZos: boolean;
  /** How many such messages a browse found. */
  readonly nonPersistent: number;
  readonly user: string | undefined;
  /** What to grant, if the queue cannot be inquired on. */
  readonly authorities: string;
}

const advisedAttributes = ({ maxMessageLength, isZos }: QueueContext) => [
  ...(maxMessageLength === undefined ? [] : [`MAXMSGL(${maxMessageLength})`]),
  ...(isZos ? [] : ['NPMCLASS(HIGH)']),
];

export function deadQSetting(
  answer: QueueManagerAttributes | MqError,
  { queue, origin, user }: DoctorSubject,
  setting: QueueContext,
): DoctorFinding {
  if (answer instanceof MqError) {
    // With no queue named, no command can find one to work on.
    const found = queue ? unchecked : fault;
    const outcome = queue
      ? 'Not checked: its DEADQ, its MAXMSGL and its list of backout queues.'
      : 'Its DEADQ cannot be found, so name the queue.';
    if (!isDenied(answer)) return found('call-failed', '', `${answer.message}. ${outcome}`);
    const message = `No authority to inquire on the queue manager. ${outcome}`;
    return found('no-inquire-authority', '', message, ...grant('', user, 'CONNECT,INQ'));
  }
  const { name, deadLetterQueue } = answer;
  if (deadLetterQueue) return ok('', `The DEADQ of ${name} is ${deadLetterQueue}.`);
  const chosen = (origin === undefined && queue) || 'DEAD.LETTER.QUEUE';
  return fault(
    'no-deadq',
    '',
    `${name} has no DEADQ. A message that cannot be delivered stops its channel, or is dropped if it is non-persistent.`,
    ...(chosen === queue ? [] : mqsc('DEFINE QLOCAL', chosen, ...advisedAttributes(setting))),
    `ALTER QMGR DEADQ(${quoted(chosen)})`,
  );
}

/** Whether dead letters can be put to a queue, kept on it and got from it. */
export function queueFindings(found: LookUp, setting: QueueContext): DoctorFinding[] {
  const { name } = found;
  const called = setting.isDeadQ ? `The DEADQ, ${name},` : name;
  const missing = unusableName(found, called, ...advisedAttributes(setting));
  if (missing) return [missing];
  if (found.kind === 'remote') return [fault('not-local', name, `${called} is not a local queue. Name one that is.`)];
  const inhibits = putInhibits(found, 'so no message can arrive on it');
  if (found.kind !== 'local') {
    const hidden = notInquired(found, 'its depth, PUT, MAXMSGL and NPMCLASS', setting.user, setting.authorities);
    return hidden ? [...inhibits, hidden] : inhibits;
  }
  const { queue, attributes } = found;
  const findings = [
    ...inhibits,
    ...[getInhibited, nearlyFull, smallMaxMessageLength, dropsNonPersistent].flatMap(
      (check) => check(queue, attributes, setting) ?? [],
    ),
  ];
  if (findings.some(({ severity }) => severity === 'fault')) return findings;
  const { depth, maxDepth, maxMessageLength } = attributes;
  const facts = `depth ${figure(depth)} of ${figure(maxDepth)}, MAXMSGL ${figure(maxMessageLength)}`;
  return [ok(name, `${nameOf(found)} takes puts and gets: ${facts}.`), ...findings];
}

type AttributeCheck = (
  queue: string,
  attributes: LocalQueueAttributes,
  setting: QueueContext,
) => DoctorFinding | undefined;

export const getInhibited = (queue: string, attributes: LocalQueueAttributes) => {
  if (!attributes.getInhibited) return undefined;
  const message = `${queue} is GET(DISABLED), so no handler can read it.`;
  return fault('get-inhibited', queue, message, ...mqsc('ALTER QLOCAL', queue, 'GET(ENABLED)'));
};

export const nearlyFull = (queue: string, { depth, maxDepth }: LocalQueueAttributes) => {
  if (depth * 100 < maxDepth * NEARLY_FULL_PERCENT) return undefined;
  const newMaxDepth = Math.min(LARGEST_MAXDEPTH, Math.max(2 * maxDepth, 2 * depth, DEFAULT_MAXDEPTH));
  const state = depth < maxDepth ? 'nearly full' : 'full';
  const message = `${queue} is ${state}: depth ${figure(depth)} of ${figure(maxDepth)}. Clear it, or make room.`;
  return fault('nearly-full', queue, message, ...mqsc('ALTER QLOCAL', queue, `MAXDEPTH(${newMaxDepth})`));
};

const smallMaxMessageLength: AttributeCheck = (queue, { maxMessageLength: own }, { maxMessageLength, isDeadQ }) => {
  if (maxMessageLength === undefined || own >= maxMessageLength) return undefined;
  const found = fault(
    'small-maxmsgl',
    queue,
    `${queue} takes messages of up to ${figure(own)} bytes, and the queue manager up to ${figure(maxMessageLength)}.`,
    ...mqsc('ALTER QLOCAL', queue, `MAXMSGL(${maxMessageLength})`),
  );
  // Any message can reach the DEADQ. Another queue gets only what someone chooses to send there.
  return isDeadQ ? found : asNote(found);
};

const dropsNonPersistent: AttributeCheck = (queue, { keepsNonPersistent }, { nonPersistent, isZos }) => {
  if (keepsNonPersistent || (isZos && nonPersistent === 0)) return undefined;
  const messages = `${figure(nonPersistent)} non-persistent message${nonPersistent === 1 ? '' : 's'}`;
  if (isZos) {
    const message = `A restart would drop the ${messages} on ${queue}. On z/OS only a shared queue keeps them.`;
    return note('non-persistent', queue, message);
  }
  const drops = `${queue} is NPMCLASS(NORMAL), so a restart would drop`;
  const fix = mqsc('ALTER QLOCAL', queue, 'NPMCLASS(HIGH)');
  if (nonPersistent === 0) return note('non-persistent', queue, `${drops} any non-persistent message.`, ...fix);
  return fault('non-persistent', queue, `${drops} the ${messages} on it.`, ...fix);
};
