import { fingerprintOfMessage } from '../../engine/index.js';
import { type Comparison, compareTables } from '../../inspect/compare.js';
import { Definitions } from '../../inspect/definitions.js';
import { type DryRun, type JournalLimits, countRoutes } from '../../inspect/routes.js';
import { spaceFor } from '../../journal/copies.js';
import { discardTimes } from '../../journal/recent-discards.js';
import { wasRestored } from '../../journal/restoration.js';
import type { ParsedMessage } from '../../message/parsed-message.js';
import { bytesForSeal } from '../../message/security.js';
import { bytesForOrigin } from '../../mq/origins.js';
import type { CompiledTable } from '../../rules/compile/compile.js';
import { bytesToRoute } from '../../rules/match/route.js';
import type { Context } from '../context.js';
import { OpenGroups } from '../groups.js';
import { type RecordRequest, Recording } from '../recording.js';
import type { HandlerRequest } from '../run/handler.js';
import { Selection, type SelectionRequest } from '../selection.js';
import { type Source, selectFrom } from './source.js';

type DryRunRequest = SelectionRequest & Pick<HandlerRequest, 'split-groups' | 'retry-sealed' | 'max-discards'>;

/** What a table would do with the messages, by the rules that they meet. A dump has no journal to heed. */
export async function forecastTable(
  source: Source,
  table: CompiledTable,
  request: DryRunRequest & RecordRequest,
  context: Context = {},
): Promise<DryRun> {
  const { messages, setting } = prepare(source, [table], request, context);
  const { count: most = Infinity, periodMs } = request['max-discards'] ?? {};
  if (!source.connection) return countRoutes(messages, table, { ...setting, discards: { most, left: most } });
  const recording = await Recording.of(request, source.sandbox, context);
  const [key, room] = [recording.keyOf(source), await recording.room()];
  return recording.peek((store) => {
    const journal: JournalLimits = {
      room,
      spaceFor: ({ md, length }) => (md.isPersistent ? spaceFor(length) : 0),
      wasRestored: (message) => store !== undefined && wasRestored(store, key, fingerprintOfMessage(message)),
    };
    const used = store && periodMs ? discardTimes(store, key, setting.now - periodMs).length : 0;
    return countRoutes(messages, table, { ...setting, journal, discards: { most, left: Math.max(0, most - used) } });
  });
}

/** What one table would do differently from another. */
export function compareForecasts(
  source: Source,
  tables: { readonly before: CompiledTable; readonly after: CompiledTable },
  request: DryRunRequest,
  context: Context = {},
): Promise<Comparison> {
  const { messages, setting } = prepare(source, [tables.before, tables.after], request, context);
  return compareTables(messages, tables, setting);
}

function prepare(source: Source, tables: readonly CompiledTable[], request: DryRunRequest, context: Context) {
  const selection = new Selection(request, context);
  const needs = (message: ParsedMessage) =>
    Math.max(bytesForOrigin(message), bytesForSeal(message), ...tables.map((table) => bytesToRoute(table, message)));
  const definitions = source.connection && new Definitions(source.connection, source.queue);
  const groups = selection.splitsGroups ? undefined : new OpenGroups(source.queueManager);
  const groupOf = (message: ParsedMessage) => groups?.add(message, true);
  return {
    messages: selectFrom(source, selection, needs, (message) => groups?.add(message, false)),
    setting: {
      input: source,
      definitions,
      groupOf,
      retrySealed: request['retry-sealed'],
      now: Date.now(),
      limit: selection.limit,
      passedOver: selection.undecided,
    },
  };
}
