import type { MessageRef } from '../../engine/index.js';
import type { Keys } from '../../inspect/keys/extract.js';
import { shortId } from '../../message/id.js';
import type { Target } from '../../message/names.js';
import { reasonName } from '../../message/symbols.js';
import { count, printable } from './text.js';

/** A line with a whole id needs about this many. */
export const WIDE_COLUMNS = 132;

/** An id as a terminal of this width shows it. Every command takes either form. */
export const idText = (hex: string, columns: number): string => (columns < WIDE_COLUMNS ? shortId(hex) : hex);

/** `APP.IN`, or `APP.IN at QMB` unless QMB is the `local` queue manager. */
export function targetText({ queue, queueManager }: Target, local = ''): string {
  return printable(`${queue || '(no queue)'}${queueManager && queueManager !== local ? ` at ${queueManager}` : ''}`);
}

/** Why a message was dead-lettered and where it was going: `MQRC_Q_FULL for APP.IN`. */
export function causeText({ reason, destQ }: Pick<MessageRef, 'reason' | 'destQ'>): string {
  if (reason === undefined) return 'no dead-letter header';
  return `${reasonName(reason) ?? `reason ${reason}`} for ${printable(destQ || '(no queue)')}`;
}

/** The first `most` of these, and how many more there are. */
export const listText = (names: readonly (string | number)[], most = 20): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${count(names.length - most)} more` : '');

/** `order=4711 shop=7`, each as --key takes it. */
export const keysText = (keys: Keys): string => printable([...keys].map((key) => key.join('=')).join(' '));
