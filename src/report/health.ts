import type { Event } from '../engine/events.js';

/** A scanner that has given no sign of life for this long has stalled, most likely in an MQ call. */
const STALL_MS = 30_000;

/** A connect to a machine that is down can take as long as TCP allows. */
const CONNECT_STALL_MS = 5 * 60_000;

/** Whether a handler is alive, connected and at work, going by what it reports. */
export class Health {
  isConnected = false;
  isPaused = false;
  #lastSignAt: number;

  constructor(private readonly now: () => number) {
    this.#lastSignAt = now();
  }

  get hasStalled(): boolean {
    return this.now() - this.#lastSignAt > (this.isConnected ? STALL_MS : CONNECT_STALL_MS);
  }

  signOfLife(): void {
    this.#lastSignAt = this.now();
  }

  report({ type }: Event): void {
    this.signOfLife();
    if (type === 'pass-began' || type === 'paused') this.isConnected = true;
    if (type === 'interrupted') this.isConnected = false;
    if (type === 'paused' || type === 'resumed' || type === 'interrupted') this.isPaused = type === 'paused';
  }
}
