import { waitOf } from '../tables.js';

/** No table has so many attempts. */
const MAX_STEPS = 250;

const stampOf = (at = 0) => Math.floor(at / 10);

/** The handlers that share a journal deliver a message no more often than RETRY says, and no sooner than it is due. */
export function neverInALoop(world) {
  const { truth, clock } = world;
  /** The deliveries that were still in doubt when another handler met the message again, or a twin of it. */
  const outrun = new Set();
  /** For each family, when its members were newly met, and by whom. */
  const meetings = new Map();
  /** The returns that nothing told from a twin: met in the sweep that they left in, with no newer stamp. */
  const takenForTwins = new Set();

  const isCounted = (step) => step.isRecorded && !outrun.has(step);

  function mayPassForTwin(process, stay, steps) {
    const { pass, sweep } = process;
    const isRecent = (step) =>
      step.process === process && step.stay.found.has(process) && !pass.resumes
        ? step.stay.found.get(process).sweep === sweep || step.sweep === sweep
        : step.at >= pass.beganAt;
    const stamp = stampOf(stay.headers[0]?.at);
    const isNoNewer = (step) => stamp < stampOf(pass.beganAt) || stamp <= stampOf(step.stay.headers[0]?.at);
    return steps.some((step) => isRecent(step) && isNoNewer(step));
  }

  function checkCount({ process, subject: { family }, put }, fail) {
    const steps = family.flatMap((twin) => twin.steps);
    const isUnderTheseRules = ({ rules }) => rules.every(({ key }) => put.rules.some((rule) => rule.key === key));
    const deliveries = steps.filter((step) => isDeliveryLike(process, step) && isUnderTheseRules(step.put));
    const counted = deliveries.filter(isCounted).length;

    // Twins can exchange counts, so they are held to their sum. A restore starts a message afresh.
    const each = put.rules.reduce((sum, rule) => sum + truth.mostAttempts(rule), 0);
    const lives = family.length + steps.filter(({ kind }) => kind === 'restored').length;
    const allowed = each * (lives + mistakesIn(family));
    if (counted >= allowed && counted < allowed + each && isContested(family, process))
      world.hit('allowance: two handlers held counts for one twin');
    else if (counted >= allowed) fail(`once too often to ${put.target}`);
    else if (counted >= each * lives) world.hit('allowance: a return is taken for a twin');
    else if (deliveries.length >= each * lives) world.hit('allowance: a delivery in doubt is not counted');
  }

  function checkWait({ process, subject: { family, steps }, stay, put }, fail) {
    const last = steps.at(-1);
    if (!last || !isDeliveryLike(process, last)) return;
    const rules = last.put.table === process.table ? last.put.rules : [{}, ...process.table.rules];
    const waitMs = Math.min(...rules.map((rule) => waitOf(process.table, rule)));
    if (put.at - last.put.at >= waitMs) return;
    if (family.length + mistakesIn(family) > 1) return world.hit('allowance: no wait for a twin');
    if (steps.some((step) => step.kind === 'restored' || (isDeliveryLike(process, step) && !isCounted(step))))
      return world.hit('allowance: no wait after a restore or a doubt');
    // A message that another run left resting loses its failed attempts, and its wait with them.
    const hasFailed = ({ tries }) => tries.some(({ hasFailed, isDeclined }) => hasFailed || isDeclined);
    const isShared = [...stay.found.keys()].some((other) => other !== process && other.memory === process.memory);
    if ((last.process !== process || isShared) && truth.born.some(hasFailed))
      return world.hit('allowance: no wait after resting in another run');
    fail('again before it was due');
  }

  const isDeliveryLike = ({ memory }, { kind, process }) =>
    kind === 'moved' && process.table && process.memory === memory;
  /** Two handlers on one journal have each held counts for the same twin, and the later note wins. */
  const isContested = (family, { memory }) =>
    family.length > 1 &&
    meetings
      .get(family)
      .some(({ process, stay }) => process.isRival && process.memory === memory && stay.found.size > 1);
  const mistakesIn = (family) => [...takenForTwins].filter(({ subject }) => subject.family === family).length;

  return {
    met(process, stay, isNew) {
      if (!isNew) return;
      const { family } = stay.subject;
      const steps = family.flatMap((twin) => twin.steps);
      meetings.set(family, [...(meetings.get(family) ?? []), { process, stay, at: clock.now() }]);
      for (const step of steps) if (!step.isRecorded && step.process.memory === process.memory) outrun.add(step);
      if (stay.previous?.step?.kind === 'moved' && mayPassForTwin(process, stay, steps)) takenForTwins.add(stay);
    },

    moved(step) {
      const { process, subject, stay } = step;
      if (!process.table) return;
      const fail = (text) =>
        world.fail('never in a loop', `${process.name} delivered ${subject.name} ${text}`, subject);
      if (subject.steps.length - mistakesIn(subject.family) > MAX_STEPS) fail('without end');
      checkCount(step, fail);
      checkWait(step, fail);
      const isMeanwhile = ({ process: other, at }) =>
        other !== process && other.memory === process.memory && at >= stay.got.at - world.latencyMs;
      if (subject.family.length > 1 && meetings.get(subject.family).some(isMeanwhile)) outrun.add(step);
    },
  };
}
