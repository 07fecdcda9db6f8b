import type { ParsedMessage } from '../../message/parsed-message.js';
import { jmsDestinationOf } from '../../mq/origins.js';

/** Messages on a backout queue that one application put for one JMS destination. */
export interface SenderCount {
  readonly application: string;
  readonly destination: string | undefined;
  /** The destination is a queue, and not the one that they are taken to have come from. */
  readonly isForOther: boolean;
  readonly messages: number;
}

/** Counts the messages whose header is only assumed by all that they say of where they belong. */
export class Senders {
  readonly #groups = new Map<string, SenderCount>();

  get all(): SenderCount[] {
    return [...this.#groups.values()];
  }

  count(message: ParsedMessage): void {
    const application = message.md.text('putApplName');
    const { uri: destination, target } = jmsDestinationOf(message) ?? {};
    const isForOther = target !== undefined && target.queue !== message.header?.destQ;
    const key = JSON.stringify([application, destination]);
    const messages = (this.#groups.get(key)?.messages ?? 0) + 1;
    this.#groups.set(key, { application, destination, isForOther, messages });
  }
}
