import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Census } from '../../engine/index.js';
import type { Config } from '../../estate/config.js';
import type { HandlerReading, MetricEvent } from '../../estate/operations.js';
import { type Target, isObjectName } from '../../message/names.js';
import { reasonName } from '../../message/symbols.js';
import type { WorkEvent } from '../../ops/work.js';
import { attemptLabels } from './readings.js';

/** The most series of `dlqh_messages`. The smaller causes of each owner share one more. */
const MAX_CAUSES = 100;

const GAUGES = {
  messages: 'Messages on the queue, by cause.',
  resting_messages: 'Messages with nothing left to try, by why.',
  looping_messages: 'Messages that kept coming back, and now rest.',
  oldest_message_age_seconds: 'Time since the oldest message was dead-lettered.',
  queue_depth: 'CURDEPTH of the queue.',
  queue_max_depth: 'MAXDEPTH of the queue.',
  connected: 'Whether the queue is open on a live connection.',
  paused: 'Whether GET(DISABLED) has paused the handler.',
  discards_allowed: 'Discards that --max-discards would still allow.',
  resident_memory_bytes: 'Memory that the process holds.',
  last_reload_successful: 'Whether the files that were last read were valid.',
};

export const gaugeIn = <L extends string>(registry: Registry, name: keyof typeof GAUGES, labelNames: L[] = []) =>
  new Gauge({ name: `dlqh_${name}`, help: GAUGES[name], labelNames, registers: [registry] });

/** What is read at each scrape, and not counted as it happens. Undefined if the handler is not running. */
type ReadHandler = () => (HandlerReading & { readonly residentBytes?: number }) | undefined;

/** A handler's metrics. No label holds an id or a body, and none can take more than a bounded number of values. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #counter = <L extends string>(name: string, help: string, labelNames: readonly L[] = []) =>
    new Counter({ name: `dlqh_${name}_total`, help, labelNames, registers: [this.#registry] });

  readonly #messages = gaugeIn(this.#registry, 'messages', ['reason', 'destination', 'owner']);
  readonly #resting = gaugeIn(this.#registry, 'resting_messages', ['cause']);
  readonly #looping = gaugeIn(this.#registry, 'looping_messages');
  readonly #oldest = gaugeIn(this.#registry, 'oldest_message_age_seconds');
  readonly #depth = gaugeIn(this.#registry, 'queue_depth');
  readonly #maxDepth = gaugeIn(this.#registry, 'queue_max_depth');
  readonly #connected = gaugeIn(this.#registry, 'connected');
  readonly #paused = gaugeIn(this.#registry, 'paused');
  readonly #discardsAllowed = gaugeIn(this.#registry, 'discards_allowed');
  readonly #resident = gaugeIn(this.#registry, 'resident_memory_bytes');
  readonly #tableIsCurrent = gaugeIn(this.#registry, 'last_reload_successful');
  readonly #attempts = this.#counter('attempts', 'Puts and discards tried.', ['rule', 'action', 'outcome']);
  readonly #doubts = this.#counter('in_doubt_commits', 'Commits whose answer never came.');
  readonly #interruptions = this.#counter('interruptions', 'Connections lost, and reconnections that failed.');
  readonly #passes = new Histogram({
    name: 'dlqh_pass_duration_seconds',
    help: 'Time taken by a pass.',
    buckets: [0.01, 0.1, 1, 10, 60, 600],
    registers: [this.#registry],
  });
  #read: ReadHandler | undefined;
  #oldestAt: number | undefined;

  constructor(
    private readonly now: () => number,
    private readonly ownerOf?: Config['ownerOf'],
  ) {
    this.#tableIsCurrent.set(1);
    // Until they are known they have no sample, which is not the same as zero.
    for (const gauge of [this.#depth, this.#maxDepth, this.#discardsAllowed, this.#resident]) gauge.remove();
  }

  watch({ queueManager, queue }: Target, read: ReadHandler): void {
    this.#registry.setDefaultLabels({ qmgr: queueManager, queue });
    this.#read = read;
  }

  report(event: WorkEvent | MetricEvent): void {
    if (event.type === 'attempt') {
      this.#attempts.inc(attemptLabels(event.attempt));
    } else if (event.type === 'attempts') {
      for (const { labels, count } of event.counts) this.#attempts.inc(labels, count);
    } else if (event.type === 'depth') {
      this.#depth.set(event.fill.depth);
      this.#maxDepth.set(event.fill.maxDepth);
    } else if (event.type === 'pass-ended') {
      this.#passes.observe(event.tookMs / 1000);
    } else if (event.type === 'interrupted') {
      this.#interruptions.inc();
      this.#depth.remove();
    } else if (event.type === 'commit-in-doubt') {
      this.#doubts.inc();
    } else if (event.type === 'table' && event.isReload) {
      this.reloaded(true);
      this.tableChanged();
    }
  }

  reloaded(isValid: boolean): void {
    this.#tableIsCurrent.set(Number(isValid));
  }

  /** The lines of a new table are other rules. */
  tableChanged(): void {
    this.#attempts.reset();
  }

  /** The metrics as they are now. */
  read(): Registry {
    const { isConnected = false, isPaused = false, census, discardsAllowed, residentBytes } = this.#read?.() ?? {};
    const now = this.now();
    if (census) this.#count(census);
    this.#connected.set(Number(isConnected));
    this.#paused.set(Number(isPaused));
    this.#oldest.set(Math.max(0, now - (this.#oldestAt ?? now)) / 1000);
    if (residentBytes !== undefined) this.#resident.set(residentBytes);
    if (discardsAllowed === undefined) this.#discardsAllowed.remove();
    else this.#discardsAllowed.set(discardsAllowed);
    return this.#registry;
  }

  #count({ causes, others, oldestAt, resting }: Census): void {
    const folded = { reason: '(other)', destination: '(other)' };
    const owned = (destQ: string) => this.ownerOf && { owner: this.ownerOf(destQ) ?? '' };
    this.#messages.reset();
    causes.forEach(({ reason, destQ = '', count }, rank) => {
      const destination = destQ === '' || destQ === 'AMQ.*' || isObjectName(destQ) ? destQ : '(invalid)';
      const name = reason === undefined ? '(no header)' : (reasonName(reason) ?? reason);
      this.#messages.inc({ ...(rank < MAX_CAUSES ? { reason: name, destination } : folded), ...owned(destQ) }, count);
    });
    if (others > 0) this.#messages.inc({ ...folded, ...owned('') }, others);
    this.#resting.reset();
    for (const [cause, count] of resting) this.#resting.set({ cause }, count);
    this.#looping.set(resting.get('keeps-returning') ?? 0);
    this.#oldestAt = oldestAt;
  }
}
