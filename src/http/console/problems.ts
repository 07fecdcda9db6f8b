import { type DlqhError, type ErrorKind, refused } from '../../ops/errors.js';
import { TableError } from '../../ops/table.js';
import { describeFailure } from '../../report/text/failure.js';
import { withFlags } from '../../report/text/flags.js';
import type { Diagnostic } from '../../rules/syntax/diagnostic.js';
import type { Problem, TableDiagnostic } from '../api-types.js';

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

export function diagnosticView(diagnostic: Diagnostic): TableDiagnostic {
  const { severity, code, line, column, length, message, hint = null, fix = null } = diagnostic;
  return { severity, code, line, column, length, message, hint, fix };
}

export function problemOf(error: unknown): Problem {
  const failure = describeFailure(error);
  if (!failure) return { code: 'bug', error: `This is a bug in dlqh: ${String(error)}`, advice: [] };
  const problem = { code: failure.code, error: withFlags(failure.problem), advice: failure.advice.map(withFlags) };
  if (!(error instanceof TableError)) return problem;
  const advice = error.diagnostics.slice(0, 5).map(({ message }) => message);
  return { ...problem, advice, diagnostics: error.diagnostics.map(diagnosticView) };
}

export function statusOf(error: unknown) {
  const failure = describeFailure(error);
  return failure ? (STATUS_OF_CODE.get(failure.code) ?? STATUS_OF_KIND[failure.kind]) : 500;
}
