import { type MessageRef, correlIdOf, msgIdOf } from '../../engine/index.js';
import type { Target } from '../../message/names.js';
import type { OtherOrigin } from '../../mq/origins.js';
import type { Strays } from '../../ops/change/search.js';
import { connectorFields } from '../../ops/connect/connector.js';
import { withFieldNames } from '../../ops/errors.js';
import type { Suggestion } from '../../ops/query/suggestions.js';
import { CRITERIA } from '../../ops/selection.js';
import { flagWords } from '../../report/text/flags.js';
import type { NextStep } from '../../report/text/steps.js';
import { printable } from '../../report/text/text.js';
import { quote } from '../../rules/compile/pattern.js';
import { type Given, without } from '../command.js';
import { nameOfField } from '../flags/names.js';
import { isInert, suggest } from './suggest.js';

const CONNECTING = ['config', ...Object.keys(connectorFields)];
export const MAX_ADVISED = 20;

/** What selects a message by its ids. An id of all zeros selects nothing, so it may be empty. */
export function idsOf({ identity }: MessageRef, most?: number): Given {
  const ids = Object.entries({ msgid: msgIdOf(identity), correlid: correlIdOf(identity) });
  return Object.fromEntries(ids.filter(([, hex]) => /[^0]/.test(hex)).slice(0, most));
}

/**
 * A command with the place and the selection that were given, and these flags over them. Undefined if it cannot be
 * printed as it must be typed.
 */
export function commandFor(verb: string, flags: Given, given: Given): string | undefined {
  // What came through stdin cannot be read again.
  if (given['from'] === '-' || { ...given, ...flags }['msgids'] === '-') return undefined;
  const operands = [given['qmgr'], given['queue']].filter((operand) => typeof operand === 'string');
  const names = new Set([...CRITERIA, ...Object.keys(flags), 'origin', 'from', ...CONNECTING]);
  const words = [verb, ...operands, ...flagWords({ ...given, ...flags }, [...names])];
  return words.every((word) => printable(word) === word) ? suggest(...words) : undefined;
}

/** The command that restores a selection from the same journal, through the same connection. */
export const restoreCommand = ({ queueManager, queue }: Target, selection: Given, given: Given): string =>
  suggest('restore', queueManager, queue, ...flagWords(selection), ...flagWords(given, ['journal', ...CONNECTING]));

/** Suggestions as commands. They hang together, so there are none if one cannot be printed. */
export function nextSteps(suggestions: readonly Suggestion[], given: Given): NextStep[] {
  const steps = suggestions.map(({ notes, operation, request: { name, ...flags } = {} }) => ({
    notes: notes.map((note) => withFieldNames(note, nameOfField)),
    command:
      operation === 'sandbox queue'
        ? suggest('sandbox', 'queue', String(given['sandbox']), String(name), ...flagWords(flags))
        : operation && commandFor(operation, flags, given),
  }));
  return steps.every(({ command }, at) => command ?? !suggestions[at]?.operation) ? steps : [];
}

/**
 * Why some messages were not sent to the --origin queue, and the command that sends them to their own. It selects just
 * them: with the selection that was given, it would send on the messages that name no destination too.
 */
export function originAdvice(strays: readonly Strays[], place: Target, given: Given, verb = 'move'): string[] {
  const { queueManager, queue: backoutQueue } = place;
  const kept = without(given, CRITERIA);
  const carried = ['body', 'convert', 'as-is', 'replace', 'with', 'set-property', 'filter', 'journal', 'note'];
  const more = Object.fromEntries(carried.map((name) => [name, given[name]]));
  return strays.slice(0, MAX_ADVISED).flatMap(({ queue, uri, doubt, only }) => {
    const where = isInert(uri) && !uri.includes('*') ? { where: `PROPERTY(${quote(`jms.Dst=${uri}`)})` } : {};
    const selection = [only ? idsOf(only, 1) : {}, where].find((flags) => Object.keys(flags).length > 0);
    const there = { ...kept, qmgr: given['qmgr'] ?? queueManager, queue: backoutQueue, origin: queue };
    const command = selection && commandFor(verb, { ...selection, ...more }, there);
    const lines = doubt
      ? [
          `Messages for ${queue} stay, because dlqh cannot tell whether it backs out to ${backoutQueue} too.`,
          `  ${doubt.message}. It needs +inq on that queue.`,
          `If they came from ${queue}:`,
        ]
      : [`Messages for ${queue} stay, because it backs out to ${backoutQueue} too. To send them there:`];
    return [...lines.map(printable), `  ${command ?? `Select them by --msgid, with --origin ${queue}.`}`];
  });
}

/** For a run, which meets the same messages in every pass: it advises once on each destination. */
export function originAdviser(place: Target, given: Given) {
  const advised = new Set<string>();
  return (other: OtherOrigin): string[] => {
    if (advised.has(other.uri) || advised.size === MAX_ADVISED) return [];
    advised.add(other.uri);
    return originAdvice([other], place, given);
  };
}
