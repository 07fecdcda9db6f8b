import type * as z from 'zod';
import { copyFields } from '../../ops/change/kept-copies.js';
import type { Context } from '../../ops/context.js';
import { badInput } from '../../ops/errors.js';
import { parseRequest, requestOf } from '../../ops/request.js';
import { checkSelection, selectionFields } from '../../ops/selection.js';
import { isContent } from '../../rules/compile/pattern.js';
import { brief } from '../../rules/syntax/diagnostic.js';
import { nearest } from '../../rules/syntax/suggest.js';
import { type GivenValues, only } from './backend.js';
import { noBodies } from './problems.js';

const selectionRequest = requestOf(selectionFields);

/**
 * Whatever a schema comes to offer, a request never names a file, a command or a way to connect. `msgids` is an array
 * here: only the command line reads it from a file.
 */
const NEVER = /file|path|dir|folder|command|filter|exec|journal|sandbox|config|^(body|from|out|output|rules)$/;

export const keysOf = (shape: z.ZodRawShape): string[] => Object.keys(shape).filter((key) => !NEVER.test(key));

export const SELECTION_KEYS = keysOf(selectionFields);
export const COPY_KEYS = keysOf(copyFields);

/** These search a body or a property. */
const CONTENT_KEYS = ['grep', 'key'];

export function requireKnown(given: GivenValues, known: readonly string[], what: string): void {
  const unknown = Object.keys(given).find((key) => !known.includes(key));
  if (unknown === undefined) return;
  const near = nearest(brief(unknown), known);
  const advice = near ? `Did you mean "${near}"?` : `Its keys are: ${known.join(', ') || 'none'}.`;
  throw badInput(`${what} has no key "${brief(unknown)}".`, advice);
}

export const parseSelection = (given: GivenValues) => parseRequest(selectionRequest, given);

/** Refuses what no request may ask, before anything connects. */
export function admit(
  given: GivenValues,
  known: readonly string[],
  { bodies, context }: { readonly bodies: boolean; readonly context: Context },
): void {
  requireKnown(given, known, 'A selection');
  const request = parseSelection(only(given, SELECTION_KEYS));
  // Even the number of messages that match a text would give it away.
  if (!bodies && (request.where?.patterns.some(isContent) || CONTENT_KEYS.some((key) => key in given))) {
    throw noBodies('A search of bodies, properties or keys');
  }
  checkSelection(request, context);
}

export const readOrigin = (origin: unknown): string | undefined => parseSelection({ origin }).origin;
