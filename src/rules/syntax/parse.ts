import type { IToken } from 'chevrotain';
import { unpad } from '../../message/charset.js';
import { SUSPECT, fold, suspectCharacter } from './characters.js';
import { type Fault, type FaultList, type TextSpan, brief } from './diagnostic.js';
import {
  BadlyQuoted,
  type ClausePhrase,
  Close,
  Comma,
  Quoted,
  VALUE_END,
  Word,
  phrasesOf,
  spellingOf,
} from './grammar.js';
import { type Keyword, keywordOf } from './keywords.js';
import type { EntryText, SourceLine } from './source.js';

/** A rule or control data, as it was written. */
export interface TableEntry {
  /** Its first character. */
  readonly start: TextSpan;
  /** Just past its last. */
  readonly end: TextSpan;
  readonly clauses: readonly Clause[];
  /** The comments above it and among its lines. */
  readonly comments: readonly SourceLine[];
  /** False if a part could not be read. That part may hold whatever seems to be missing. */
  readonly isWhole: boolean;
}

/** `KEYWORD(value)`. */
export interface Clause {
  /** In IBM's spelling; undefined if it is not a keyword. */
  readonly keyword: Keyword | undefined;
  readonly spelling: string;
  readonly span: TextSpan;
  /** False if it follows the bracket of the clause before with nothing between. */
  readonly isSeparated: boolean;
  /** Undefined if it could not be read, which has been reported. */
  readonly value: ClauseValue | undefined;
}

export interface ClauseValue {
  /** What it means: unquoted or folded, without trailing blanks. */
  readonly text: string;
  readonly spelling: string;
  readonly isQuoted: boolean;
  readonly span: TextSpan;
}

/** Finds each suspect character, and the quoted stretches in which such characters are data. */
const OUTSIDE_QUOTES = new RegExp(`'[^'\\uFFFD]*'(?='|${VALUE_END})|${SUSPECT.source}`, 'gu');
const FOREIGN_COMMENT = /^(?:#|\/\/|\/\*|;|REM\b)/i;

const HEX_LITERAL = /^X'[^']*'$/i;
const SPACED_AMOUNT = /^[^,()']*$/;

/** Single values that the lexer splits into several tokens: `X'414D'` and `> 2 h`. */
const SEVERAL_TOKENS: Partial<Record<Keyword, RegExp>> = {
  MSGID: HEX_LITERAL,
  CORRELID: HEX_LITERAL,
  REASON: HEX_LITERAL,
  FEEDBACK: HEX_LITERAL,
  AGE: SPACED_AMOUNT,
  SIZE: SPACED_AMOUNT,
  EVERY: SPACED_AMOUNT,
  BACKOFF: SPACED_AMOUNT,
};

const endOf = (token: IToken): number => token.startOffset + token.image.length;

export function parseEntry(source: EntryText, findings: FaultList): TableEntry {
  const start = source.span(0, 1);
  const end = source.span(source.text.length, source.text.length);
  const clauses: Clause[] = [];
  const text = readableText(source, findings);
  let isWhole = text !== undefined && !source.isCut;
  for (const phrase of phrasesOf(text ?? '')) {
    if (findings.isFull) break;
    if ('head' in phrase) {
      clauses.push(readClause(phrase, source, findings));
      if (phrase.parts.length > 1 && !phrase.close) isWhole = false;
      if (phrase.parts.some((part) => part.tokenType === BadlyQuoted && part.image.includes('('))) isWhole = false;
      continue;
    }
    const [first] = phrase.stray;
    const last = phrase.stray.findLast((token) => token.tokenType !== Comma) ?? first;
    const stray = source.text.slice(first.startOffset, endOf(last));
    findings.add(source.span(first.startOffset, endOf(last)), strayFault(stray));
    if (phrase.stray.some((token) => token.tokenType !== Close && /[^,+;.-]/.test(token.image))) isWhole = false;
    if (isRemark(stray)) break;
  }
  return { start, end, clauses, comments: source.comments, isWhole };
}

/** The entry with pasted quotes and blanks put right, so that its other faults show. Undefined if it cannot be. */
function readableText(source: EntryText, findings: FaultList): string | undefined {
  if (FOREIGN_COMMENT.test(source.text)) {
    findings.add(source.span(0, source.text.length), strayFault(source.text));
    return undefined;
  }
  const reported = new Set<string | undefined>();
  const text = source.text.replace(OUTSIDE_QUOTES, (found: string, offset: number) => {
    if (found.startsWith("'")) return found;
    const fault = suspectCharacter(found);
    // An entry usually has several such characters, so a line with only this one fixed would still be wrong.
    if (!reported.has(fault.fix)) findings.add(source.span(offset, offset + 1), { ...fault, fix: undefined });
    reported.add(fault.fix);
    return fault.fix ?? found;
  });
  return reported.has(undefined) ? undefined : text;
}

const isRemark = (text: string): boolean => text.startsWith('*') || (text !== ';' && FOREIGN_COMMENT.test(text));

function strayFault(text: string): Fault {
  const code = 'unexpected-text';
  if (isRemark(text)) return { code, message: 'a comment is a line of its own that starts with "*"' };
  if (text === ')') return { code, message: 'this ")" closes nothing', hint: 'remove it', fix: '' };
  if (/^[+-](?:\s|$)/.test(text)) return { code, message: `"${text.charAt(0)}" continues a line only at its end` };
  const keyword = keywordOf(/^[a-z]*/i.exec(text)?.[0] ?? '');
  if (!keyword) return { code, message: `"${brief(text)}" is not of the form KEYWORD(value)` };
  const value = /^[a-z]+[ =:]+([^\s=:()]+)\)?$/i.exec(text)?.[1];
  return {
    code: 'missing-value',
    message: `${keyword} needs a value in brackets`,
    fix: value && `${keyword}(${value})`,
  };
}

function readClause(phrase: ClausePhrase, source: EntryText, findings: FaultList): Clause {
  const { head, close } = phrase;
  const spelling = spellingOf(head);
  const name = brief(fold(spelling));
  const span = source.span(head.startOffset, head.startOffset + spelling.length);
  const isSeparated = source.text[head.startOffset - 1] !== ')';
  const clause = { keyword: keywordOf(spelling), spelling, span, isSeparated, value: undefined };

  // Where the bracket is missing, commas at the end are separators.
  const parts = close
    ? phrase.parts
    : phrase.parts.slice(0, phrase.parts.findLastIndex((part) => part.tokenType !== Comma) + 1);
  const [first] = parts;
  const badlyQuoted = parts.find((part) => part.tokenType === BadlyQuoted);
  if (badlyQuoted) {
    findings.add(source.span(badlyQuoted.startOffset, badlyQuoted.startOffset + 1), quoteFault(name, parts));
    return clause;
  }
  if (!close && !source.isCut) {
    const place = endOf(first ?? head);
    const fault: Fault = {
      code: 'missing-bracket',
      message: `${name}( is not closed`,
      hint: 'add ")" here',
      fix: ')',
    };
    findings.add(source.span(place, place), fault);
  }
  const isSingle = parts.length === 1 && (first?.tokenType === Word || first?.tokenType === Quoted);
  if (!close && (!isSingle || source.isCut)) return clause;
  if (!first || first.image === "''") {
    const fault: Fault = {
      code: 'missing-value',
      message: `${name} has no value`,
      hint: "a blank value is written ' '",
    };
    findings.add(source.span(endOf(head) - 1, endOf(close ?? head)), fault);
    return clause;
  }
  const [from, to] = [first.startOffset, endOf(parts.at(-1) ?? first)];
  if (isSingle) return { ...clause, value: valueOf(first, source.span(from, to)) };
  const written = source.text.slice(from, to);
  if (clause.keyword && SEVERAL_TOKENS[clause.keyword]?.test(written)) {
    return {
      ...clause,
      value: { text: fold(written), spelling: written, isQuoted: false, span: source.span(from, to) },
    };
  }
  findings.add(source.span(from, to), severalValuesFault(name, parts, written));
  return clause;
}

export const unquote = (quoted: string): string => quoted.slice(1, -1).replaceAll("''", "'");

function valueOf({ image, tokenType }: IToken, span: TextSpan): ClauseValue {
  const isQuoted = tokenType === Quoted;
  const text = isQuoted ? unpad(unquote(image)) : fold(image);
  return { text, spelling: image, isQuoted, span };
}

function quoteFault(name: string, parts: readonly IToken[]): Fault {
  const code = 'bad-quoting';
  const isUnclosed = parts.length === 1 && parts[0]?.image.lastIndexOf("'") === 0;
  if (isUnclosed) return { code, message: `the quote in ${name} is not closed`, hint: "end the value with '" };
  return {
    code,
    message: `the quotes in ${name} must enclose its whole value`,
    hint: "write a quote inside them as ''",
  };
}

function severalValuesFault(name: string, parts: readonly IToken[], written: string): Fault {
  if (name === 'DURING' && !written.includes("'")) {
    return { code: 'bad-quoting', message: 'DURING needs quotes here', hint: 'quote all of it', fix: `'${written}'` };
  }
  const isList = parts.some((part) => part.tokenType === Comma);
  const hint = isList ? 'write a rule for each, or quote it if it is one' : 'quote it if it holds blanks or brackets';
  return { code: 'bad-quoting', message: `${name} takes one value`, hint };
}
