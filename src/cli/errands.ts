import { systemClock } from '../engine/clock.js';
import type { WorkOptions } from '../engine/dispatcher.js';
import { Errand, type Plan } from '../engine/errand.js';
import type { Totals } from '../engine/events.js';
import { Senders } from '../engine/senders.js';
import { type Appetite, type BrowsedLetter, browseAll } from '../mq/cursor.js';
import { planLines, plannedJson } from '../report/plan.js';
import { Reporter } from '../report/reporter.js';
import { count, plural } from '../report/text.js';
import { confirm } from './ask.js';
import { Flow } from './browsing.js';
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
  /** What else to know before agreeing, ready to print. */
  readonly details?: readonly string[];
  /** What to say after the totals, however it ended. */
  readonly afterwards?: (totals: Totals) => readonly string[];
}

export const DRY_RUN = 'Dry run: nothing was changed.';

export const foundBy = ({ steps, staying }: Plan): number => steps.length + staying.length;

/** The selected messages on the queue. Ctrl-C ends the search, and with it the command. */
export function search(
  place: Place,
  selection: Selection,
  terminal: Terminal,
  planFor: (letters: AsyncIterable<BrowsedLetter>) => Promise<Plan>,
  appetite?: Appetite,
): Promise<Plan> {
  return stoppable(terminal, async (stop) => {
    const senders = selection.origin === undefined ? undefined : new Senders();
    const reading = readingFor(selection, appetite ?? senders?.appetite);
    const letters = selected(browseAll(place.connection, place.queue, reading), selection, stop);
    const plan = await planFor(senders?.counting(letters) ?? letters);
    if (stop.aborted) throw new CommandError(Exit.no, 'Stopped. Nothing was changed.');
    return senders ? { ...plan, senders: senders.all } : plan;
  });
}

export async function rehearse(
  { plan, limit, json, nothing, details = [] }: Undertaking,
  { out, err }: Terminal,
): Promise<ExitStatus> {
  if (foundBy(plan) === 0) throw new CommandError(Exit.no, nothing);
  const steps = plan.steps.slice(0, limit);
  const flow = new Flow(out);
  if (!json) await flow.write(planLines({ ...plan, steps }, out.palette));
  else for (const step of steps) if (!(await flow.write([plannedJson(step)]))) break;
  for (const line of details) (json ? err : out).line(line);
  err.line(DRY_RUN);
  return plan.staying.length === 0 ? Exit.done : Exit.no;
}

/** Returns if it may go ahead. */
export async function seekConsent(
  { verb, plan, limit, details = [] }: Undertaking,
  isGiven: boolean | undefined,
  terminal: Terminal,
): Promise<void> {
  const { length } = plan.steps;
  if (length === 0) return;
  for (const line of [...planLines(plan, terminal.err.palette), ...details]) terminal.err.line(line);
  if (!isGiven) await confirm(question(verb, length, limit), terminal);
}

export const question = (verb: string, found: number, limit: number): string =>
  `${verb} ${limit < found ? `the first ${count(limit)} of ` : ''}${plural(found, 'message')}?`;

export async function carryOut(
  undertaking: Undertaking,
  place: Place,
  options: Omit<WorkOptions, 'limit' | 'clock' | 'observer' | 'stop'>,
  terminal: Terminal,
): Promise<ExitStatus> {
  const { plan, limit, nothing } = undertaking;
  const status = await perform(
    undertaking,
    place,
    terminal,
    (rest) => new Errand(plan, { ...options, ...rest, limit }),
  );
  if (foundBy(plan) === 0) throw new CommandError(Exit.no, nothing);
  return status;
}

/** Runs work that changes a queue until it ends or is stopped, and reports its attempts and its totals. */
export function perform(
  { json, verbose, afterwards }: Pick<Undertaking, 'json' | 'verbose' | 'afterwards'>,
  place: Place,
  terminal: Terminal,
  begin: (options: Pick<WorkOptions, 'clock' | 'observer' | 'stop'>) => Pick<Errand, 'run' | 'totals' | 'isComplete'>,
): Promise<ExitStatus> {
  return stoppable(terminal, async (stop) => {
    const observer = new Reporter(terminal, {
      place,
      json: json === true,
      verbose: verbose === true,
      stop,
      now: Date.now,
    });
    const work = begin({ clock: systemClock, observer, stop });
    try {
      await work.run(place.connection, place.queue);
    } finally {
      observer.close(work.totals());
      for (const line of afterwards?.(work.totals()) ?? []) terminal.err.line(line);
    }
    return work.isComplete ? Exit.done : Exit.no;
  });
}
