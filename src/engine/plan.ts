import { isDeadLetter } from '../message/letter.js';
import type { Target } from '../message/names.js';
import type { BrowsedLetter } from '../mq/cursor.js';
import type { Plan } from './errand.js';
import { type Sighting, identify, sightingOf } from './identity.js';
import type { Step } from './step.js';

/** Where a command sends messages: each to its original destination without its header, or all to one place. */
export type Destination = 'original' | { readonly target: Target; readonly keepHeader: boolean };

/** Plans to send these messages on. It keeps a few bytes of each, and none of its data. */
export async function planMove(letters: AsyncIterable<BrowsedLetter>, destination: Destination): Promise<Plan> {
  const steps: Step[] = [];
  const headerless: Sighting[] = [];
  const elsewhere = destination === 'original' ? undefined : { ...destination, asUser: undefined, isReply: false };
  for await (const letter of letters) {
    const sighting = sightingOf(letter, identify(letter, letter.token));
    if (elsewhere) {
      steps.push({ sighting, action: 'FWD', delivery: elsewhere, ruling: undefined });
    } else if (isDeadLetter(letter)) {
      const target = { queue: letter.header.destQ, queueManager: letter.header.destQMgr };
      const delivery = { target, keepHeader: false, asUser: undefined, isReply: false };
      steps.push({ sighting, action: 'RETRY', delivery, ruling: undefined });
    } else {
      headerless.push(sighting);
    }
  }
  return { steps, headerless };
}
