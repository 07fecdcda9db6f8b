import { isDeepStrictEqual } from 'node:util';
import type { Remedy } from '../../inspect/advice.js';
import type { Summary, SummaryGroup } from '../../inspect/summary.js';
import { temporaryPattern } from '../../message/reasons.js';
import { RFH2_FORMAT } from '../../message/rfh2.js';
import { MQ } from '../../message/symbols.js';
import type { Connection } from '../../mq/connection.js';
import { asRefusal, failedWith } from '../../mq/errors.js';
import { compilePatterns } from '../../rules/compile/compile.js';
import { quote } from '../../rules/compile/pattern.js';
import { compileWildcard } from '../../rules/match/wildcard.js';
import type { Context } from '../context.js';
import { field } from '../errors.js';
import type { Source } from './source.js';

/** Fields that take the place of those in the query's own selection. */
export type Narrowing = Partial<
  Record<'msgid' | 'correlid' | 'groupid' | 'reason' | 'destq' | 'where', string | undefined>
>;

/** Something to do next, which a front end turns into a command or a button. None of them gives consent. */
export interface Suggestion {
  /** With `field` marks. */
  readonly notes: readonly string[];
  readonly operation?: 'move' | 'discard' | 'show' | 'list' | 'sandbox queue';
  readonly request?: Narrowing & Readonly<Record<string, string | true | undefined>>;
}

export type TextCheck = (text: string) => boolean;

export interface SuggestContext extends Context {
  /** Whether the front end can put this text from a message in a suggestion, and have it stay text. */
  readonly isInert?: TextCheck;
}

/** What selects this group of the messages that `given` selects, and no other. Undefined if nothing does. */
export function narrow(
  given: Narrowing,
  group: Readonly<SummaryGroup>,
  summary: Summary,
  isInert: TextCheck,
): Narrowing | undefined {
  const { traits, withoutHeader } = group;
  // No field asks for the lack of a header. An age has changed by the time a command is typed.
  if ((withoutHeader > 0 && ('reason' in traits || 'destination' in traits)) || 'age' in traits) return undefined;
  const { application, user, reason } = traits;
  // No field asks for a seal either, but AMS gives a body another format.
  const twin = summary.groups.find((other) => other !== group && isDeepStrictEqual(other.traits, traits));
  if (twin && (group.format === undefined || twin.format === undefined || group.format === twin.format))
    return undefined;
  const format = twin ? group.format : traits.format;
  // FORMAT(MQHRF2) also matches the messages that are grouped by what follows their MQRFH2.
  if (format === RFH2_FORMAT) return undefined;
  const temporary = temporaryPattern(traits.destination ?? '');
  const destination = temporary ? exactPattern(temporary, group, summary) : traits.destination;
  if (temporary && !destination) return undefined;
  const texts = [temporary ? '' : destination, application, user, format];
  // Wildcards cannot be escaped, so a value that has one cannot be asked for alone.
  if (!texts.every((text) => text === undefined || (!/[*?]/.test(text) && isInert(text)))) return undefined;

  // A pattern cannot take the place of the given one, which may be narrower.
  const fits = temporary ? [undefined, '*', destination].includes(given.destq) : destination?.trim();
  // A comma would make a list of it.
  const destq = fits && !destination?.includes(',') ? destination : undefined;
  const fields = { DESTQ: destq ? undefined : destination, APPLNAME: application, USERID: user, FORMAT: format };
  const patterns = Object.entries(fields).flatMap(([name, text]) =>
    text === undefined ? [] : `${name}(${quote(text)})`,
  );
  const where = patterns.length > 0 ? [given.where ?? [], patterns].flat().join(' ') : given.where;
  // A keyword may stand only once, and the language refuses some characters.
  if (where !== undefined && !compilePatterns(where).matches) return undefined;
  return { ...given, reason: reason?.toString() ?? given.reason, destq: destq ?? given.destq, where };
}

/** A pattern for these temporary queues that takes no real queue whose name is as long and starts alike. */
function exactPattern(shared: string, group: Readonly<SummaryGroup>, { groups, folded }: Summary): string | undefined {
  if (group.namePattern === undefined) return shared;
  const others = groups.flatMap(({ traits }) =>
    traits.reason === group.traits.reason && traits.destination !== shared ? (traits.destination ?? []) : [],
  );
  // A real queue may be among the groups that were folded away.
  const patterns = folded > 0 ? [group.namePattern] : [shared, group.namePattern];
  return patterns.find((pattern) => !others.some(compileWildcard(pattern)));
}

/** How to carry a remedy out. */
export function suggestionsFor(remedy: Remedy, request: Narrowing, source: Source, isInert: TextCheck): Suggestion[] {
  const show = { notes: [], operation: 'show', request } as const;
  const moveTo = (to: string) =>
    ({ notes: [], operation: 'move', request: { ...request, to, 'strip-header': true } }) as const;
  if (remedy.kind === 'bypass-policy') {
    const alias = remedy.bypass?.alias;
    if (!alias || !remedy.mayMove || !source.connection || !isInert(alias))
      return [{ ...show, notes: sealNotes(remedy) }];
    if (source.sandbox === undefined) return [{ ...moveTo(alias), notes: sealNotes(remedy) }];
    const notes = [SEALED, 'a sandbox has no aliases, so a local queue stands in for it.'];
    return [{ notes, operation: 'sandbox queue', request: { name: alias } }, moveTo(alias)];
  }
  if (remedy.kind === 'look' || !source.connection) return [show];
  if (remedy.kind === 'redirect') {
    return [
      { ...show, notes: ['Their destination is this queue itself, so a plain "move" leaves them here.'] },
      { notes: [`To send them on, put "move ${field('to')} QUEUE" in place of "show".`] },
    ];
  }
  if (remedy.kind !== 'retry') return [{ ...show, operation: 'discard' }];
  if (remedy.to === undefined) return [{ ...show, operation: 'move' }];
  return [isInert(remedy.to) ? moveTo(remedy.to) : show];
}

const SEALED = 'Sealed by AMS. Fix the cause, then go through an alias with no policy:';

/** The way through an alias, if the remedy needs one. */
export function sealNotes(remedy: Remedy | undefined): string[] {
  if (remedy?.kind !== 'bypass-policy') return [];
  return [
    SEALED,
    remedy.bypass?.definition ?? 'define one for each destination, and move them to it without their header.',
  ];
}

/** The DEADQ's name. Blank if there is none, or if MQ will not say. */
export async function deadQueueOf(connection: Connection): Promise<string> {
  const found = await connection.inquireQueueManager().catch((error: unknown) => void asRefusal(error));
  return found?.deadLetterQueue ?? '';
}

/** MQSC cannot reach a sandbox, so this gives what lets one of its queues take `amount` more messages. */
export async function sandboxSuggestions(connection: Connection, name: string, amount: number): Promise<Suggestion[]> {
  const alter = (changes = {}) => [{ notes: [], operation: 'sandbox queue', request: { name, ...changes } } as const];
  try {
    const found = await connection.inquireQueue(name);
    if (found.type !== 'local' || !(found.putInhibited || found.depth >= found.maxDepth)) return [];
    return alter({
      ...(found.putInhibited && { put: 'enabled' }),
      // Twice the room, because a move does not fill a queue.
      ...(found.depth >= found.maxDepth && { 'max-depth': String(2 * (found.depth + amount)) }),
    });
  } catch (error) {
    if (failedWith(error, MQ.MQRC_UNKNOWN_OBJECT_NAME)) return alter();
    throw error;
  }
}
