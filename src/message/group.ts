import { DEAD_LETTER_HEADER_LENGTH } from './dead-letter-header.js';
import { ID_LENGTH } from './descriptor.js';
import { structureOf } from './headers.js';
import type { Message } from './message.js';
import type { Target } from './names.js';
import { layersOf } from './parsed-message.js';
import { remoteDestinationOf } from './transmission.js';

const [SEGMENT, LAST_SEGMENT, IN_GROUP, LAST_IN_GROUP] = [0x2, 0x4, 0x8, 0x10];
export const SEGMENT_FLAGS = SEGMENT | LAST_SEGMENT;
export const GROUP_FLAGS = IN_GROUP | LAST_IN_GROUP;

/** A message's place in its group: a message of the group, or a segment of one. */
export interface Part {
  /** In upper-case hex. */
  readonly groupId: string;
  readonly sequence: number;
  readonly offset: number;
  /** How many bytes of the logical message it holds. */
  readonly length: number;
  readonly flags: number;
  /** Where its MQXQH sends it, if it has one. */
  readonly remote?: Target | undefined;
}

export const isSegment = ({ flags }: Part): boolean => (flags & SEGMENT_FLAGS) !== 0;

const hasFlags = (flags: number) => (flags & (SEGMENT_FLAGS | GROUP_FLAGS)) !== 0;

/** From the MQMD, or else from an MQMDE. A GroupId alone does not make a message part of anything. */
export const partOf = (message: Message): Part | undefined => partsOf(message)[0];

/**
 * Every place that a message is said to have: by its MQMD, then by each MQMDE. The MQMD inside an MQXQH is of version 1,
 * so on a transmission queue the fields are in an MQMDE behind that.
 */
export function partsOf(message: Message): Part[] {
  const { md, data, length } = message;
  const { headers, deadLetterHeaders } = layersOf(message);
  const parts: Part[] = [];
  const add = (groupId: string, sequence: number, offset: number, flags: number, original: number, start: number) =>
    parts.push({ groupId, sequence, offset, flags, length: original < 0 ? length - start : original });
  const flags = md.integer('msgFlags');
  if (md.integer('version') > 1 && hasFlags(flags)) {
    const start = deadLetterHeaders * DEAD_LETTER_HEADER_LENGTH;
    add(
      md.hex('groupId'),
      md.integer('msgSeqNumber'),
      md.integer('offset'),
      flags,
      md.integer('originalLength'),
      start,
    );
  }
  for (const header of headers) {
    const mde = header.kind === 'MQMDE' && structureOf(data, header);
    if (!mde || !hasFlags(mde.integer(64))) continue;
    const start = header.offset + header.length;
    add(mde.hex(32, ID_LENGTH), mde.integer(56), mde.integer(60), mde.integer(64), mde.integer(68), start);
  }
  const remote = parts.length > 0 && remoteDestinationOf(message);
  return remote ? parts.map((part) => ({ ...part, remote })) : parts;
}

/** What has been seen of one logical message that was cut into segments. */
interface Segments {
  readonly offsets: Set<number>;
  bytes: number;
  end: number | undefined;
}

/** The parts of one group that have been found, in any order. */
export class GroupParts {
  /** How many were added. */
  size = 0;
  /** The sequence number of the group's last message, once that is known. */
  #last: number | undefined;
  readonly #whole = new Set<number>();
  readonly #cut = new Map<number, Segments>();

  add(part: Part): void {
    const { sequence, offset, length, flags } = part;
    this.size++;
    // Segments that are in no group make up one message.
    if (flags & LAST_IN_GROUP || !(flags & IN_GROUP)) this.#last = sequence;
    if (this.#whole.has(sequence)) return;
    if (isSegment(part)) {
      const segments = this.#cut.get(sequence) ?? { offsets: new Set(), bytes: 0, end: undefined };
      this.#cut.set(sequence, segments);
      if (!segments.offsets.has(offset)) segments.bytes += length;
      segments.offsets.add(offset);
      if (flags & LAST_SEGMENT) segments.end = offset + length;
      if (segments.bytes !== segments.end) return;
    }
    this.#cut.delete(sequence);
    this.#whole.add(sequence);
  }

  get isComplete(): boolean {
    return this.#whole.size === this.#last && this.#cut.size === 0 && this.missing().absent.length === 0;
  }

  /** The ranges of sequence numbers with no part, those with only some segments, and whether the end is unknown. */
  missing(): { absent: [from: number, to: number][]; partial: number[]; lacksEnd: boolean } {
    const ascending = (numbers: Iterable<number>) => [...numbers].sort((a, b) => a - b);
    const absent: [number, number][] = [];
    let expected = 1;
    for (const sequence of ascending([...this.#whole, ...this.#cut.keys()])) {
      if (sequence > expected) absent.push([expected, sequence - 1]);
      expected = sequence + 1;
    }
    return { absent, partial: ascending(this.#cut.keys()), lacksEnd: this.#last === undefined };
  }
}
