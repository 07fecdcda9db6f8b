import { type DeadLetter, layersOf } from '../message/letter.js';
import { RFH2_FORMAT } from '../message/rfh2.js';
import type { SymbolFamily } from '../message/symbols.js';
import { REASON_FAMILIES } from './numbers.js';

export interface TextField {
  readonly kind: 'text';
  readonly width: number;
  /** Whether it holds the name of an MQ object, which is always ASCII. */
  readonly isName: boolean;
  /** The values, unpadded, of which a pattern must match one. */
  read(letter: DeadLetter): readonly string[];
}

export interface NumberField {
  readonly kind: 'number';
  readonly families: readonly SymbolFamily[];
  read(letter: DeadLetter): number;
}

const text = (width: number, read: TextField['read']): TextField => ({ kind: 'text', width, isName: false, read });
const name = (read: TextField['read']): TextField => ({ ...text(48, read), isName: true });
const number = (families: NumberField['families'], read: NumberField['read']): NumberField => ({
  kind: 'number',
  families,
  read,
});

export const TEXT_FIELDS = {
  DESTQ: name(({ header }) => [header.destQ]),
  DESTQM: name(({ header }) => [header.destQMgr]),
  FORMAT: text(8, formatsOf),
  // The MQDLH has a PutApplName and a PutApplType too, of whoever dead-lettered it. Rules see the sender's.
  APPLNAME: text(28, ({ md }) => [md.text('putApplName')]),
  APPLIDAT: text(32, ({ md }) => [md.text('applIdentityData')]),
  USERID: text(12, ({ md }) => [md.text('userIdentifier')]),
  REPLYQ: name(({ md }) => [md.text('replyToQ')]),
  REPLYQM: name(({ md }) => [md.text('replyToQMgr')]),
} as const;

export const NUMBER_FIELDS = {
  REASON: number(REASON_FAMILIES, ({ header }) => header.reason),
  FEEDBACK: number(REASON_FAMILIES, ({ md }) => md.integer('feedback')),
  PERSIST: number(['MQPER_'], ({ md }) => md.integer('persistence')),
  MSGTYPE: number(['MQMT_'], ({ md }) => md.integer('msgType')),
  APPLTYPE: number(['MQAT_'], ({ md }) => md.integer('putApplType')),
} as const;

export type TextKeyword = keyof typeof TEXT_FIELDS;
export type NumberKeyword = keyof typeof NUMBER_FIELDS;

/** The fields of one message. Each text is decoded once, however many rules ask for it. */
export class Fields {
  readonly #texts = new Map<TextField, readonly string[]>();

  constructor(readonly letter: DeadLetter) {}

  texts(field: TextField): readonly string[] {
    let values = this.#texts.get(field);
    if (!values) this.#texts.set(field, (values = field.read(this.letter)));
    return values;
  }
}

/** The MQDLH's Format and, if RFH2 headers follow it, the format that the last of them declares. */
function formatsOf(letter: DeadLetter): string[] {
  const { format } = letter.header;
  if (format !== RFH2_FORMAT) return [format];
  const following = layersOf(letter).headers.slice(letter.isHeaderAssumed ? 0 : 1);
  const end = following.findIndex(({ kind }) => kind !== 'MQRFH2');
  const last = (end < 0 ? following : following.slice(0, end)).at(-1);
  return last ? [format, last.fields.format] : [format];
}
