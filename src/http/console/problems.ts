import { type DlqhError, type ErrorKind, refused } from '../../ops/errors.js';
import { TableError } from '../../ops/table.js';
import { describeFailure } from '../../report/text/failure.js';
import { withFlags } from '../../report/text/flags.js';
import type { Problem } from '../api-types.js';

const STATUS_OF_KIND = { input: 400, refused: 400, failed: 502 } as const satisfies Record<ErrorKind, number>;

const STATUS_OF_CODE = new Map<string, 401 | 403 | 404 | 409 | 413>([
  ['no-token', 401],
  ['forbidden', 403],
  ['not-found', 404],
  ['already-run', 409],
  ['too-large', 413],
]);

export const forbidden = (problem: string, ...advice: string[]): DlqhError => refused('forbidden', problem, ...advice);
export const notFound = (problem: string, ...advice: string[]): DlqhError => refused('not-found', problem, ...advice);

export const noBodies = (what: string): DlqhError =>
  forbidden(`${what} is turned off, because this console hides bodies.`, 'Start it without --no-bodies.');

export function problemOf(error: unknown): Problem {
  const failure = describeFailure(error);
  if (!failure) return { code: 'bug', error: `This is a bug in dlqh: ${String(error)}`, advice: [] };
  const advice =
    error instanceof TableError
      ? error.diagnostics.slice(0, 5).map(({ message }) => message)
      : failure.advice.map(withFlags);
  return { code: failure.code, error: withFlags(failure.problem), advice };
}

export function statusOf(error: unknown) {
  const failure = describeFailure(error);
  return failure ? (STATUS_OF_CODE.get(failure.code) ?? STATUS_OF_KIND[failure.kind]) : 500;
}
