import { suspectCharacter } from './characters.js';
import type { FaultList, TextSpan } from './diagnostic.js';
import { hiddenLineEndIn, withoutLastCtrlZ } from './saved-text.js';

export const MAX_TABLE_BYTES = 1024 * 1024;

/** A line of the file. */
export interface SourceLine {
  readonly number: number;
  /** Without its sequence number. */
  readonly text: string;
  readonly hasSequenceNumber: boolean;
}

/** The part of a line that went into an entry: where it begins in the entry's text, and in the line. */
interface Piece {
  readonly offset: number;
  readonly line: SourceLine;
  readonly from: number;
}

/** The text of one entry with its continuations joined, and the way back to places in the file. */
export class EntryText {
  constructor(
    readonly text: string,
    private readonly pieces: readonly [Piece, ...Piece[]],
    /** The comments between the entry before and the end of this one. */
    readonly comments: readonly SourceLine[],
    /** Whether the file ended after a continuation sign. */
    readonly isCut: boolean,
  ) {}

  /** Where `text.slice(start, end)` is in the file. An empty span lies just past the character before it. */
  span(start: number, end: number): TextSpan {
    const index = this.#pieceAt(start === end ? start - 1 : start);
    const { offset, line, from } = this.pieces[index] ?? this.pieces[0];
    const pieceEnd = this.pieces[index + 1]?.offset ?? Infinity;
    return { ...spanOf(line, from + start - offset, Math.min(end, pieceEnd) - start), continued: end > pieceEnd };
  }

  #pieceAt(offset: number): number {
    let [low, high] = [0, this.pieces.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((this.pieces[middle]?.offset ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return low;
  }
}

export function spanOf({ number, text }: SourceLine, index: number, length: number): TextSpan {
  return { line: number, column: index + 1, length, continued: false, lineText: text };
}

export function splitLines(text: string): SourceLine[] {
  // A second conversion to CRLF doubles each CR.
  const lines = withoutLastCtrlZ(text).split(/\r{0,2}\n|\r/);
  return lines.map((line, index) => {
    const numbered = line.length >= 80 ? /^(.{72})\d{8}[ \t]*$/su.exec(line)?.[1] : undefined;
    return { number: index + 1, text: numbered ?? line, hasSequenceNumber: numbered !== undefined };
  });
}

export const isComment = ({ text }: SourceLine): boolean => text.trimStart().startsWith('*');

/** Skips comments and blank lines, and joins the lines that `+` and `-` continue. */
export function* joinLines(lines: readonly SourceLine[], findings: FaultList): Generator<EntryText> {
  let [text, pieces, comments] = ['', [] as Piece[], [] as SourceLine[]];
  let continuation: { readonly sign: string; readonly span: TextSpan } | undefined;
  for (const line of lines) {
    const content = line.text.trim();
    const start = line.text.length - line.text.trimStart().length;
    const end = start + content.length;
    checkMargin(line, 0, start, findings);
    if (isComment(line)) {
      comments.push(line);
      checkComment(line, findings);
    }
    if (content === '' || isComment(line)) continue;
    checkMargin(line, end, line.text.length, findings);

    const from = continuation?.sign === '-' ? 0 : start;
    const sign = content.slice(-1);
    continuation = sign === '+' || sign === '-' ? { sign, span: spanOf(line, end - 1, 1) } : undefined;
    pieces.push({ offset: text.length, line, from });
    text += line.text.slice(from, continuation ? end - 1 : end);
    if (continuation) continue;
    yield new EntryText(text, pieces as [Piece], comments, false);
    [text, pieces, comments] = ['', [], []];
  }
  if (!continuation) return;
  findings.add(continuation.span, {
    code: 'dangling-continuation',
    message: `"${continuation.sign}" continues this line, but nothing follows`,
    hint: 'remove it, or add the rest',
  });
  yield new EntryText(text, pieces as [Piece], comments, true);
}

/** One editor shows a new line where runmqdlq sees more comment. A wrong guess could discard messages, so report it. */
function checkComment(line: SourceLine, findings: FaultList): void {
  const at = hiddenLineEndIn(line.text);
  if (at >= 0) findings.add(spanOf(line, at, 1), suspectCharacter(line.text.charAt(at)));
}

/** `trim` also takes no-break spaces for blanks. That finds what was meant, but runmqdlq would not, so say so. */
function checkMargin(line: SourceLine, from: number, to: number, findings: FaultList): void {
  const odd = from < to ? /[^ \t\f]/.exec(line.text.slice(from, to)) : null;
  if (odd) findings.add(spanOf(line, from + odd.index, 1), suspectCharacter(odd[0]));
}
