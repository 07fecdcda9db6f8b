import { DEAD_LETTER_FORMAT } from '../message/dead-letter-header.js';
import { type DeadLetter, type Letter, layersOf } from '../message/letter.js';
import { type Message, isWhole, wholeMessage } from '../message/message.js';
import { type Target, namesLocalQueue } from '../message/names.js';
import { propertiesOf } from '../message/properties.js';
import { RFH2_FORMAT } from '../message/rfh2.js';
import type { BrowsedLetter } from '../mq/cursor.js';
import { identify, sightingOf } from './identity.js';
import { type Step, deliveryTo } from './step.js';

/** MQMF_SEGMENT and MQMF_LAST_SEGMENT. */
const SEGMENT_FLAGS = 0x2 | 0x4;

export type Irreparable = 'no-destination' | 'own-queue' | 'segment' | 'too-long' | 'broken-header' | 'broken-rfh2';

const destinationOf = ({ header }: DeadLetter): Target => ({ queue: header.destQ, queueManager: header.destQMgr });

/** Why a message, browsed whole, cannot be given another body. */
export function whyIrreparable(letter: Letter, input: Target): Irreparable | undefined {
  const { md, header } = letter;
  if (!header?.destQ) return 'no-destination';
  if (namesLocalQueue(destinationOf({ ...letter, header }), input)) return 'own-queue';
  if ((md.integer('msgFlags') & SEGMENT_FLAGS) !== 0) return 'segment';
  if (!isWhole(letter)) return 'too-long';
  const { format } = layersOf(letter).body;
  if (format === DEAD_LETTER_FORMAT) return 'broken-header';
  return format === RFH2_FORMAT || propertiesOf(letter).problems.length > 0 ? 'broken-rfh2' : undefined;
}

/** Gets the message, and puts one with this body at its destination. Default context forges nobody's identity. */
export function repairStep(letter: BrowsedLetter & DeadLetter, body: Buffer): Step {
  return {
    sighting: sightingOf(letter, identify(letter, letter.token)),
    action: 'REPAIR',
    replace: (original) => withBody(original, body),
    delivery: deliveryTo(destinationOf(letter), false, 'default'),
    ruling: undefined,
  };
}

function withBody(original: Message, body: Buffer): Message {
  const headers = original.data.subarray(0, layersOf(original).bodyOffset);
  return wholeMessage(original.md.with({ backoutCount: 0 }), Buffer.concat([headers, body]));
}
