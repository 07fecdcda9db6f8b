import { type Destination, planMove } from '../../engine/plan.js';
import { choose } from '../ask.js';
import { readTuning } from '../changes.js';
import type { MoveArguments } from '../commands/move.js';
import { carryOut, foundBy, rehearse, search, seekConsent } from '../errands.js';
import { type ExitStatus, UsageError } from '../exit.js';
import { objectName } from '../flag-values.js';
import { preparePlace } from '../place.js';
import { Recording } from '../recording.js';
import { readSelection, requireSelection } from '../selection.js';
import type { Terminal } from '../terminal.js';

export async function run(args: MoveArguments, terminal: Terminal): Promise<ExitStatus> {
  const selection = await readSelection(args, terminal);
  requireSelection(selection, 'move');
  const tuning = readTuning(args);
  const recording = await Recording.from(args, terminal.env);
  const destination = await readDestination(args, terminal);
  const visit = await preparePlace(args, terminal, { access: args['dry-run'] ? 'read' : 'write' });

  return visit(async (place) => {
    const plan = await search(place, selection, terminal, (letters) => planMove(letters, destination, place));
    const nothing = `No message on ${place.queue} matches the selection.`;
    const moving = { verb: 'Move', plan, limit: selection.limit, json: args.json, verbose: args.verbose, nothing };
    if (args['dry-run']) return rehearse(moving, terminal);
    if (!(selection.isById && foundBy(plan) === 1)) await seekConsent(moving, args.yes, terminal);
    return recording.withLedger(place, {}, (ledger) =>
      carryOut(moving, place, { ...tuning, ledger, audit: recording.audit(place) }, terminal),
    );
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
