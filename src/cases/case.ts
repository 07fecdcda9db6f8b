import type { Message } from '../message/message.js';
import type { Target } from '../message/names.js';
import type { CompiledTable } from '../rules/compile/compile.js';

export const FATES = ['moved', 'discarded', 'left', 'expired'] as const;
export type CaseFate = (typeof FATES)[number];

/** What a queue does with puts, instead of just taking them. */
export interface Behaviour {
  readonly target: Target;
  readonly kind: 'refuses' | 'bounces';
  readonly reason: number;
  /** From the start of the case. */
  readonly untilMs: number;
  /** It holds only for puts with this user's authority. */
  readonly user: string | undefined;
}

/** A key that is absent is not checked. */
export interface Expectation {
  readonly fate: CaseFate;
  readonly queue?: Target;
  readonly header?: 'kept' | 'stripped';
  readonly attempts?: number;
  readonly time?: { readonly sign: '<' | '=' | '>'; readonly ms: number };
  readonly rule?: number | 'none';
}

export interface Case {
  readonly name: string;
  readonly line: number;
  /** The queue that the table is run on. */
  readonly input: Target;
  readonly origin: string | undefined;
  readonly startsAt: number;
  /** One message, or the members of a group. They are made when the case is run, because they can be large. */
  readonly messages: () => [Message, ...Message[]];
  readonly queues: readonly Behaviour[];
  readonly stopAfterMs: number | undefined;
  readonly expect: Expectation;
}

/** A case file, with all that it refers to. */
export interface Suite {
  readonly file: string;
  readonly tableFile: string;
  readonly table: CompiledTable;
  readonly cases: readonly Case[];
}

/** A fault in a case file. The message may hold text from the file, unescaped. */
export interface LineProblem {
  readonly line: number;
  readonly message: string;
}

export class CaseFileError extends Error {
  constructor(readonly problems: readonly LineProblem[]) {
    super(problems.map(({ line, message }) => `${line}: ${message}`).join('\n'));
  }
}

export const faultAt = (line: number, message: string): CaseFileError => new CaseFileError([{ line, message }]);
