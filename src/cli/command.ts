import type * as z from 'zod';
import type { SuggestContext } from '../ops/query/suggestions.js';
import { infoOf } from '../ops/request.js';
import type { CommandSettings } from './flags/settings.js';
import type { ExitStatus } from './terminal/exit.js';
import type { Terminal } from './terminal/terminal.js';

/** Flags and operands as they were typed, under their names: `given['dry-run']`. */
export type Given = Readonly<Record<string, unknown>>;

export const without = (given: Given, names: readonly string[]): Given =>
  Object.fromEntries(Object.entries(given).filter(([name]) => !names.includes(name)));

/** One use of a command. */
export interface CliCall extends Terminal {
  readonly given: Given;
  readonly settings: CommandSettings;
  readonly context: SuggestContext;
}

/** What a file in commands/ exports. */
export interface Command<S extends z.ZodObject = z.ZodObject> {
  /** Each field is a flag, unless the command's usage names it as an operand. */
  readonly request: S;
  /** Its output is a log, in which each line needs its time, unless it is a dry run. */
  readonly keepsLog?: boolean;
  /** The operands that mean "all of them" when they are left out. */
  readonly coversAll?: readonly ('qmgr' | 'queue')[];
  /** Turns a word that yargs would misread into words that it will not. */
  readonly respell?: (word: string) => readonly string[];
  /** Pairs of a command line and what it does. */
  readonly examples: readonly (readonly [string, string])[];
  /** Adjusts the flags. `all` has those of the environment and the configuration file too. */
  readonly complete?: (all: Given, env: NodeJS.ProcessEnv, typed: Given) => Given;
  /** If it gives no status, it is done. */
  // eslint-disable-next-line @typescript-eslint/no-invalid-void-type
  run(request: z.output<S>, call: CliCall): Promise<ExitStatus | void>;
}

/** The fields that can be typed, as flags or operands. */
export const typedFields = ({ request }: Command) =>
  Object.entries<z.core.$ZodType>(request.shape).filter(([, schema]) => !infoOf(schema).isPolicy);

export const defineCommand = <S extends z.ZodObject>(command: Command<S>): Command<S> => command;
