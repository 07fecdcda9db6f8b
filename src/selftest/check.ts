import { MQ, describeReason } from '../message/symbols.js';
import { type Call, MqError, failedWith, isConnectionLost } from '../mq/errors.js';
import type { Lab } from './lab.js';
import { OPTIONAL_OBJECTS } from './objects.js';

/** As docs/guarantees.md names them. */
export type Guarantee =
  | 'Never lost, never doubled'
  | 'Never altered'
  | 'Left means untouched'
  | 'Never discarded untried'
  | 'In order'
  | 'Never missed, never stuck'
  | 'Never in a loop'
  | 'Never torn'
  | 'The record is true';

/** One thing that dlqh expects of MQ. It starts with empty queues, and need not tidy up. */
export interface Check {
  readonly name: string;
  /** What depends on it. */
  readonly promise: Guarantee;
  /** The setting with which dlqh does not depend on it. */
  readonly avoidedBy?: 'sync-puts';
  run(lab: Lab): Promise<void>;
}

export const check = (name: string, promise: Guarantee, run: Check['run']): Check => ({ name, promise, run });

export type CheckVerdict =
  | { readonly outcome: 'passed' }
  | { readonly outcome: 'skipped'; readonly why: string }
  | { readonly outcome: 'failed'; readonly expected: string; readonly actual: string };

class Mismatch extends Error {
  constructor(
    readonly expected: string,
    readonly actual: string,
  ) {
    super(`Expected ${expected}, and got ${actual}`);
  }
}

/** Ends a check that this queue manager cannot show. The message says why. */
export class Skip extends Error {}

const MAX_SHOWN = 200;

function shown(value: unknown): string {
  const json = value === undefined ? 'nothing' : JSON.stringify(value);
  return json.length > MAX_SHOWN ? `${json.slice(0, MAX_SHOWN)}...` : json;
}

const differ = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);

/** For numbers, texts and lists of them. */
export function expectSame<T>(what: string, actual: T, expected: T): void {
  if (differ(actual, expected)) throw new Mismatch(`${what}: ${shown(expected)}`, shown(actual));
}

/** Compares the fields that `expected` has, and names those that differ. */
export function expectFields(what: string, actual: object, expected: object): void {
  const found = new Map<string, unknown>(Object.entries(actual));
  const wrong = Object.entries(expected).filter(([key, value]) => differ(found.get(key), value));
  const list = (entries: [string, unknown][]) => entries.map(([key, value]) => `${key} ${shown(value)}`).join(', ');
  if (wrong.length > 0)
    throw new Mismatch(`${what}: ${list(wrong)}`, list(wrong.map(([key]) => [key, found.get(key)])));
}

export function expectFound<T>(what: string, found: T | undefined): T {
  if (found === undefined) throw new Mismatch(what, 'no message');
  return found;
}

/** Expects a call to fail for this reason. */
export async function refused(work: Promise<unknown>, call: Call, reason: keyof typeof MQ): Promise<MqError> {
  const expected = `${call} fails with ${describeReason(MQ[reason])}`;
  try {
    await work;
  } catch (error) {
    if (!(error instanceof MqError)) throw error;
    if (error.call === call && error.reason === MQ[reason]) return error;
    throw isConnectionLost(error) || whySkipped(error) ? error : new Mismatch(expected, error.message);
  }
  throw new Mismatch(expected, 'it succeeded');
}

/** What an error from a check says of the queue manager. One that says nothing, as a lost connection, is thrown on. */
export function verdictOn(error: unknown): CheckVerdict {
  if (error instanceof Mismatch) return { outcome: 'failed', expected: error.expected, actual: error.actual };
  if (error instanceof Skip) return { outcome: 'skipped', why: error.message };
  if (!(error instanceof MqError) || isConnectionLost(error)) throw error;
  const why = whySkipped(error);
  if (why) return { outcome: 'skipped', why };
  return { outcome: 'failed', expected: `${error.call} succeeds`, actual: error.message };
}

/** Some refusals come from how the site is set up, and not from how MQ behaves. */
function whySkipped(error: MqError): string | undefined {
  const { call, object, reason } = error;
  if (failedWith(error, MQ.MQRC_DATA_LENGTH_ERROR, MQ.MQRC_MSG_TOO_BIG_FOR_Q_MGR)) {
    return 'Its message is longer than the MAXMSGL of the channel or the queue manager.';
  }
  if (call !== 'MQOPEN') return undefined;
  if (reason === MQ.MQRC_NOT_AUTHORIZED) return `The user lacks an authority on ${object || 'the queue manager'}.`;
  if (!OPTIONAL_OBJECTS.includes(object)) return undefined;
  if (reason === MQ.MQRC_UNKNOWN_OBJECT_NAME) return `${object} is not defined.`;
  return reason === MQ.MQRC_UNKNOWN_ALIAS_BASE_Q ? `The TARGET of ${object} is not defined.` : undefined;
}
