import type { Compilation } from '../compile/compile.js';
import { type Diagnostic, LINT_CODES, SEVERITY_OF, type TextSpan, brief, diagnosticOf } from '../syntax/diagnostic.js';
import { type SourceLine, isComment, spanOf } from '../syntax/source.js';
import { didYouMeanText, nearest } from '../syntax/suggest.js';
import type { LintFinding } from './subject.js';

/** `* dlqh: allow CODE why`, loosely enough to catch the near misses too. */
const DIRECTIVE = /^[\s*]+dlqh[\s:-]+(?<verb>[a-z]+)(?:[\s:=(]+|$)(?<name>[\w-]*)[\s,]*(?<next>[\w-]*)/di;

const isCode = (word: string): boolean => Object.hasOwn(SEVERITY_OF, word);

/** A valid allow comment: the lint that it names, and where. */
interface Allowance {
  readonly allows: string;
  readonly span: TextSpan;
}

/** The diagnostics that no comment silences, and the faults of those comments. */
export function withoutAllowed(
  diagnostics: readonly Diagnostic[],
  { lines, entries, table }: Compilation,
): Diagnostic[] {
  const comments = lines.flatMap((line) => (isComment(line) ? readComment(line) : []));
  if (comments.length === 0) return [...diagnostics];

  // An entry owns its lines, and all the lines between it and the entry before.
  const entryAt: number[] = [];
  entries.forEach(({ end }, index) => {
    while (entryAt.length <= end.line) entryAt.push(index);
  });
  const keyOf = (line: number, code: string) => `${entryAt[line] ?? 'none'} ${code}`;
  const raised = new Set(diagnostics.map(({ line, code }) => keyOf(line, code)));
  const allowed = new Set<string>();
  const faults = comments.flatMap((comment): LintFinding | [] => {
    if (!('allows' in comment)) return comment;
    const { allows, span } = comment;
    const key = keyOf(span.line, allows);
    const isRepeat = allowed.has(key);
    allowed.add(key);
    // Lints do not run on a table with errors, so nothing shows that the comment is of no use.
    if (!table || (raised.has(key) && !isRepeat)) return [];
    const entry = entries[entryAt[span.line] ?? -1];
    const cause = entry
      ? `line ${entry.start.line} ${isRepeat ? 'already allows' : 'does not cause'} ${allows}`
      : 'no rule follows it';
    const hint = 'remove it, or put it just above the rule that it is for';
    return { ...span, code: 'unused-allow', message: `this comment silences nothing: ${cause}`, hint };
  });
  return [...diagnostics.filter(({ line, code }) => !allowed.has(keyOf(line, code))), ...faults.map(diagnosticOf)];
}

function readComment(line: SourceLine): Allowance | LintFinding | [] {
  const match = DIRECTIVE.exec(line.text);
  if (!match) return [];
  const word = (group: string) => match.groups?.[group]?.toLowerCase() ?? '';
  const placeOf = (group: string) => spanOf(line, match.indices?.groups?.[group]?.[0] ?? 0, word(group).length);
  const [code, name] = ['bad-allow', word('name')] as const;
  if (word('verb') !== 'allow') {
    const message = 'a comment that silences a lint starts "* dlqh: allow"';
    return isCode(name) ? { ...placeOf('verb'), code, message, fix: 'allow' } : [];
  }
  if (!Object.hasOwn(LINT_CODES, name)) {
    const fix = name === '' || isCode(name) ? undefined : nearest(name, Object.keys(LINT_CODES));
    const problem = isCode(name) ? `${name} cannot be silenced` : `"${brief(name)}" is not the code of a lint`;
    return { ...placeOf('name'), code, message: problem + didYouMeanText(fix), fix };
  }
  if (!isCode(word('next'))) return { allows: name, span: placeOf('name') };
  return { ...placeOf('next'), code, message: 'a comment allows one lint', hint: 'give this a comment of its own' };
}
