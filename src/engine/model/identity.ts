import { DEAD_LETTER_HEADER_LENGTH } from '../../message/dead-letter-header.js';
import { BYTE_FIELDS, ID_LENGTH, TEXT_FIELDS } from '../../message/descriptor.js';
import { partOf } from '../../message/group.js';
import type { Message } from '../../message/message.js';
import type { Target } from '../../message/names.js';
import { type ParsedMessage, deadLetteredAt, layersOf } from '../../message/parsed-message.js';
import { sealedFor } from '../../message/security.js';
import { TOKEN_LENGTH, type Token } from '../../mq/connection.js';

/**
 * What a message keeps wherever it goes: MsgId, CorrelId, put date and time, and its length without MQDLHs, of which
 * it can gain one on each return. Messages that agree in all of these are twins. Each character is one byte.
 */
export type Fingerprint = string;

/** A fingerprint, then a MsgToken: one message, during one stay on the queue. Each character is one byte. */
export type Identity = string;

const IDS_AT = BYTE_FIELDS.msgId[0];
const STAMP_AT = TEXT_FIELDS.putDate[0];
const STAMP_LENGTH = 16;
export const FINGERPRINT_LENGTH = 2 * ID_LENGTH + STAMP_LENGTH + 4;

// A million of these can be held at once, so each is made as one flat string.
const scratch = Buffer.alloc(FINGERPRINT_LENGTH + TOKEN_LENGTH);

export function identify(message: Message, token: Token): Identity {
  const headerBytes = layersOf(message).deadLetterHeaders * DEAD_LETTER_HEADER_LENGTH;
  message.md.bytes.copy(scratch, 0, IDS_AT, IDS_AT + 2 * ID_LENGTH);
  message.md.bytes.copy(scratch, 2 * ID_LENGTH, STAMP_AT, STAMP_AT + STAMP_LENGTH);
  // A program that moves a message to a backout queue need not pass its context, and then MQ stamps it anew.
  if (headerBytes === 0 && message.md.raw('msgId').some(Boolean))
    scratch.fill(0, 2 * ID_LENGTH, 2 * ID_LENGTH + STAMP_LENGTH);
  scratch.writeUInt32BE(message.length - headerBytes, FINGERPRINT_LENGTH - 4);
  token.copy(scratch, FINGERPRINT_LENGTH);
  return scratch.toString('latin1');
}

const bytesOf = (text: string) => Buffer.from(text, 'latin1');
const hexOf = (text: string) => bytesOf(text).toString('hex').toUpperCase();

export const fingerprintOf = (identity: Identity): Fingerprint => identity.slice(0, FINGERPRINT_LENGTH);
export const fingerprintOfMessage = (message: Message): Fingerprint =>
  fingerprintOf(identify(message, Buffer.alloc(TOKEN_LENGTH)));
export const tokenOf = (identity: Identity): Token => bytesOf(identity.slice(FINGERPRINT_LENGTH));
export const msgIdOf = (identity: Identity): string => hexOf(identity.slice(0, ID_LENGTH));
export const correlIdOf = (identity: Identity): string => hexOf(identity.slice(ID_LENGTH, 2 * ID_LENGTH));

/** The little that is kept of a browsed message until it is dealt with: enough to get it, check it and report it. */
export interface MessageRef {
  readonly identity: Identity;
  /** Headers included. */
  readonly length: number;
  readonly isPersistent: boolean;
  /** From its MQDLH, if it has one. */
  readonly reason: number | undefined;
  readonly destQ: string | undefined;
  readonly destQMgr: string | undefined;
  readonly deadLetteredAt: number | undefined;
  /** In hex, if it is part of a group or a segment. */
  readonly groupId?: string | undefined;
  /** Where its MQXQH sends it, if it is such a part and has one. */
  readonly remote?: Target | undefined;
  /** The queue for which AMS has sealed its body, if the browse showed that. */
  readonly sealedFor?: string | undefined;
}

export function refOf(message: ParsedMessage, identity: Identity): MessageRef {
  const part = partOf(message);
  return {
    identity,
    length: message.length,
    isPersistent: message.md.isPersistent,
    reason: message.header?.reason,
    destQ: message.header?.destQ,
    destQMgr: message.header?.destQMgr,
    deadLetteredAt: deadLetteredAt(message),
    groupId: part?.groupId,
    remote: part?.remote,
    sealedFor: sealedFor(message, message.header?.destQ),
  };
}

/** Whether an MQDLH is in its bytes, and not just assumed. A fingerprint ends with the length without MQDLHs. */
export function carriesHeader({ identity, length }: MessageRef): boolean {
  let bare = 0;
  for (let at = FINGERPRINT_LENGTH - 4; at < FINGERPRINT_LENGTH; at++) bare = 256 * bare + identity.charCodeAt(at);
  return bare < length;
}

/** Whether this put would hand a sealed body, with its header off, to the name whose policy seals it again. */
export const sealsTwice = (ref: MessageRef, { target, keepHeader }: { target: Target; keepHeader: boolean }): boolean =>
  ref.sealedFor === target.queue && !(keepHeader && carriesHeader(ref));

/** The same for all the members of a group: they have one GroupId and one destination. A blank DestQMgr is `local`. */
export const groupKeyOf = (
  { groupId, destQ = '', destQMgr = '', remote }: Partial<MessageRef>,
  local = '',
): string | undefined =>
  groupId && `${groupId}${destQ}\0${destQMgr || local}${remote ? `\0${remote.queue}\0${remote.queueManager}` : ''}`;

/**
 * The last guard before a put or a discard: is the message that a get returned the one that was browsed? `length` is
 * what MQ last said of it.
 */
export function isAsBrowsed(got: Message, token: Token, ref: MessageRef, length = ref.length): boolean {
  if (got.length !== length || got.data.length !== length) return false;
  return identify(length === ref.length ? got : { ...got, length: ref.length }, token) === ref.identity;
}
