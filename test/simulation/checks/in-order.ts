import { MQ } from '../../../src/message/symbols.js';
import { nameOf } from '../site.js';

const OWN_FAULTS = [MQ.MQRC_MSG_TOO_BIG_FOR_Q, MQ.MQRC_DLH_ERROR, MQ.MQRC_RFH_ERROR, MQ.MQRC_MISSING_REPLY_TO_Q];

/** Past this length, a message that MQ keeps backing out is taken to be too long for the log. */
const LONG_BYTES = 16 * 1024;

/** A handler never delivers a message to a target after one that it found later, when both were bound for it. */
export function inOrder(world) {
  const { truth } = world;
  /** For each stay, the deliveries that went ahead of it. */
  const overtakers = new Map();

  const isOwnFault = ({ reason, rules }) =>
    OWN_FAULTS.includes(reason) || (reason === MQ.MQRC_NOT_AUTHORIZED && rules.some(({ asSender }) => asSender));

  /** Whether this target is sure to be the one that its current rule names. */
  function isBoundFor(target, process, stay) {
    const targetsUnder = (handler) => truth.routeOf(handler, stay).map((rule) => rule.isPut && nameOf(rule.target));
    if (targetsUnder(process).filter((name) => name === target).length !== 1) return false;
    const latest = stay.tries.at(-1);
    if (latest?.process === process && latest.hasFailed) return latest.target === target;
    const isFirstUnder = (table) => targetsUnder({ table })[0] === target;
    return stay.tries.every((attempt) => attempt.target === target) && [...(stay.tables ?? [])].every(isFirstUnder);
  }

  const hasFailedLastAttempt = ({ tries }) =>
    tries.some(({ hasFailed, rules, meetings }) => hasFailed && rules.some(({ attempts }) => meetings >= attempts));

  const isLowered = (process, stay) =>
    truth
      .routeOf(process, stay)
      .some((rule) => rule.isPut && truth.mostAttempts(rule) > rule.attempts && stay.subject.meetings > rule.attempts);

  /** A group has the place of its first member. A message that has rested may have had a new place in any pass. */
  function placeOf(process, group, isLatest) {
    const found = group
      .map((stay) => stay.found.get(process))
      .filter((found) => found?.pass.scan === process.pass.scan);
    const mayBeNew = group.some(({ hasRested }) => hasRested);
    const latest = ({ isTaken, pass, order, takenOrder }) =>
      !isTaken && pass !== process.pass ? Infinity : mayBeNew ? order : takenOrder;
    return Math.min(...found.map((one) => (isLatest ? latest(one) : one.firstOrder)));
  }

  const mayBeLast = ({ subject, put }) =>
    subject.mayInherit || put.rules.some(({ attempts }) => put.meetings >= attempts);

  function excuseFor(group, { subject, put, process }) {
    const length = group.reduce((sum, { message }) => sum + message.length, 0);
    const isTooLarge = group.some(({ wasBackedOut }) => wasBackedOut) && (length > LONG_BYTES || group.length > 1);
    const isUnread = group.length > 1 && group.some(({ message }) => message.length > world.qm.channelMaxMessageLength);
    if (isTooLarge || isUnread || truth.isMixed(process, group) || group.some(({ tries }) => tries.some(isOwnFault)))
      return 'allowance: overtaken after a fault of its own';
    const { window } = truth
      .routeOf(process, group[0])
      .find((rule) => rule.isPut && nameOf(rule.target) === put.target);
    if (window && !(window.isOpen(put.at) && window.isOpen(put.at - 3000)))
      return 'allowance: overtaken outside its window';
    if (group.some((stay) => stay.previous || stay.subject.mayInherit))
      return 'allowance: overtaken while it waits after a return';
    return mayBeLast({ subject, put }) && process.refusing?.has(put.target)
      ? 'allowance: overtaken by a last attempt'
      : undefined;
  }

  return {
    tried(attempt) {
      if (attempt.hasFailed && !isOwnFault(attempt)) (attempt.process.refusing ??= new Set()).add(attempt.target);
    },

    moved(step) {
      const { process, subject, stay, put } = step;
      if (!process.table) return;
      if (process.paced.has(put.target)) world.hit('path: delivered from a lane');
      const first = overtakers.get(stay)?.find((other) => other.process === process && other.target === put.target);
      if (first) {
        const text = `${process.name} delivered ${subject.name} to ${put.target} after ${first.subject.name}`;
        // One that another program held for a while was not this handler's to deliver.
        if (stay.isDisturbed) world.hit('allowance: overtaken while another program may have held it');
        else if (first.wasUsedUp && first.table !== process.table)
          world.hit('allowance: a reload gave it more attempts');
        else if (first.wasUsedUp && subject.mayInherit) world.hit("allowance: a twin's counts gave it more attempts");
        else if (first.usedUp.some((mate) => !step.group.includes(mate)))
          world.hit('allowance: its group had used up the rule, by a member that has gone');
        else if (first.excuse) world.hit(first.excuse);
        else world.fail('in order', `${text}, which it found later`, subject, first.subject);
      }
      if (!mayBeLast(step)) process.refusing?.delete(put.target);
      const place = placeOf(
        process,
        subject.group.flatMap((member) => member.stay ?? []),
      );
      for (const other of truth.present.filter((other) => !step.group.includes(other))) {
        const group = truth.groupOf(other);
        if (placeOf(process, group, true) >= place) continue;
        if (!group.every((member) => isBoundFor(put.target, process, member))) continue;
        const overtaker = { process, subject, target: put.target, excuse: excuseFor(group, step) };
        Object.assign(overtaker, {
          table: process.table,
          wasUsedUp: hasFailedLastAttempt(other) || isLowered(process, other),
          usedUp: group.filter(hasFailedLastAttempt),
        });
        const earlier = overtakers.get(other) ?? [];
        overtakers.set(other, overtaker.excuse ? [...earlier, overtaker] : [overtaker, ...earlier]);
      }
    },
  };
}
