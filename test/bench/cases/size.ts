import assert from 'node:assert/strict';
import { DEAD_LETTER_HEADER_LENGTH } from '../../../src/message/dead-letter-header.js';
import { MAX_MESSAGE_BYTES } from '../../../src/message/message.js';
import { type Case, figure, peak, shown } from '../case.js';
import { DLQ } from '../flood.js';
import { type Measurement, PROGRAM, Rig, type RigOptions, drain } from '../rig.js';
import { failAll } from './targets.js';

/** One pass of a table that delivers nothing, and leaves this many. */
function pass(options: RigOptions, table: string, left: number): Promise<Measurement> {
  return Rig.with(options, async (rig) => {
    const measurement = await rig.run(table, '--once');
    rig.expect({ delivered: 0, left });
    assert.ok(rig.standIn.calls.browse >= options.count, 'Some messages were never browsed');
    assert.equal(rig.standIn.calls.get, options.count - left, 'A message that was to be left was got');
    return measurement;
  });
}

function huge(fate: string, measure: (options: RigOptions) => Promise<Measurement>): Case {
  return {
    name: `huge-${fate}`,
    async run(sized) {
      const bytes = sized(MAX_MESSAGE_BYTES, 1024) - DEAD_LETTER_HEADER_LENGTH;
      const dlqh = await measure({ link: 'instant', count: sized(100), bytes });
      return { measurements: { dlqh }, figures: [peak(dlqh, 600)] };
    },
  };
}

export const hugeMessages = [
  huge('moving', drain),
  // Only a non-persistent message's copy makes way for the next, once the journal is full.
  huge('discarded', (options) => pass({ ...options, isPersistent: false }, 'ACTION(DISCARD)', 0)),
];

function million(fate: string, measure: (count: number) => Promise<Measurement>): Case {
  return {
    name: `million-${fate}`,
    isLong: true,
    async run(sized) {
      const count = sized(100_000, 20);
      const [tenth, whole] = [await measure(count), await measure(10 * count)];
      return {
        measurements: { [shown(count)]: tenth, [shown(10 * count)]: whole },
        figures: [peak(whole, 500), figure(whole.seconds / tenth.seconds, 'times the time of a tenth', { most: 12 })],
      };
    },
  };
}

/** `dlqh move` keeps something of every message that it has found until it has found them all. */
function moveAll(count: number): Promise<Measurement> {
  return Rig.with({ link: 'instant', count }, async (rig) => {
    const measurement = await rig.measure([PROGRAM, 'move', 'QMA', DLQ, '--all', '--yes']);
    rig.expectDrained();
    return measurement;
  });
}

export const millions = [
  million('moving', (count) => drain({ link: 'instant', count })),
  million('by-command', moveAll),
  million('ignored', (count) => pass({ link: 'instant', count }, 'ACTION(IGNORE)', count)),
  million('failing', async (count) => (await failAll(count)).measurement),
];
