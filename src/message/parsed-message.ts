import {
  DEAD_LETTER_FORMAT,
  DEAD_LETTER_HEADER_LENGTH,
  type DeadLetterHeader,
  decodeDeadLetterHeader,
} from './dead-letter-header.js';
import { HEADER_TYPES, type Header, type HeaderFault, headerAt } from './headers.js';
import { type DataDescription, type Message, describedBy } from './message.js';
import { MQ } from './symbols.js';
import { timeOfStamp } from './time.js';

/** A message as rules and reports see it: with its outer MQDLH read, if it has a valid one. */
export interface ParsedMessage extends Message {
  readonly header: DeadLetterHeader | undefined;
  /** The message is on a backout queue and has no MQDLH, so `header` was made up from its origin. */
  readonly isHeaderAssumed: boolean;
  /** It is a copy from a dump that left out some or all of its properties. */
  readonly lacksProperties?: true;
}

/** How many of a message's leading bytes its reader needs, given those read so far. */
export type BytesNeeded = (message: ParsedMessage) => number;

export interface DeadLetter extends ParsedMessage {
  readonly header: DeadLetterHeader;
}

/** With an `origin`, a message that does not claim an MQDLH is taken to have been backed out of that queue. */
export function parseMessage({ md, data, length }: Message, origin?: string): ParsedMessage {
  const description = describedBy(md);
  if (origin === undefined || description.format === DEAD_LETTER_FORMAT) {
    return { md, data, length, header: decodeDeadLetterHeader(data, description), isHeaderAssumed: false };
  }
  const header = {
    ...description,
    reason: MQ.MQRC_BACKOUT_THRESHOLD_REACHED,
    destQ: origin,
    destQMgr: '',
    putApplType: md.integer('putApplType'),
    putApplName: md.text('putApplName'),
    putDate: md.text('putDate'),
    putTime: md.text('putTime'),
  };
  return { md, data, length, header, isHeaderAssumed: true };
}

export const isDeadLetter = (message: ParsedMessage): message is DeadLetter => message.header !== undefined;

/** Whether this copy ends inside its MQDLH, so that the message itself may well have a valid one. */
export const isHeaderCut = ({ md, data, length }: Message): boolean =>
  data.length < DEAD_LETTER_HEADER_LENGTH &&
  length >= DEAD_LETTER_HEADER_LENGTH &&
  md.text('format') === DEAD_LETTER_FORMAT;

/** When it was dead-lettered; failing that, when it was put. */
export function deadLetteredAt({ md, header }: ParsedMessage): number | undefined {
  return (header && timeOfStamp(header)) ?? timeOfStamp({ putDate: md.text('putDate'), putTime: md.text('putTime') });
}

/** Where a message's headers end, as far as the bytes that were read show. */
export interface Layers {
  /** The valid ones, outermost first. */
  readonly headers: readonly Header[];
  /** The MQDLHs at its start: more than one if it was dead-lettered with its header on. */
  readonly deadLetterHeaders: number;
  /** The first byte past the valid headers, and what the last of them says is there. */
  readonly bodyOffset: number;
  readonly body: DataDescription;
  /** Set if the chain ends in a broken header. That then counts as the start of the body. */
  readonly fault: HeaderFault | undefined;
  /** How many leading bytes are needed to read the next header. It is 0 once the other fields are final. */
  readonly bytesNeeded: number;
}

/** Several ask about each message in turn, so the last answer is kept, unless that would keep much memory in use. */
let last: { readonly message: Message; readonly layers: Layers } | undefined;
const MAX_KEPT_BYTES = 64 * 1024;

export function layersOf(message: Message): Layers {
  if (last?.message === message) return last.layers;
  const layers = walk(message);
  last = message.data.buffer.byteLength <= MAX_KEPT_BYTES ? { message, layers } : undefined;
  return layers;
}

/** Follows the chain of headers, each of which says what comes next. */
function walk(message: Message): Layers {
  const headers: Header[] = [];
  let [body, bodyOffset, deadLetterHeaders, bytesNeeded] = [describedBy(message.md), 0, 0, 0];
  let fault: HeaderFault | undefined;
  for (let type = HEADER_TYPES.get(body.format); type; type = HEADER_TYPES.get(body.format)) {
    const header = headerAt(message, bodyOffset, body, type);
    if (typeof header !== 'object') {
      if (typeof header === 'number') bytesNeeded = header;
      else fault = header;
      break;
    }
    if (header.kind === 'MQDLH' && headers.length === deadLetterHeaders) deadLetterHeaders++;
    headers.push(header);
    body = header.next;
    bodyOffset += header.length;
  }
  // MQCCSI_Q_MGR.
  if (body.ccsid === 0 && message.localCcsid) body = { ...body, ccsid: message.localCcsid };
  return { headers, deadLetterHeaders, bodyOffset, body, fault, bytesNeeded };
}
