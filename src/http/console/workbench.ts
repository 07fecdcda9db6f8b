import { basename } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { Comparison, Fates } from '../../inspect/compare.js';
import type { RouteCount } from '../../inspect/routes.js';
import type { QueueIndex } from '../../ops/browse/queue-index.js';
import { browseSource, inTurns } from '../../ops/browse/source.js';
import { compareForecasts, forecastTable } from '../../ops/query/dry-run.js';
import type { Source } from '../../ops/query/source.js';
import { parseRequest, requestOf } from '../../ops/request.js';
import { handlerFields } from '../../ops/run/handler.js';
import { checkTable, loadTable, readTableFile } from '../../ops/table.js';
import { fateName, fateText, routeLines, rulesText } from '../../report/table/routes.js';
import { causeText } from '../../report/text/names.js';
import { paletteFor } from '../../report/text/text.js';
import { durationText } from '../../report/text/time.js';
import type { Diagnostic } from '../../rules/syntax/diagnostic.js';
import type { Api, TableCheckView, TableDiagnostic, TableRoutes } from '../api-types.js';
import { type Backend, type ServedQueue, settingsIn } from './backend.js';

const PLAIN = paletteFor(false);
const PATIENCE_MS = 300;

const runRequest = requestOf(handlerFields);

const fileOf = (backend: Backend, queue: string) => backend.settingsOf(queue)['file'] as string | undefined;

/** As its file has it now. */
export async function tableInUse(backend: Backend, queue: string) {
  const file = fileOf(backend, queue);
  return file === undefined ? undefined : { ...(await loadTable(file, {}, false)), name: basename(file) };
}

export async function tableText(backend: Backend, queue: string): Promise<Api['GET /api/table']['response']> {
  const file = fileOf(backend, queue);
  if (file === undefined) return { name: null, text: null };
  return { name: basename(file), text: legacyHookDecode(await readTableFile(file, {})) };
}

function diagnosticView(diagnostic: Diagnostic): TableDiagnostic {
  const { severity, code, line, column, length, message, hint = null, fix = null } = diagnostic;
  return { severity, code, line, column, length, message, hint, fix };
}

export function checked(text: string) {
  const { table, diagnostics } = checkTable(Buffer.from(text), {});
  const view: TableCheckView = { isValid: table !== undefined, diagnostics: diagnostics.map(diagnosticView) };
  return { table, view };
}

/** A dry run of a draft, and its comparison with the table in use. Given an index, it makes no MQ call. */
export async function tableRoutes(
  backend: Backend,
  { queue, origin }: ServedQueue,
  text: string,
  index: QueueIndex | undefined,
  signal: AbortSignal,
): Promise<TableRoutes> {
  const { table, view } = checked(text);
  if (!table) return { ...view, seen: 0, isPartial: false, undecided: 0, routes: [], comparison: null };
  const request = parseRequest(runRequest, { ...settingsIn(backend.settingsOf(queue), runRequest), origin });
  // The workbench is where a table with errors is put right, so one is no reason to stop.
  const before = await tableInUse(backend, queue).catch(() => undefined);
  const context = { ...backend.context, signal };
  const tryOn = async (messages: Source, isPartial: boolean): Promise<TableRoutes> => {
    const { routes } = await forecastTable(messages, table, request, context);
    const comparison = before && (await compareForecasts(messages, { before, after: table }, request, context));
    signal.throwIfAborted();
    return {
      ...{ ...view, isPartial, routes: routes.map(routeView) },
      seen: routes.reduce((sum, { count }) => sum + count, 0),
      undecided: routes.reduce((sum, { left }) => sum + (left.undecided ?? 0), 0),
      comparison: comparison ? comparisonView(comparison) : null,
    };
  };
  if (!index) {
    return backend.onQueue(queue, 'read', (source) =>
      tryOn(source.connection ? source : { ...source, read: () => browseSource(source, { origin }) }, false),
    );
  }
  await index.browse.wait(PATIENCE_MS);
  if (index.browse.state === 'failed') throw index.browse.error;
  return tryOn({ ...index.place, read: () => inTurns(index.messages()) }, index.browse.state === 'running');
}

function routeView(route: RouteCount): TableRoutes['routes'][number] {
  const { count, rules, left, ifPutsSucceed } = route;
  const [, ...lines] = routeLines([route], PLAIN);
  return {
    count,
    ruleLines: rules.map(({ line }) => line),
    fate: left.undecided ? 'undecided' : (fateName(ifPutsSucceed) as 'moved' | 'discarded' | 'left'),
    text: lines.map((line) => line.trim()),
  };
}

function comparisonView({ changes, undecided, isUnsafe }: Comparison): TableRoutes['comparison'] {
  const linesOf = ({ rules, fates }: Fates) =>
    fates.map((fate, at) => `${at > 0 ? 'failing that,' : `${rulesText(rules)}:`} ${fateText(fate, PLAIN)}`);
  return {
    changes: changes.map(({ count, cause, fromAgeMs, newlyDiscards, sooner, before, after }) => ({
      count,
      cause: (cause ? causeText(cause) : 'other causes') + (fromAgeMs ? `, once ${durationText(fromAgeMs)} old` : ''),
      warning: newlyDiscards ? 'can newly be discarded' : sooner ? 'can be discarded sooner' : null,
      before: linesOf(before),
      after: linesOf(after),
    })),
    undecided,
    isUnsafe,
  };
}
