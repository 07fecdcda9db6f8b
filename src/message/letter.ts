import {
  DEAD_LETTER_FORMAT,
  DEAD_LETTER_HEADER_LENGTH,
  type DeadLetterHeader,
  afterDeadLetterHeader,
  decodeDeadLetterHeader,
} from './dead-letter-header.js';
import { type DataDescription, type Message, describedBy } from './message.js';
import { RFH2_FIXED_LENGTH, RFH2_FORMAT, decodeRfh2 } from './rfh2.js';
import { timeOfStamp } from './time.js';

/** A message as rules and reports see it: with its outer MQDLH read, if it has a valid one. */
export interface Letter extends Message {
  readonly header: DeadLetterHeader | undefined;
}

export interface DeadLetter extends Letter {
  readonly header: DeadLetterHeader;
}

export function readLetter({ md, data, length }: Message): Letter {
  return { md, data, length, header: decodeDeadLetterHeader(data, describedBy(md)) };
}

export const isDeadLetter = (letter: Letter): letter is DeadLetter => letter.header !== undefined;

/** When it was dead-lettered; failing that, when it was put. */
export function deadLetteredAt({ md, header }: Letter): number | undefined {
  return (header && timeOfStamp(header)) ?? timeOfStamp({ putDate: md.text('putDate'), putTime: md.text('putTime') });
}

/** Where a message's headers end, as far as the bytes at hand show. */
export interface Layers {
  /** The MQDLHs at its start: more than one if it was dead-lettered with its header on. */
  readonly deadLetterHeaders: number;
  /** The first byte past the valid MQDLHs and MQRFH2s, and what the last of them says is there. */
  readonly bodyOffset: number;
  readonly body: DataDescription;
  /** How many leading bytes must be at hand to read on. Once `data` has that many, the rest is final. */
  readonly bytesNeeded: number;
}

export function layersOf({ md, data, length }: Message): Layers {
  let [body, bodyOffset, deadLetterHeaders] = [describedBy(md), 0, 0];
  while (body.format === DEAD_LETTER_FORMAT || body.format === RFH2_FORMAT) {
    const isRfh2 = body.format === RFH2_FORMAT;
    const fixedEnd = bodyOffset + (isRfh2 ? RFH2_FIXED_LENGTH : DEAD_LETTER_HEADER_LENGTH);
    if (fixedEnd > length) break;
    if (fixedEnd > data.length) return { deadLetterHeaders, bodyOffset, body, bytesNeeded: fixedEnd };
    const rest = data.subarray(bodyOffset);
    const rfh2 = decodeRfh2(rest, body);
    const header = rfh2 ?? afterDeadLetterHeader(rest, body);
    const end = rfh2 ? bodyOffset + rfh2.length : fixedEnd;
    if (!header || end > length) break;
    if (!isRfh2 && bodyOffset === deadLetterHeaders * DEAD_LETTER_HEADER_LENGTH) deadLetterHeaders++;
    [body, bodyOffset] = [header, end];
  }
  return { deadLetterHeaders, bodyOffset, body, bytesNeeded: 0 };
}
