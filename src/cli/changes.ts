import type { Values } from './command.js';
import { wholeNumber } from './flag-values.js';
import type { changeFlags } from './shared-flags.js';

const DEFAULT_BATCH_SIZE = 100;

/** A move is a get and a put, and MAXUMSGS is 10,000 by default. */
const MAX_BATCH_SIZE = 5000;

export function readBatchSize({ batch }: Pick<Values<typeof changeFlags>, 'batch'>): number {
  return batch === undefined ? DEFAULT_BATCH_SIZE : wholeNumber('--batch', batch, 1, MAX_BATCH_SIZE);
}
