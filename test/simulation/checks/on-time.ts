import { nameOf } from '../site.js';
import { waitOf } from '../tables.js';

/** A pass gives way to retries once a second, and a target's rounds are a second apart. */
const LATE_MS = 3000;

/** No message is put outside its window or, but for an early try, before it is due. None waits on another target. */
export function onTime(world) {
  const { truth } = world;
  const fail = ({ process, stay: { subject } }, text) =>
    world.fail('on time', `${process.name} took ${subject.name} ${text}`, subject);

  function checkWindow(step, rules, at) {
    // A job is begun inside the window, and its calls take time.
    const isOpen = ({ window }) => !window || window.isOpen(at) || window.isOpen(at - 250 - 20 * world.latencyMs);
    if (!rules.some(isOpen)) fail(step, 'outside its window');
    else if (rules.every(({ window }) => window)) world.hit('path: inside a window');
  }

  const othersFor = ({ process, stay, target }) =>
    truth.present.filter(
      (other) =>
        other !== stay &&
        other.found.has(process) &&
        truth.routeOf(process, other).some((rule) => rule.isPut && nameOf(rule.target) === target),
    );

  function checkEarly(attempt, last, waitMs) {
    if (attempt.at - last.at >= waitMs) return;
    const hasSchedule = attempt.table.rules.some(({ every }) => every);
    const hasCompany =
      last.company.length + attempt.company.length > 0 ||
      truth.steps.some(({ put }) => put?.target === last.target && put.at >= last.at);
    if (last.target === attempt.target && hasSchedule && hasCompany) world.hit('path: tried early');
    else fail(attempt, `${last.at + waitMs - attempt.at} ms before it was due`);
  }

  /** Only the first message for a target that refuses has nothing of its own to wait for. */
  function checkLate(attempt, last, waitMs) {
    const { process, stay, rules, target } = attempt;
    const orderOf = ({ found }) => found.get(process).firstOrder;
    const isFirst = [...last.company, ...attempt.company].every((other) => orderOf(other) > orderOf(stay));
    const isHeldUp =
      process.tuning.rate < Infinity || world.latencyMs > 10 || truth.born.some((one) => one.stay.wasBackedOut);
    const hasTaken = truth.steps.some(({ put }) => put?.target === target && put.at >= last.at);
    const isPlain = !stay.hasRested && stay.subject.group.length === 1 && !rules.some(({ window }) => window);
    if (!isFirst || isHeldUp || hasTaken || !isPlain || last.target !== target || last.scan !== attempt.scan) return;
    const lateMs = attempt.at - last.at - waitMs;
    if (lateMs <= LATE_MS) return process.paced.size > 0 && world.hit('path: retried beside a slow target');
    // To a get, a message that another program holds has gone. Its wait runs from the pass that finds it again.
    const foundAgainAt = stay.foundAgainAt?.get(process) ?? -Infinity;
    if (attempt.at - foundAgainAt <= waitMs + LATE_MS) world.hit('allowance: late while another program held it');
    else fail(attempt, `${lateMs} ms after it was due`);
  }

  return {
    tried(attempt) {
      const { process, stay, rules, table } = attempt;
      if (rules.length === 0) return;
      checkWindow(attempt, rules, attempt.at);
      if (attempt.target.startsWith('NEW.')) world.hit('path: put to a built target');
      attempt.company = othersFor(attempt);
      // The failures that were reported are the attempts. Those that made no put can only add to a wait.
      const own = stay.tries.filter(
        (other) =>
          other !== attempt && other.process === process && other.table === table && other.token === attempt.token,
      );
      const failures = own.filter(({ isClaimed }) => isClaimed);
      const last = failures.at(-1);
      if (!last || stay.subject.mayInherit || stay.subject.family.length > 1) return;
      const waits = (attempts) => last.rules.map((rule) => waitOf(table, rule, attempts));
      const count =
        last.rules.length > 1 ? 1 : failures.filter((other) => other.rules[0].key === last.rules[0].key).length;
      checkEarly(attempt, last, Math.min(...waits(count)));
      if (last === own.at(-1)) checkLate(attempt, last, Math.max(1000, ...waits(Infinity)));
    },

    discarded(step) {
      if (step.process.table) checkWindow(step, truth.routeOf(step.process, step.stay).slice(-1), step.stay.got.at);
    },
  };
}
