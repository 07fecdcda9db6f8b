import { leadsBack } from '../site.js';

/** A message that no rule or command acts on is never got, not even to be backed out. */
export function untouched(world) {
  function isActedOn(process, stay) {
    const { subject, headers, previous } = stay;
    if (process.role === 'move') return process.selects(subject.serial) && (headers[0] || process.destination.target);
    if (!process.table) return false;
    const [first, ...rest] = world.truth.routeOf(process, stay);
    if (first?.kind === 'DISCARD') return !subject.steps.some(({ kind }) => kind === 'restored') || isElsewhere();
    // A rule can have been used up when the message had another destination, or by the twin that it takes after.
    if (first?.isPut && leadsBack(first.target)) return rest.length > 0 && (previous || subject.mayInherit);
    return first?.isPut;

    /** A restore protects a message only from the handlers that share its journal. */
    function isElsewhere() {
      return process.journal !== world.journals[0];
    }
  }

  return {
    got(process, stay) {
      const { subject } = stay;
      if (!isActedOn(process, stay)) world.fail('untouched', `${process.name} got ${subject.name}`, subject);
    },
  };
}
