import { MAX_NAME_LENGTH, isObjectName } from '../../message/names.js';
import { NUMBER_FIELDS, type NumberKeyword, TEXT_FIELDS, type TextKeyword } from '../match/fields.js';
import { normalWildcard } from '../match/wildcard.js';
import { SUSPECT, fold, suspectCharacter } from '../syntax/characters.js';
import { type Fault, brief } from '../syntax/diagnostic.js';
import type { ActionKeyword, ControlKeyword } from '../syntax/keywords.js';
import { didYouMeanText, nearest, oneOf } from '../syntax/suggest.js';
import { readWindow } from './during.js';
import { parseNumber } from './numbers.js';
import type { Pattern } from './pattern.js';

/** What the text of a value means, or what is wrong with it. */
export type ValueOrFault<T> = { readonly value: T } | { readonly fault: Fault };

type ValueReader<T> = (text: string, keyword: string) => ValueOrFault<T>;

const MAX_COUNT = 999_999_999;

/** Spellings that dlqh adds, with IBM's. */
export const ACTION_ALIASES: ReadonlyMap<string, string> = new Map([['LEAVE', 'IGNORE']]);

/** Constants that people write where the format's own name belongs. */
const FORMAT_NAMES: ReadonlyMap<string, string> = new Map([
  ['MQFMT_STRING', 'MQSTR'],
  ['MQFMT_NONE', "' '"],
  ['MQFMT_RF_HEADER_2', 'MQHRF2'],
  ['MQFMT_DEAD_LETTER_HEADER', 'MQDEAD'],
  ['MQFMT_TRIGGER', 'MQTRIG'],
  ['MQFMT_ADMIN', 'MQADMIN'],
  ['MQFMT_EVENT', 'MQEVENT'],
  ['MQFMT_PCF', 'MQPCF'],
]);

/** Quotes and case make no difference to a number or a word of the language. */
export const wordOf = (text: string): string => fold(text.trim());

export function badValue(keyword: string, expected: string, text: string, fix?: string): { fault: Fault } {
  const message = `${keyword} takes ${expected}, not "${brief(text)}"${didYouMeanText(fix)}`;
  return { fault: { code: 'bad-value', message, fix } };
}

function choice<const T extends string>(words: readonly T[], aliases?: ReadonlyMap<string, string>): ValueReader<T> {
  return (text, keyword) => {
    const word = wordOf(text);
    const value = words.find((known) => known === (aliases?.get(word) ?? word));
    if (value) return { value };
    return badValue(keyword, oneOf(words), text, word === 'FORWARD' ? nearest('FWD', words) : nearest(word, words));
  };
}

function count(min: number, what: string): ValueReader<number> {
  return (text, keyword) => {
    const value = /^\+?\d+$/.test(wordOf(text)) ? Number(text) : NaN;
    return value >= min && value <= MAX_COUNT ? { value } : badValue(keyword, `${what} from ${min} to 999999999`, text);
  };
}

const readWait: ValueReader<number> = (text, keyword) => {
  if (wordOf(text) === 'YES') return { value: Infinity };
  return wordOf(text) === 'NO' ? { value: 0 } : count(0, 'YES, NO or seconds')(text, keyword);
};

function name({ mayBeBlank = true, references = [] as readonly string[] } = {}): ValueReader<string> {
  return (text, keyword) => {
    if (isObjectName(text) || (text === '' && mayBeBlank)) return { value: text };
    if (references.includes(wordOf(text))) return { value: wordOf(text) };
    if (text.startsWith('&'))
      return badValue(keyword, oneOf(['a name', ...references]), text, nearest(wordOf(text), references));
    return { fault: nameFault(text, keyword) };
  };
}

const readQueue = name({ mayBeBlank: false, references: ['&DESTQ', '&REPLYQ'] });

/** A `*` may stand for nothing, so the rest alone must be fit for a name. */
const readForwardQueue: ValueReader<string> = (text, keyword) => {
  if (text.startsWith('&') || !/[*?]/.test(text)) return readQueue(text, keyword);
  if (text.includes('?')) {
    return { fault: { code: 'bad-name', message: `${keyword} has no ?: only * stands for a part of DESTQ` } };
  }
  const rest = text.replaceAll('*', '');
  return rest === '' || isObjectName(rest) ? { value: text } : { fault: nameFault(rest, keyword) };
};

function nameFault(text: string, keyword: string): Fault {
  const code = 'bad-name';
  if (text === '') return { code, message: `${keyword} cannot be blank` };
  if (/[*?]/.test(text)) return { code, message: `${keyword} takes a name, and only patterns have wildcards` };
  const odd = /[^A-Za-z0-9._/%]/u.exec(text)?.[0];
  if (odd === undefined)
    return { code, message: `this name has ${text.length} characters, and MQ allows ${MAX_NAME_LENGTH}` };
  if (SUSPECT.test(odd)) return { ...suspectCharacter(odd), fix: undefined };
  const message = `MQ does not allow ${odd === ' ' ? 'a blank' : `"${odd}"`} in a name`;
  return { code, message, hint: 'a name is made of A-Z a-z 0-9 . _ / %' };
}

/** How each keyword that is not a pattern or an interval reads its value. Times are in seconds. */
export const SETTINGS = {
  INPUTQ: name(),
  INPUTQM: name(),
  RETRYINT: count(0, 'seconds'),
  WAIT: readWait,
  ACTION: choice(['RETRY', 'FWD', 'DISCARD', 'IGNORE'], ACTION_ALIASES),
  FWDQ: readForwardQueue,
  FWDQM: name({ references: ['&DESTQM', '&REPLYQM'] }),
  HEADER: choice(['YES', 'NO']),
  PUTAUT: choice(['DEF', 'CTX']),
  RETRY: count(1, 'a number of attempts'),
  CONVERT: choice(['YES', 'NO']),
  DURING: readWindow,
} satisfies Record<Exclude<ControlKeyword | ActionKeyword, 'EVERY' | 'BACKOFF'>, ValueReader<unknown>>;

export type SettingValues = {
  readonly [K in keyof typeof SETTINGS]?: (typeof SETTINGS)[K] extends ValueReader<infer T> ? T : never;
} & { readonly [K in 'EVERY' | 'BACKOFF']?: number };

const isText = (keyword: string): keyword is TextKeyword => keyword in TEXT_FIELDS;

/** The value is undefined for a pattern that matches anything. */
export function readPattern(text: string, keyword: TextKeyword | NumberKeyword): ValueOrFault<Pattern | undefined> {
  return isText(keyword) ? readTextPattern(text, keyword) : readNumberPattern(wordOf(text), keyword);
}

function readNumberPattern(word: string, keyword: NumberKeyword): ValueOrFault<Pattern | undefined> {
  if (word === '*') return { value: undefined };
  if (/[*?]/.test(word)) return badValue(keyword, 'a number, a symbol or a lone *', word);
  const parsed = parseNumber(word, NUMBER_FIELDS[keyword].families);
  if ('value' in parsed) return { value: { kind: 'number', keyword, value: parsed.value } };
  return { fault: { code: 'bad-value', message: `${keyword}: ${parsed.problem}`, fix: parsed.suggestion } };
}

function readTextPattern(text: string, keyword: TextKeyword): ValueOrFault<Pattern | undefined> {
  const { width, isName } = TEXT_FIELDS[keyword];
  const wildcard = normalWildcard(text);
  // Quotes let any character through, but a pasted one in a name would quietly match nothing.
  const pasted = isName ? SUSPECT.exec(wildcard)?.[0] : undefined;
  if (pasted) return { fault: { ...suspectCharacter(pasted), fix: undefined } };
  const { length } = Array.from(wildcard.replaceAll('*', ''));
  if (length <= width) return { value: wildcard === '*' ? undefined : { kind: 'text', keyword, wildcard } };
  const fix = keyword === 'FORMAT' ? FORMAT_NAMES.get(wildcard) : undefined;
  const message = `this pattern needs ${length} characters, and ${keyword} has ${width}${didYouMeanText(fix)}`;
  return { fault: { code: 'pattern-too-long', message, fix } };
}
