import type { Plan } from '../../engine/errand.js';
import { planDiscard } from '../../engine/plan.js';
import { MAX_COPY_BYTES } from '../../journal/copies.js';
import { DESCRIPTOR_LENGTH } from '../../message/descriptor.js';
import { readTuning } from '../changes.js';
import type { DiscardArguments } from '../commands/discard.js';
import { type Undertaking, carryOut, rehearse, search, seekConsent } from '../errands.js';
import type { ExitStatus } from '../exit.js';
import { idFlags, restoreCommand, sameFlags } from '../follow-up.js';
import { type Place, preparePlace } from '../place.js';
import { Recording } from '../recording.js';
import { readSelection, requireSelection } from '../selection.js';
import { selectionFlags } from '../shared-flags.js';
import type { Terminal } from '../terminal.js';

const TOO_MUCH = 'These exceed the 1 GB of copies that the journal holds, so some cannot be restored. Dump them first.';

export async function run(args: DiscardArguments, terminal: Terminal): Promise<ExitStatus> {
  const selection = await readSelection(args, terminal);
  requireSelection(selection, 'discard');
  const tuning = readTuning(args);
  const recording = await Recording.from(args, terminal.env);
  const keepsCopies = recording.file !== undefined && recording.retention.copiesMs > 0;
  const visit = await preparePlace(args, terminal, { access: args['dry-run'] ? 'read' : 'write' });

  return visit(async (place) => {
    const plan = await search(place, selection, terminal, planDiscard);
    const chosen = plan.steps.slice(0, selection.limit);
    const bytes = chosen.reduce((sum, { sighting }) => sum + DESCRIPTOR_LENGTH + sighting.length, 0);
    const discarding: Undertaking = {
      verb: 'Discard',
      plan,
      limit: selection.limit,
      json: args.json,
      verbose: args.verbose,
      nothing: `No message on ${place.queue} matches the selection.`,
      details: [recording.discardNotice, ...(keepsCopies && bytes > MAX_COPY_BYTES ? [TOO_MUCH] : [])],
      afterwards: ({ discarded }) => (keepsCopies && discarded > 0 ? undoLines(plan, place, args) : []),
    };
    if (args['dry-run']) return rehearse(discarding, terminal);
    await seekConsent(discarding, args.yes, terminal);
    return recording.withLedger(place, {}, (ledger) =>
      carryOut(discarding, place, { ...tuning, ledger, audit: recording.audit(place) }, terminal),
    );
  });
}

function undoLines({ steps: [first, second] }: Plan, place: Place, args: DiscardArguments): string[] {
  const ids = first && !second ? idFlags(first.sighting) : [];
  if (ids.length > 0) return ['To put it back:', `  ${restoreCommand(place, ids, args)}`];
  // A restore takes the oldest first, so the same limit would choose earlier discards.
  const selection = sameFlags({ ...args, limit: undefined }, selectionFlags);
  return ['To put them back, with any earlier discards that match:', `  ${restoreCommand(place, selection, args)}`];
}
