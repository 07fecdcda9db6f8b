import { systemClock } from '../engine/clock.js';
import type { WorkOptions } from '../engine/dispatcher.js';
import { Errand, type Plan } from '../engine/errand.js';
import { type BrowsedLetter, browseAll } from '../mq/cursor.js';
import { planLines, plannedJson } from '../report/plan.js';
import { Reporter } from '../report/reporter.js';
import { count, plural } from '../report/text.js';
import { confirm } from './ask.js';
import { CommandError, Exit, type ExitStatus } from './exit.js';
import type { Place } from './place.js';
import { type Selection, readingFor, selected } from './selection.js';
import { stoppable } from './stop.js';
import type { Terminal } from './terminal.js';

/** What the commands that act on chosen messages have in common: show, ask, then act on exactly those. */
export interface Undertaking {
  /** As it starts the question: `Move`. */
  readonly verb: string;
  readonly plan: Plan;
  readonly limit: number;
  readonly json: boolean | undefined;
  readonly verbose: boolean | undefined;
  /** What to say if nothing was found. */
  readonly nothing: string;
}

export const foundBy = ({ steps, staying }: Plan): number => steps.length + staying.length;

/** The selected messages on the queue. Ctrl-C ends the search, and with it the command. */
export function search(
  place: Place,
  selection: Selection,
  terminal: Terminal,
  planFor: (letters: AsyncIterable<BrowsedLetter>) => Promise<Plan>,
): Promise<Plan> {
  return stoppable(terminal, async (stop) => {
    const plan = await planFor(
      selected(browseAll(place.connection, place.queue, readingFor(selection)), selection, stop),
    );
    if (stop.aborted) throw new CommandError(Exit.no, 'Stopped. Nothing was changed.');
    return plan;
  });
}

export function rehearse({ plan, limit, json, nothing }: Undertaking, { out, err }: Terminal): ExitStatus {
  if (foundBy(plan) === 0) throw new CommandError(Exit.no, nothing);
  const steps = plan.steps.slice(0, limit);
  for (const line of json ? steps.map(plannedJson) : planLines({ ...plan, steps }, out.palette)) out.line(line);
  err.line('Dry run: nothing was changed.');
  return plan.staying.length === 0 ? Exit.done : Exit.no;
}

/** Returns if it may go ahead. */
export async function seekConsent(
  { verb, plan, limit }: Undertaking,
  isGiven: boolean | undefined,
  terminal: Terminal,
): Promise<void> {
  const { length } = plan.steps;
  if (length === 0) return;
  for (const line of planLines(plan, terminal.err.palette)) terminal.err.line(line);
  if (!isGiven)
    await confirm(
      `${verb} ${limit < length ? `the first ${count(limit)} of ` : ''}${plural(length, 'message')}?`,
      terminal,
    );
}

export function carryOut(
  { plan, limit, json, verbose, nothing }: Undertaking,
  place: Place,
  options: Omit<WorkOptions, 'limit' | 'clock' | 'observer' | 'stop'>,
  terminal: Terminal,
): Promise<ExitStatus> {
  return stoppable(terminal, async (stop) => {
    const observer = new Reporter(terminal, {
      place,
      json: json === true,
      verbose: verbose === true,
      stop,
      now: Date.now,
    });
    const errand = new Errand(plan, { ...options, limit, clock: systemClock, observer, stop });
    try {
      await errand.run(place.connection, place.queue);
    } finally {
      observer.close(errand.totals());
    }
    if (foundBy(plan) === 0) throw new CommandError(Exit.no, nothing);
    return errand.isComplete ? Exit.done : Exit.no;
  });
}
