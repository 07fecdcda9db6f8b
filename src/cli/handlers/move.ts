import { systemClock } from '../../engine/clock.js';
import { Errand } from '../../engine/errand.js';
import { MemoryLedger } from '../../engine/memory-ledger.js';
import { type Destination, planMove } from '../../engine/plan.js';
import { browseAll } from '../../mq/cursor.js';
import { planLines, plannedJson } from '../../report/plan.js';
import { Reporter } from '../../report/reporter.js';
import { count, plural } from '../../report/text.js';
import { choose, confirm } from '../ask.js';
import { readBatchSize } from '../changes.js';
import type { MoveArguments } from '../commands/move.js';
import { CommandError, Exit, type ExitStatus, UsageError } from '../exit.js';
import { objectName } from '../flag-values.js';
import { preparePlace } from '../place.js';
import { readSelection, requireSelection, selected } from '../selection.js';
import { stoppable } from '../stop.js';
import type { Terminal } from '../terminal.js';

export async function run(args: MoveArguments, terminal: Terminal): Promise<ExitStatus> {
  const { out, err } = terminal;
  const selection = await readSelection(args, terminal);
  requireSelection(selection, 'move');
  const { limit } = selection;
  const batchSize = readBatchSize(args);
  const destination = await readDestination(args, terminal);
  const visit = await preparePlace(args, terminal, { access: args['dry-run'] ? 'read' : 'write' });

  return visit(async (place) => {
    const plan = await planMove(selected(browseAll(place.connection, place.queue), selection), destination);
    const found = plan.steps.length + plan.headerless.length;
    if (args['dry-run']) {
      const steps = plan.steps.slice(0, limit);
      for (const line of args.json ? steps.map(plannedJson) : planLines({ ...plan, steps }, out.palette))
        out.line(line);
      err.line('Dry run: nothing was changed.');
      return found > 0 && plan.headerless.length === 0 ? Exit.done : Exit.no;
    }
    if (plan.steps.length > 0 && !(selection.isById && found === 1)) {
      for (const line of planLines(plan, err.palette)) err.line(line);
      const amount = `${limit < plan.steps.length ? `the first ${count(limit)} of ` : ''}${plural(plan.steps.length, 'message')}`;
      if (!args.yes) await confirm(`Move ${amount}?`, terminal);
    }
    return stoppable(terminal, async (stop) => {
      const observer = new Reporter(terminal, { place, json: args.json === true, stop, now: Date.now });
      const errand = new Errand(plan, {
        batchSize,
        limit,
        ledger: new MemoryLedger(),
        clock: systemClock,
        observer,
        stop,
      });
      try {
        await errand.run(place.connection, place.queue);
      } finally {
        observer.close(errand.totals());
      }
      if (found === 0) throw new CommandError(Exit.no, `No message on ${place.queue} matches the selection.`);
      return errand.isComplete ? Exit.done : Exit.no;
    });
  });
}

async function readDestination(args: MoveArguments, terminal: Terminal): Promise<Destination> {
  const { to, 'to-qmgr': toQueueManager, 'keep-header': keep, 'strip-header': strip } = args;
  if (keep && strip) throw new UsageError('--keep-header and --strip-header contradict each other.');
  if (to === undefined) {
    if (toQueueManager === undefined && !keep) return 'original';
    throw new UsageError(`${keep ? '--keep-header' : '--to-qmgr'} needs --to.`);
  }
  const target = {
    queue: objectName('--to', to),
    queueManager: toQueueManager === undefined ? '' : objectName('--to-qmgr', toQueueManager),
  };
  if (keep || strip) return { target, keepHeader: keep === true };
  const choices = [
    { value: true, flag: '--keep-header', name: 'Keep it: the reason and destination stay, for a parking queue' },
    { value: false, flag: '--strip-header', name: 'Strip it: the bare message, for an application to read' },
  ];
  if (terminal.canAsk)
    return { target, keepHeader: await choose('What about the dead-letter header?', choices, terminal) };
  throw new UsageError(
    'With --to, say what becomes of the dead-letter header.',
    ...choices.map(({ flag, name }) => `${flag}  ${name}`),
  );
}
