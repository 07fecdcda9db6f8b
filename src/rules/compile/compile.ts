import type { BytesNeeded } from '../../message/parsed-message.js';
import { bytesNeededBy } from '../match/needs.js';
import { turningAges } from '../match/ages.js';
import { endsSearch } from '../match/route.js';
import { selectorOf } from '../match/selector.js';
import { shortlistOf } from '../match/shortlist.js';
import { type Diagnostic, FILE_START, FaultList } from '../syntax/diagnostic.js';
import { type TableEntry, parseEntry } from '../syntax/parse.js';
import { textOf } from '../syntax/saved-text.js';
import { MAX_TABLE_BYTES, type SourceLine, isComment, joinLines, spanOf, splitLines } from '../syntax/source.js';
import { type CheckedRule, DEFAULT_RETRYINT, type Terms, checkPatterns, checkTable } from './check.js';
import { type Pattern, judgeOf, quote, spellPattern } from './pattern.js';
import { renamer } from './rename.js';
import { type Action, type Control, type Matcher, type Rule, type Table, ruleKeyOf } from './table.js';
import type { SettingValues } from './values.js';

export interface CompiledRule extends Rule {
  readonly patterns: readonly Pattern[];
  readonly entry: TableEntry;
}

export interface CompiledTable extends Table {
  readonly rules: readonly CompiledRule[];
}

export interface Compilation {
  /** Undefined if there is any error. */
  readonly table: CompiledTable | undefined;
  readonly diagnostics: readonly Diagnostic[];
  /** The table as it was written, as far as it could be read. */
  readonly text: string;
  readonly lines: readonly SourceLine[];
  readonly entries: readonly TableEntry[];
}

export interface CompiledPatterns {
  /** Undefined if there is any error. */
  readonly matches: Matcher | undefined;
  readonly bytesNeeded: BytesNeeded | undefined;
  readonly patterns: readonly Pattern[];
  readonly entries: readonly TableEntry[];
  readonly diagnostics: readonly Diagnostic[];
}

export function compileTable(source: Uint8Array | string): Compilation {
  const findings = new FaultList();
  const written = read(source, findings);
  const checked = checkTable(written.entries, findings);
  const result = { diagnostics: findings.inFileOrder(), ...written };
  if (findings.hasErrors) return { ...result, table: undefined };
  const rules = compileRules(checked.rules);
  const bytesNeeded = bytesNeededBy(rules.map((rule) => ({ patterns: rule.patterns, isFinal: endsSearch(rule) })));
  return {
    ...result,
    table: {
      control: controlOf(checked.control.settings),
      rules,
      ages: turningAges({ rules }),
      shortlist: shortlistOf(rules),
      bytesNeeded,
    },
  };
}

/** Compiles patterns alone, to select messages. Text with no pattern is an error, never "any message". */
export function compilePatterns(text: string): CompiledPatterns {
  const findings = new FaultList();
  const { entries } = read(text, findings);
  const patterns = checkPatterns(entries, findings);
  const matches = findings.hasErrors ? undefined : selectorOf(patterns, entries);
  const bytesNeeded = bytesNeededBy([{ patterns, isFinal: true }]);
  return { matches, bytesNeeded, patterns, entries, diagnostics: findings.inFileOrder() };
}

function read(source: Uint8Array | string, findings: FaultList): Pick<Compilation, 'text' | 'lines' | 'entries'> {
  const bytes = typeof source === 'string' ? Buffer.from(source) : source;
  if (bytes.length > MAX_TABLE_BYTES) {
    findings.add(FILE_START, { code: 'too-large', message: 'this is over 1 MB, the limit for a rules table' });
    return { text: '', lines: [], entries: [] };
  }
  const text = textOf(bytes, /^[ \t,]*[a-z]+[ \t]*\(/i);
  const lines = splitLines(text);
  const entries: TableEntry[] = [];
  const binary = lines.find((line) => line.text.includes('\0') && !isComment(line));
  if (binary) {
    const message = 'this has NUL bytes: it is not text, or is UTF-16 with no byte order mark';
    findings.add(spanOf(binary, binary.text.indexOf('\0'), 1), { code: 'not-text', message, hint: 'save it as UTF-8' });
    return { text, lines, entries };
  }
  for (const entryText of joinLines(lines, findings)) {
    if (findings.isFull) break;
    entries.push(parseEntry(entryText, findings));
  }
  return { text, lines, entries };
}

function controlOf({ INPUTQ, INPUTQM, RETRYINT = DEFAULT_RETRYINT, WAIT = Infinity }: SettingValues): Control {
  return { inputQueue: INPUTQ, inputQueueManager: INPUTQM, retryIntervalMs: RETRYINT * 1000, waitMs: WAIT * 1000 };
}

function compileRules(rules: readonly CheckedRule[]): CompiledRule[] {
  const ranks = new Map<string, number>();
  return rules.map(({ entry, terms }) => {
    const { patterns, settings } = terms;
    const action = actionOf(terms);
    // Journals keep counts under this spelling, so it must not change between releases.
    const says = [...patterns.map(spellPattern).sort(), spellAction(action)].join(' ');
    const rank = (ranks.get(says) ?? 0) + 1;
    ranks.set(says, rank);
    const [key, matches] = [ruleKeyOf(`${says} #${rank}`), judgeOf(patterns)];
    const { RETRY: attempts = 1, EVERY: everyMs, BACKOFF: backoffMs, DURING: window } = settings;
    return { line: entry.start.line, key, matches, action, attempts, everyMs, backoffMs, window, patterns, entry };
  });
}

function actionOf({ settings, destQ = '' }: Terms): Action {
  const { ACTION: kind, FWDQ, FWDQM = '', HEADER, PUTAUT } = settings;
  const asSender = PUTAUT === 'CTX';
  if (kind === 'DISCARD' || kind === 'IGNORE') return { kind };
  if (kind === 'RETRY') return { kind, queue: '&DESTQ', queueManager: '&DESTQM', keepHeader: false, asSender };
  if (!kind || !FWDQ) throw new Error('A rule with no complete action passed the checks');
  const action = { kind, queue: FWDQ, queueManager: FWDQM, keepHeader: HEADER !== 'NO', asSender };
  return FWDQ.includes('*') ? { ...action, rename: renamer(destQ, FWDQ) } : action;
}

function spellAction(action: Action): string {
  const words = [`ACTION(${action.kind})`];
  if (action.kind === 'FWD') {
    const header = action.keepHeader ? 'YES' : 'NO';
    words.push(`FWDQ(${quote(action.queue)})`, `FWDQM(${quote(action.queueManager)})`, `HEADER(${header})`);
  }
  if ('asSender' in action && action.asSender) words.push('PUTAUT(CTX)');
  return words.join(' ');
}
