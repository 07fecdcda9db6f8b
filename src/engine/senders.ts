import { type Letter, layersOf } from '../message/letter.js';
import { propertiesOf } from '../message/properties.js';
import type { Appetite } from '../mq/cursor.js';
import { FINGERPRINT_LENGTH, type Sighting } from './identity.js';

/** A property can be megabytes long. No destination is. */
const MAX_DESTINATION_LENGTH = 200;

/** Messages on a backout queue that one application put for one JMS destination. */
export interface Sender {
  readonly application: string;
  readonly destination: string | undefined;
  /** The destination is a queue, and not the one that they are taken to have come from. */
  readonly isForOther: boolean;
  readonly messages: number;
}

/** Counts the messages whose header is only assumed by all that they say of where they belong. */
export class Senders {
  readonly #groups = new Map<string, Sender>();

  readonly appetite: Appetite = (letter) => (letter.isHeaderAssumed ? layersOf(letter).bodyOffset : 0);

  get all(): Sender[] {
    return [...this.#groups.values()];
  }

  async *counting<L extends Letter>(letters: AsyncIterable<L>): AsyncIterable<L> {
    for await (const letter of letters) {
      if (letter.isHeaderAssumed) this.#count(letter);
      yield letter;
    }
  }

  #count(letter: Letter): void {
    const application = letter.md.text('putApplName');
    const { properties } = propertiesOf(letter);
    const destination = properties.find(({ name }) => name === 'jms.Dst')?.value?.slice(0, MAX_DESTINATION_LENGTH);
    const [, queue] = /^queue:\/\/[^/]*\/([^?]+)/.exec(destination ?? '') ?? [];
    const isForOther = queue !== undefined && queue !== letter.header?.destQ;
    const key = JSON.stringify([application, destination]);
    const messages = (this.#groups.get(key)?.messages ?? 0) + 1;
    this.#groups.set(key, { application, destination, isForOther, messages });
  }
}

/** Whether an MQDLH is in its bytes, and not just assumed. A fingerprint ends with the length without MQDLHs. */
export const carriesHeader = ({ identity, length }: Sighting): boolean =>
  Buffer.from(identity, 'latin1').readUInt32BE(FINGERPRINT_LENGTH - 4) < length;
