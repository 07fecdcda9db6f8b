import { AuditError } from '../../engine/audit.js';
import { msgIdOf } from '../../engine/identity.js';
import { type Restorable, Restoration, findRestorable, restoreStep } from '../../journal/restoration.js';
import { type Store, openStoreToRead, requireJournal } from '../../journal/store.js';
import { plural } from '../../report/text.js';
import { readTuning } from '../changes.js';
import type { RestoreArguments } from '../commands/restore.js';
import { type Undertaking, carryOut, rehearse, seekConsent } from '../errands.js';
import { CommandError, Exit, type ExitStatus } from '../exit.js';
import { objectName } from '../flag-values.js';
import { journalFile, sandboxKey } from '../journal-file.js';
import { type Place, preparePlace } from '../place.js';
import { Recording, pruneAll } from '../recording.js';
import { type Selection, readSelection, requireSelection } from '../selection.js';
import type { Terminal } from '../terminal.js';

export async function run(args: RestoreArguments, terminal: Terminal): Promise<ExitStatus> {
  const selection = await readSelection(args, terminal);
  requireSelection(selection, 'restore');
  if (args.queue !== undefined) objectName('The queue', args.queue);
  const tuning = readTuning(args);
  const recording = await Recording.from(args, terminal.env);
  const file = await journalFile(args, terminal.env);
  requireJournal(file);
  const visit = await preparePlace(args, terminal, { access: args['dry-run'] ? 'read' : 'write', needsQueue: false });

  return visit(async (place) => {
    const search = (store: Store) => choose(store, place, selection, args, terminal);
    const undertaking = (steps: Undertaking['plan']['steps']): Undertaking => ({
      verb: 'Restore',
      plan: { steps, staying: [] },
      limit: selection.limit,
      json: args.json,
      verbose: args.verbose,
      nothing: `The journal ${file} holds no message discarded at ${place.queueManager} that matches the selection.`,
    });
    if (args['dry-run']) {
      const store = openStoreToRead(file);
      try {
        const { chosen, withheld } = search(store);
        const status = await rehearse(undertaking(chosen.map((copy) => restoreStep(store, copy))), terminal);
        return withheld > 0 ? Exit.no : status;
      } finally {
        store.close();
      }
    }
    return recording.withScribe(file, async (scribe) => {
      await pruneAll(scribe.store);
      const { chosen, withheld } = search(scribe.store);
      const ledger = new Restoration(scribe, chosen);
      const restoring = undertaking(ledger.steps);
      if (!(selection.isById && chosen.length + withheld === 1)) await seekConsent(restoring, args.yes, terminal);
      const status = await carryOut(restoring, place, { ...tuning, ledger, audit: recording.audit(place) }, terminal);
      return withheld > 0 ? Exit.no : status;
    });
  });
}

/** The copies that the selection names, without those in doubt unless they are forced. */
function choose(store: Store, place: Place, selection: Selection, args: RestoreArguments, { err }: Terminal) {
  const { msgId, selects, origin, isById } = selection;
  const now = Date.now();
  const matching = findRestorable(store, {
    queueManager: place.queueManager,
    sandbox: sandboxKey(args.sandbox, store.file),
    msgId,
    origin,
    now,
    selects: (letter) => selects?.(letter, now) ?? true,
  }).filter(({ queue }) => args.queue === undefined || queue === args.queue);
  // With its original back, a repaired message exists twice. So that has to be asked for by id.
  const found = matching.filter(({ wasRepaired }) => isById || !wasRepaired);
  const repaired = matching.filter(({ wasRepaired }) => wasRepaired).length;
  if (repaired > 0) {
    const originals = plural(repaired, 'original of a repaired message', 'originals of repaired messages');
    err.line(
      isById
        ? `Found ${originals}. A restore does not take back what a repair has put.`
        : `Left out ${originals}, which only --msgid or --correlid restores.`,
    );
  }
  const audited = found.find(({ queue }) => queue === args['audit-queue']);
  if (audited) throw new AuditError(`${audited.queue} is the queue that messages are restored to`);
  const isWithheld = ({ isInDoubt }: Restorable) => isInDoubt && !args.force;
  const [chosen, doubtful] = [found.filter((copy) => !isWithheld(copy)), found.filter(isWithheld)];
  if (doubtful.length > 0) {
    const problem = `${plural(doubtful.length, 'message')} may be on the queue already: a discard or a restore is in doubt.`;
    const ids = doubtful.slice(0, 10).map(({ sighting }) => msgIdOf(sighting.identity));
    const advice = [...ids, 'Look for each on the queue and in "dlqh history". If it is not there, add --force.'];
    if (chosen.length === 0) throw new CommandError(Exit.no, problem, advice);
    err.line([problem, ...advice].join('\n  '));
  }
  return { chosen, withheld: doubtful.length };
}
