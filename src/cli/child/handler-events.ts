import type { AttemptCount, HandleEvent } from '../../estate/operations.js';
import type { Listener, WorkEvent } from '../../ops/work.js';
import { attemptLabels } from '../../report/run/readings.js';

/**
 * What a handler tells the parent. A message for each unit of work would slow a drain, so attempts are added up. They
 * go ahead of the next event, and when a scrape asks.
 */
export class HandlerEvents implements Listener {
  readonly #counts = new Map<string, AttemptCount>();

  constructor(private readonly emit: (event: HandleEvent) => void) {}

  report(event: WorkEvent): void {
    switch (event.type) {
      case 'attempt':
        return this.#count(attemptLabels(event.attempt));
      case 'table':
        return this.send({ type: 'table', hash: event.table.hash });
      case 'interrupted':
        return this.send({ type: 'interrupted' });
      case 'depth':
      case 'pass-ended':
      case 'commit-in-doubt':
        return this.send(event);
    }
  }

  send(event: HandleEvent): void {
    this.sendCounts();
    this.emit(event);
  }

  sendCounts(): void {
    if (this.#counts.size > 0) this.emit({ type: 'attempts', counts: [...this.#counts.values()] });
    this.#counts.clear();
  }

  #count(labels: AttemptCount['labels']): void {
    const key = `${labels.rule} ${labels.action} ${labels.outcome}`;
    const known = this.#counts.get(key);
    if (known) known.count++;
    else this.#counts.set(key, { labels, count: 1 });
  }
}
