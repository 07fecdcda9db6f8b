import { createHash } from 'node:crypto';
import { type Delivery, type MessageRef, deliveryTo, identify, refOf } from '../../engine/index.js';
import { stripDeadLetterHeader } from '../../message/dead-letter-header.js';
import { isSegment, partsOf } from '../../message/group.js';
import { type Message, describedBy, isWhole, wholeMessage } from '../../message/message.js';
import { type Target, namesLocalQueue } from '../../message/names.js';
import { type ParsedMessage, layersOf, parseMessage } from '../../message/parsed-message.js';
import { propertiesOf } from '../../message/properties.js';
import { RFH2_FORMAT } from '../../message/rfh2.js';
import { isSecurityRefusal } from '../../message/security.js';
import type { BrowsedMessage } from '../../mq/cursor.js';
import { PlannedStep } from './planned-step.js';

export type Irreparable =
  'no-destination' | 'own-queue' | 'segment' | 'too-long' | 'broken-header' | 'buried-header' | 'broken-rfh2';

/** A whole message without those MQDLHs that stand in front of another. */
function withInnermostHeader(message: Message): Message {
  let inner = message;
  for (let left = layersOf(message).deadLetterHeaders; left > 1; left--) inner = stripDeadLetterHeader(inner);
  return inner;
}

/**
 * Where a repaired message goes: where its sender meant it to, which the innermost MQDLH names. An outer one names
 * only a queue, such as one for parking, to which the dead letter could not be forwarded.
 */
export function destinationOf(message: ParsedMessage): Target {
  const inner = withInnermostHeader(message);
  const { header } = inner === message ? message : parseMessage(inner);
  return { queue: header?.destQ ?? '', queueManager: header?.destQMgr ?? '' };
}

/** Default context forges nobody's identity. */
export const deliveryOf = (message: ParsedMessage): Delivery => deliveryTo(destinationOf(message), false, 'default');

/** The reasons for which security refused it, on its last put or on its first. */
export function securityRefusalsOf(message: ParsedMessage): number[] {
  const inner = withInnermostHeader(message);
  const headers = inner === message ? [message.header] : [message.header, parseMessage(inner).header];
  return headers.map((header) => header?.reason).filter(isSecurityRefusal);
}

/** Why a message, browsed whole, cannot be given another body. */
export function whyIrreparable(message: ParsedMessage, input: Target): Irreparable | undefined {
  const destination = destinationOf(message);
  if (destination.queue === '') return 'no-destination';
  if (namesLocalQueue(destination, input)) return 'own-queue';
  if (partsOf(message).some(isSegment)) return 'segment';
  if (!isWhole(message)) return 'too-long';
  const { body, headers, deadLetterHeaders, fault } = layersOf(message);
  if (headers.slice(deadLetterHeaders).some(({ kind }) => kind === 'MQDLH')) return 'buried-header';
  if (fault) return body.format === RFH2_FORMAT ? 'broken-rfh2' : 'broken-header';
  return propertiesOf(message, () => false).problems.length > 0 ? 'broken-rfh2' : undefined;
}

/** Makes the repaired message again from the one that was got, with its MQDLHs still on. */
export type Remake = (original: Message) => Message | undefined;

/** Gets a message and, if it is still the one that was previewed, puts its repair. It keeps nothing of either's data. */
export class RepairStep extends PlannedStep {
  readonly newLength: number;
  readonly #digest: string;
  readonly #remake: Remake;

  constructor(ref: MessageRef, delivery: Delivery, original: Message, repaired: Message, remake: Remake) {
    super(ref, 'REPAIR', delivery);
    this.newLength = stripDeadLetterHeader(withInnermostHeader(repaired)).length;
    this.#digest = digestOf(original);
    this.#remake = remake;
  }

  replace(original: Message): Message | undefined {
    const repaired = digestOf(original) === this.#digest ? this.#remake(original) : undefined;
    if (!repaired) return undefined;
    const { md, data } = withInnermostHeader(repaired);
    return wholeMessage(md.with({ backoutCount: 0 }), data);
  }
}

/** A digest of all that an edit reads. The rest of the descriptor may differ: Expiry counts down. */
const digestOf = ({ md, data }: Message): string =>
  createHash('sha256')
    .update(JSON.stringify(describedBy(md)))
    .update(data)
    .digest('binary');

/** The step that gives a message this body. */
export function repairStep(message: BrowsedMessage, body: Buffer): RepairStep {
  const [ref, repaired] = [refOf(message, identify(message, message.token)), withBody(message, body)];
  return new RepairStep(ref, deliveryOf(message), message, repaired, (original) => withBody(original, body));
}

export function withBody(original: Message, body: Buffer): Message {
  const headers = original.data.subarray(0, layersOf(original).bodyOffset);
  return { ...wholeMessage(original.md, Buffer.concat([headers, body])), localCcsid: original.localCcsid };
}
