import type { Target } from '../message/names.js';
import type { Connection } from '../mq/connection.js';
import { inquireFill } from './depth.js';
import { Pace } from './pace.js';
import { type TargetKey, keyOf } from './targets.js';

/** The pace of each target that has taken a batch in this pass. The others have room for anything. */
export class Pacer {
  /** By `storeOf`. */
  readonly #paces = new Map<TargetKey, Pace>();
  readonly #stores = new Map<TargetKey, TargetKey>();
  readonly #short = new Set<TargetKey>();

  constructor(
    private readonly connection: Connection,
    private readonly maxFillPercent: number,
  ) {}

  beginPass(): void {
    this.#paces.clear();
    this.#stores.clear();
    this.#short.clear();
  }

  /** `store` is the local queue that took the message. Its name is blank if the target is on another queue manager. */
  took(target: TargetKey, store: Target, now: number): void {
    const { queue } = store;
    if (queue && !this.#stores.has(target)) this.#stores.set(target, keyOf(store));
    const pace = this.#paceOf(target);
    if (pace) return pace.took(now);
    const measure = queue ? () => inquireFill(this.connection, queue) : undefined;
    this.#paces.set(this.storeOf(target), new Pace(measure, this.maxFillPercent));
  }

  /** The same for all the names that have led to one local queue, because they share its room. */
  storeOf(target: TargetKey): TargetKey {
    return this.#stores.get(target) ?? target;
  }

  async room(target: TargetKey, now: number, drafted: number): Promise<number> {
    return (await this.#paceOf(target)?.room(now, drafted)) ?? Infinity;
  }

  /** A put found it full. True if that message is to be tried again in this pass. */
  filled(target: TargetKey, now: number): boolean {
    return this.#paceOf(target)?.filled(now) ?? false;
  }

  /** True the first time in a pass that it is asked of a target. */
  isNewlyShort(target: TargetKey): boolean {
    return this.#short.size < this.#short.add(target).size;
  }

  /** How long until one of these targets may have room. */
  waitMs(targets: Iterable<TargetKey>, now: number): number {
    let waitMs = Infinity;
    for (const target of targets) waitMs = Math.min(waitMs, this.#paceOf(target)?.waitMs(now) ?? 0);
    return Math.ceil(waitMs);
  }

  #paceOf(target: TargetKey): Pace | undefined {
    return this.#paces.get(this.storeOf(target));
  }
}
