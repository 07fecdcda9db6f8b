import type { HistoryEntry } from '../../journal/history-rows.js';
import { count, plural } from '../text/text.js';

const KINDS = [
  'moved',
  'repaired',
  'restored',
  'loaded',
  'discarded',
  'failed',
  'in doubt',
  'with no attempt',
] as const;
type OutcomeKind = (typeof KINDS)[number];

const PUTS: Readonly<Record<string, OutcomeKind>> = { REPAIR: 'repaired', RESTORE: 'restored', LOAD: 'loaded' };

function kindOf({ attempt }: HistoryEntry): OutcomeKind {
  if (!attempt) return 'with no attempt';
  if (attempt.outcome === 'in-doubt') return 'in doubt';
  return attempt.outcome === 'moved' ? (PUTS[attempt.step.action] ?? 'moved') : attempt.outcome;
}

/** Counts entries by their outcome, as they are shown. */
export class HistoryTotals {
  count = 0;
  readonly #byKind = new Map<OutcomeKind, number>();

  add(entry: HistoryEntry): void {
    const kind = kindOf(entry);
    this.#byKind.set(kind, (this.#byKind.get(kind) ?? 0) + 1);
    this.count++;
  }

  /** `Total of 3 records: 2 moved, 1 failed.` */
  line(unit: 'record' | 'message'): string {
    const parts = KINDS.flatMap((kind) =>
      this.#byKind.has(kind) ? `${count(this.#byKind.get(kind) ?? 0)} ${kind}` : [],
    );
    return `Total of ${plural(this.count, unit)}: ${parts.join(', ')}.`;
  }
}
