import { FILE_START, type FaultList, brief } from '../syntax/diagnostic.js';
import {
  KEYWORDS,
  type Keyword,
  PATTERN_KEYWORDS,
  SCHEDULE_KEYWORDS,
  isAdded,
  isControl,
  isPattern,
  nearestKeyword,
} from '../syntax/keywords.js';
import type { Clause, TableEntry } from '../syntax/parse.js';
import { didYouMeanText } from '../syntax/suggest.js';
import { readAddedPattern, readInterval } from './added-values.js';
import { spellTime } from './bounds.js';
import type { Pattern } from './pattern.js';
import { starsIn } from './rename.js';
import { SETTINGS, type SettingValues, type ValueOrFault, readPattern } from './values.js';

export const DEFAULT_RETRYINT = 60;

const NO_RANGE = 'a rule takes one bound, so give the other to a rule above it';

/** For the keywords that people expect to be able to repeat. */
const INSTEAD_OF_TWO: Partial<Record<Keyword, string>> = {
  AGE: NO_RANGE,
  SIZE: NO_RANGE,
  BODY: "a rule takes one, which can ask for several texts in order: '*one*two*'",
  PROPERTY: 'a rule can ask about one property only',
};

/** The clauses of one rule, or of the control data, and the values of those that are valid. */
export class Terms {
  readonly clauses = new Map<Keyword, Clause>();
  readonly patterns: Pattern[] = [];
  readonly #settings = new Map<Keyword, unknown>();

  get settings(): SettingValues {
    return Object.fromEntries(this.#settings);
  }

  /** DESTQ as it is written, since its pattern keeps neither a lone `*` nor a run of them. */
  get destQ(): string | undefined {
    return this.clauses.get('DESTQ')?.value?.text;
  }

  add(keyword: Keyword, clause: Clause, findings: FaultList): void {
    const earlier = this.clauses.get(keyword);
    if (earlier) {
      const first = `the first is at line ${earlier.span.line}, column ${earlier.span.column}`;
      const hint = [first, INSTEAD_OF_TWO[keyword]].filter(Boolean).join('; ');
      findings.add(clause.span, { code: 'duplicate-keyword', message: `${keyword} is given twice`, hint });
      // Nothing shows which was meant, so no other check may rely on either.
      this.#settings.delete(keyword);
    } else {
      this.clauses.set(keyword, clause);
    }
    const { value } = clause;
    if (!value) return;
    const valueOf = <T>(reading: ValueOrFault<T>): T | undefined => {
      if ('value' in reading) return reading.value;
      findings.add(value.span, reading.fault);
      return undefined;
    };
    if (isPattern(keyword)) {
      const pattern = valueOf(isAdded(keyword) ? readAddedPattern(value, keyword) : readPattern(value.text, keyword));
      if (pattern) this.patterns.push(pattern);
    } else {
      const isInterval = keyword === 'EVERY' || keyword === 'BACKOFF';
      const setting = valueOf<unknown>(
        isInterval ? readInterval(value, keyword) : SETTINGS[keyword](value.text, keyword),
      );
      if (!earlier) this.#settings.set(keyword, setting);
    }
  }
}

export interface CheckedRule {
  readonly entry: TableEntry;
  readonly terms: Terms;
}

export interface CheckedTable {
  readonly control: Terms;
  readonly rules: readonly CheckedRule[];
}

export function checkTable(entries: readonly TableEntry[], findings: FaultList): CheckedTable {
  const control = new Terms();
  const rules: CheckedRule[] = [];
  for (const entry of entries) {
    const terms = new Terms();
    const misspelt = new Set<Keyword | undefined>();
    const firstRule = rules[0]?.entry.start.line;
    for (const clause of entry.clauses) {
      const { keyword } = clause;
      if (findings.isFull) break;
      if (!keyword) misspelt.add(reportUnknown(clause, KEYWORDS, findings));
      else if (!isControl(keyword)) terms.add(keyword, clause, findings);
      else if (firstRule === undefined) control.add(keyword, clause, findings);
      else {
        const message = `${keyword} is control data, which goes before the first rule`;
        findings.add(clause.span, { code: 'misplaced-control', message, hint: `move it above line ${firstRule}` });
      }
    }
    if (terms.clauses.size === 0) continue;
    // What could not be read, or was misspelt, may be the very keyword that seems to be missing.
    const lacks = (keyword: Keyword) =>
      entry.isWhole && !terms.clauses.has(keyword) && !misspelt.has(keyword) && !misspelt.has(undefined);
    checkAction({ entry, terms }, lacks, findings);
    checkStars(terms, lacks, findings);
    checkSchedule(terms, firstWaitOf(terms, control, lacks), findings);
    rules.push({ entry, terms });
  }
  if (rules.length === 0 && !findings.hasErrors) {
    const message = 'the table has no rule; add at least one, such as ACTION(IGNORE)';
    findings.add(entries.at(-1)?.end ?? FILE_START, { code: 'no-rules', message });
  }
  return { control, rules };
}

/** The patterns of a selection, which may take several lines. */
export function checkPatterns(entries: readonly TableEntry[], findings: FaultList): readonly Pattern[] {
  const terms = new Terms();
  for (const clause of entries.flatMap((entry) => entry.clauses)) {
    const { keyword } = clause;
    if (findings.isFull) break;
    if (!keyword) reportUnknown(clause, PATTERN_KEYWORDS, findings);
    else if (isPattern(keyword)) terms.add(keyword, clause, findings);
    else
      findings.add(clause.span, {
        code: 'not-a-pattern',
        message: `${keyword} is not a pattern, so it cannot select messages`,
      });
  }
  if (terms.clauses.size === 0 && !findings.hasErrors) {
    findings.add(FILE_START, { code: 'no-patterns', message: 'there is no pattern here, such as DESTQ(APP.*)' });
  }
  return terms.patterns;
}

/** Returns the keyword that was probably meant. */
function reportUnknown(
  { spelling, span }: Clause,
  among: readonly Keyword[],
  findings: FaultList,
): Keyword | undefined {
  const fix = nearestKeyword(spelling, among);
  const message = `${brief(spelling)} is not a keyword${didYouMeanText(fix)}`;
  findings.add(span, { code: 'unknown-keyword', message, fix });
  return fix;
}

function checkAction({ entry, terms }: CheckedRule, lacks: (keyword: Keyword) => boolean, findings: FaultList): void {
  const { ACTION, CONVERT } = terms.settings;
  const spanOf = (keyword: Keyword) => terms.clauses.get(keyword)?.span ?? entry.start;
  if (lacks('ACTION')) {
    const hint = 'add one, or join the lines of one rule with "+"';
    findings.add(entry.end, { code: 'missing-action', message: 'this rule has no ACTION', hint });
  }
  if (ACTION === 'FWD' && lacks('FWDQ')) {
    const hint = 'add FWDQ(name), or join the lines of one rule with "+"';
    findings.add(spanOf('ACTION'), { code: 'missing-fwdq', message: 'ACTION(FWD) needs a queue to forward to', hint });
  }
  for (const keyword of ['FWDQ', 'FWDQM', 'HEADER'] as const) {
    if (ACTION === undefined || ACTION === 'FWD' || !terms.clauses.has(keyword)) continue;
    const message = `${keyword} goes only with ACTION(FWD), and this rule has ACTION(${ACTION})`;
    findings.add(spanOf(keyword), { code: 'needs-fwd', message, hint: 'remove it, or forward in a rule of its own' });
  }
  if (CONVERT === 'YES') {
    const message = 'CONVERT(YES) has no effect: dlqh puts every body as it found it';
    findings.add(spanOf('CONVERT'), {
      code: 'no-conversion',
      message,
      hint: 'the receiver can convert, with MQGMO_CONVERT',
    });
  }
}

function checkStars(terms: Terms, lacks: (keyword: Keyword) => boolean, findings: FaultList): void {
  const { destQ } = terms;
  const span = terms.clauses.get('FWDQ')?.value?.span;
  const [wanted, given] = [starsIn(terms.settings.FWDQ ?? ''), starsIn(destQ ?? '')];
  if (!span || wanted <= given || (destQ === undefined && !lacks('DESTQ'))) return;
  const [has, hint] =
    destQ === undefined
      ? ['the rule has no DESTQ', 'add one, such as DESTQ(*)']
      : [`DESTQ has ${given || 'none'}`, 'each * here stands for what one in DESTQ matched'];
  findings.add(span, { code: 'unmatched-star', message: `FWDQ has ${wanted} *, and ${has}`, hint });
}

/** The wait that BACKOFF doubles. Undefined if a fault hides it. */
function firstWaitOf(terms: Terms, control: Terms, lacks: (keyword: Keyword) => boolean): number | undefined {
  if (!lacks('EVERY')) return terms.settings.EVERY;
  const seconds = control.clauses.has('RETRYINT') ? control.settings.RETRYINT : DEFAULT_RETRYINT;
  return seconds && seconds * 1000;
}

function checkSchedule({ clauses, settings }: Terms, firstWait: number | undefined, findings: FaultList): void {
  const { ACTION, BACKOFF } = settings;
  if (ACTION === 'IGNORE' || ACTION === 'DISCARD') {
    for (const keyword of SCHEDULE_KEYWORDS) {
      const span = clauses.get(keyword)?.span;
      if (!span || (keyword === 'DURING' && ACTION === 'DISCARD')) continue;
      const [why, hint] =
        keyword === 'DURING'
          ? ['a message would stay outside the window too', 'give the rule that acts the opposite window']
          : ['it makes no attempt to wait after', 'move it to a RETRY or FWD rule, or wait with AGE'];
      findings.add(span, { code: 'needs-put', message: `${keyword} cannot go with ACTION(${ACTION}): ${why}`, hint });
    }
    return;
  }
  const span = clauses.get('BACKOFF')?.value?.span;
  if (!span || BACKOFF === undefined || firstWait === undefined || BACKOFF >= firstWait) return;
  const source = clauses.has('EVERY') ? 'EVERY' : 'RETRYINT';
  const message = `BACKOFF is the longest wait, and is below the first: ${source} is ${spellTime(firstWait)}`;
  findings.add(span, { code: 'short-backoff', message, hint: 'raise it, or give the rule a shorter EVERY' });
}
