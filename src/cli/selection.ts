import { parseId } from '../message/id.js';
import { type Letter, isDeadLetter } from '../message/letter.js';
import { MAX_NAME_LENGTH } from '../message/names.js';
import type { Appetite, Reading } from '../mq/cursor.js';
import { parseReason } from '../rules/numbers.js';
import { compileWildcard } from '../rules/wildcard.js';
import type { Values } from './command.js';
import { UsageError } from './exit.js';
import { objectName, wholeNumber } from './flag-values.js';
import type { selectionFlags } from './shared-flags.js';
import type { Terminal } from './terminal.js';

type Test = (letter: Letter, now: number) => boolean;

export interface Selection {
  /** Whether any selection flag was given, `--all` included. */
  readonly isGiven: boolean;
  readonly isById: boolean;
  readonly msgId: Buffer | undefined;
  /** Undefined when every message is selected. */
  readonly selects: Test | undefined;
  /** What `selects` needs of a message, if that is more than its headers. */
  readonly appetite: Appetite | undefined;
  readonly origin: string | undefined;
  readonly limit: number;
}

export async function readSelection(args: Values<typeof selectionFlags>, terminal: Terminal): Promise<Selection> {
  const tests: Test[] = [];
  const msgId = args.msgid === undefined ? undefined : readId('--msgid', args.msgid);
  if (msgId) tests.push(idTest('msgId', msgId));
  if (args.correlid !== undefined) tests.push(idTest('correlId', readId('--correlid', args.correlid)));
  const isById = tests.length > 0;
  if (args.reason !== undefined) {
    const reason = readReason(args.reason);
    tests.push(({ header }) => header?.reason === reason);
  }
  if (args.destq !== undefined) {
    const matches = compileWildcard(readQueuePattern(args.destq));
    tests.push(({ header }) => header !== undefined && matches(header.destQ));
  }
  let appetite: Appetite | undefined;
  if (args.where !== undefined) {
    const { loadPatterns } = await import('./table-file.js');
    const { matches, bytesNeeded } = loadPatterns(args.where, terminal);
    const others = [...tests];
    if (bytesNeeded)
      appetite = (letter) =>
        isDeadLetter(letter) && others.every((test) => test(letter, 0)) ? bytesNeeded(letter) : 0;
    tests.push((letter, now) => isDeadLetter(letter) && matches(letter, now));
  }
  return {
    isGiven: tests.length > 0 || args.all === true,
    isById,
    msgId,
    selects: tests.length > 0 ? (letter, now) => tests.every((test) => test(letter, now)) : undefined,
    appetite,
    origin: args.origin === undefined ? undefined : objectName('--origin', args.origin),
    limit: args.limit === undefined ? Infinity : wholeNumber('--limit', args.limit, 1),
  };
}

export function requireSelection({ isGiven }: Selection, verb: string): void {
  if (isGiven) return;
  throw new UsageError(
    `Say which messages to ${verb}.`,
    'Use --msgid, --correlid, --reason, --destq, --where or --all.',
  );
}

/** Reads what the selection needs of each message, and then what the command needs of a selected one. */
export function readingFor({ selects, appetite, origin }: Selection, commandAppetite?: Appetite): Reading {
  if (!commandAppetite) return { origin, appetite };
  return {
    origin,
    appetite(letter) {
      const needed = Math.min(letter.length, appetite?.(letter) ?? 0);
      if (needed > letter.data.length) return needed;
      return !selects || selects(letter, Date.now()) ? commandAppetite(letter) : 0;
    },
  };
}

/** The selected messages among these, until `stop`. */
export async function* selected<L extends Letter>(
  letters: AsyncIterable<L>,
  { selects }: Selection,
  stop?: AbortSignal,
) {
  const now = Date.now();
  for await (const letter of letters) {
    if (stop?.aborted) return;
    if (!selects || selects(letter, now)) yield letter;
  }
}

const idTest =
  (field: 'msgId' | 'correlId', id: Buffer): Test =>
  ({ md }) =>
    md.raw(field).equals(id);

export function readId(flag: string, text: string): Buffer {
  const parsed = parseId(text);
  if ('id' in parsed) return parsed.id;
  throw new UsageError(`${flag} "${text}" is not an id: ${parsed.problem}.`);
}

export function readReason(text: string): number {
  const parsed = parseReason(text);
  if ('value' in parsed) return parsed.value;
  throw new UsageError(`--reason: ${parsed.problem}`);
}

export function readQueuePattern(text: string): string {
  if (text.trim() === '') throw new UsageError('--destq is empty.');
  if (text.replaceAll('*', '').length > MAX_NAME_LENGTH) throw new UsageError('--destq is longer than a queue name.');
  return text;
}
