import type { Control } from '../rules/table.js';

/** So that RETRYINT(0) does not spin. */
const MIN_PASS_SPACING_MS = 1000;

export type Next = { readonly kind: 'pass' | 'end' } | { readonly kind: 'listen'; readonly forMs: number };

/** When the next pass starts, and when WAIT ends the run. */
export class Schedule {
  #passes = 0;
  #passBeganAt = 0;
  #passEndedAt: number | undefined;
  #lastArrivalAt = 0;
  #hasWorked = false;
  #isAnyWaiting = false;

  beginPass(now: number): void {
    if (this.#passes++ === 0) this.#lastArrivalAt = now;
    this.#passBeganAt = now;
    this.#passEndedAt = undefined;
    this.#hasWorked = this.#isAnyWaiting = false;
  }

  endPass(now: number): void {
    this.#passEndedAt = now;
  }

  /** A message was met for the first time. What the first pass finds was there already. */
  arrived(now: number): void {
    if (this.#passes > 1 || this.#passEndedAt !== undefined) this.#lastArrivalAt = now;
  }

  worked(): void {
    this.#hasWorked = true;
  }

  /** A message has an attempt to come. */
  waits(): void {
    this.#isAnyWaiting = true;
  }

  /** What to do now that a pass has ended and the arrivals so far are handled. */
  next(now: number, { retryIntervalMs, waitMs }: Pick<Control, 'retryIntervalMs' | 'waitMs'>): Next {
    const quietAt = this.#isAnyWaiting ? Infinity : this.#lastArrivalAt + waitMs;
    if (!this.#hasWorked && this.#passBeganAt >= quietAt) return { kind: 'end' };

    const passEndedAt = this.#passEndedAt ?? now;
    const passAt = Math.min(quietAt, Math.max(passEndedAt + retryIntervalMs, this.#passBeganAt + MIN_PASS_SPACING_MS));
    const wasClockSetBack = now < passEndedAt - MIN_PASS_SPACING_MS;
    return now >= passAt || wasClockSetBack ? { kind: 'pass' } : { kind: 'listen', forMs: passAt - now };
  }
}
