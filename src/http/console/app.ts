import { randomUUID } from 'node:crypto';
import { type Context, Hono } from 'hono';
import { compress } from 'hono/compress';
import type * as z from 'zod';
import { badInput } from '../../ops/errors.js';
import type { Api, PlanView } from '../api-types.js';
import { assetsIn } from './assets.js';
import { OPTIONS } from './changes.js';
import { noSuchPlan } from './desk.js';
import type { AnyDesk, ConsoleEstate } from './estate.js';
import { headers, ownPagesOnly, sizeLimit, tokenRequired } from './guards.js';
import type { HeldView } from './held-plan.js';
import { Histories } from './history.js';
import type { GivenValues } from './backend.js';
import { forbidden, noBodies, notFound, problemOf, statusOf } from './problems.js';
import { REQUESTS, read } from './requests.js';
import { COPY_KEYS, SELECTION_KEYS, admit, requireKnown } from './selections.js';
import { checked } from './workbench.js';

export interface ConsoleOptions {
  readonly estate: ConsoleEstate;
  readonly token: string;
  readonly allowChanges: boolean;
  readonly version: string;
  /** The folder of the page's files. */
  readonly assets: string;
  /** Spells a command as this user would type it, with the flags that lead to the same place. */
  readonly commandLine: (verb: string, operands: readonly string[], flags: GivenValues) => string;
  readonly onBug: (error: unknown) => void;
}

const WHOLE_ID = /^\s*(ID:)?[\dA-F]{48}\s*$/i;

type JsonRoute = Exclude<keyof Api, 'GET /api/history.csv'>;
type Routes = { readonly [R in JsonRoute]: (context: Context) => Promise<Api[R]['response']> };

export function consoleApp(options: ConsoleOptions): Hono {
  const histories = new Histories(options.estate);
  const app = new Hono();
  app.use(headers, ownPagesOnly).use('/api/*', tokenRequired(options.token), sizeLimit);
  const routes: Routes = { ...lookingRoutes(options, histories), ...planRoutes(options) };
  for (const [route, answer] of Object.entries<(context: Context) => Promise<object>>(routes)) {
    const [method = '', path = ''] = route.split(' ');
    app.on(method, path, async (context) => context.json(await answer(context), path.endsWith('/run') ? 202 : 200));
  }
  app.get('/api/history.csv', async (context) =>
    context.body(await histories.csv(context.req.query()), 200, {
      'Content-Type': 'text/csv; charset=utf-8',
      'Content-Disposition': 'attachment; filename="dlqh-history.csv"',
    }),
  );
  app.get('/:name?', compress(), assetsIn(options.assets));
  app.notFound((context) => context.json(problemOf(notFound('There is nothing at this address.')), 404));
  app.onError((error, context) => {
    const status = statusOf(error);
    if (status === 500 && !context.req.raw.signal.aborted) options.onBug(error);
    return context.json(problemOf(error), status);
  });
  return app;
}

function lookingRoutes({ estate, allowChanges, version }: ConsoleOptions, histories: Histories) {
  const filtered = async ({ cause, selection, ...names }: z.output<typeof REQUESTS.queue | typeof REQUESTS.rows>) => {
    admit(
      selection,
      SELECTION_KEYS.filter((key) => key !== 'limit'),
      estate,
    );
    return { ...(await estate.reach({ ...names, origin: selection['origin'] })), filter: { cause, selection } };
  };
  return {
    'GET /api/session': async () => ({ version, allowChanges, ...(await estate.session()) }),
    'GET /api/status': async (context) => estate.status((await read(context, REQUESTS.status)).qmgr),
    async 'POST /api/find'(context) {
      const { value } = await read(context, REQUESTS.find);
      if (value.trim() === '') throw badInput('Say what to find.');
      if (!estate.bodies && !WHOLE_ID.test(value)) throw noBodies('A search for anything but an id of 48 hex digits');
      return estate.find(value);
    },
    async 'POST /api/queue'(context) {
      const request = await read(context, REQUESTS.queue);
      const { desk, reach, filter, listed } = await filtered(request);
      return { ...(await desk.view(reach, filter, request.refresh)), ...listed };
    },
    async 'POST /api/queue/rows'(context) {
      const request = await read(context, REQUESTS.rows);
      const { desk, reach, filter } = await filtered(request);
      return desk.rows(reach, filter, request.offset, request.limit);
    },
    async 'GET /api/message'(context) {
      const request = await read(context, REQUESTS.message);
      const { desk, reach } = await estate.reach(request);
      return histories.withStory(request, await desk.message(reach, request.id));
    },
    async 'GET /api/message/body'(context) {
      if (!estate.bodies) throw noBodies('Showing a body');
      const request = await read(context, REQUESTS.message);
      const { desk, reach } = await estate.reach(request);
      return desk.body(reach, request.id);
    },
    async 'GET /api/history'(context) {
      const { offset, limit, ...filter } = await read(context, REQUESTS.page);
      return histories.page(filter, offset, limit);
    },
    'GET /api/history/runs': (context) => histories.runs(context.req.query()),
    'GET /api/history/stories': async (context) => histories.stories(await read(context, REQUESTS.stories)),
    async 'GET /api/table'(context) {
      const { desk, reach } = await estate.reach(await read(context, REQUESTS.table));
      return desk.table(reach);
    },
    'POST /api/table/check': async (context) => checked((await read(context, REQUESTS.check)).text).view,
    async 'POST /api/table/routes'(context) {
      const request = await read(context, REQUESTS.routes);
      if (request.trial && !estate.bodies) throw noBodies('A trial');
      const { desk, reach } = await estate.reach(request);
      return desk.routes(reach, request.text, request.trial);
    },
  } satisfies Partial<Routes>;
}

function planRoutes({ estate, allowChanges, commandLine }: ConsoleOptions) {
  // Only those that have been reached: a desk that starts before its queue manager's name is known lacks its settings.
  const desks: AnyDesk[] = [];
  /** An id starts with the number of the desk that holds its plan. */
  const newId = (desk: AnyDesk) => {
    if (!desks.includes(desk)) desks.push(desk);
    return `${desks.indexOf(desk)}-${randomUUID()}`;
  };
  const planOf = ({ req }: Context) => {
    const id = req.param('id') ?? '';
    const desk = desks[Number(/^\d+(?=-)/.exec(id)?.[0])];
    if (!desk) throw noSuchPlan();
    return { id, desk };
  };
  const shown = ({ command: { verb, flags }, ...view }: HeldView): PlanView => ({
    ...view,
    command: commandLine(verb, [view.qmgr, view.queue], { ...flags, ...(view.requireNote && { note: 'WHY' }) }),
  });
  return {
    async 'POST /api/plans'(context) {
      const { qmgr, selection, ...change } = await read(context, REQUESTS.plan);
      const { action, queue, cause, rows, options } = change;
      if (action === 'repair' && !estate.bodies) throw noBodies('Repair');
      if (action === 'restore' && (cause ?? rows) !== undefined) throw badInput('A restore takes only a selection.');
      admit(selection, action === 'restore' ? COPY_KEYS : SELECTION_KEYS, estate);
      requireKnown(options, OPTIONS[action], `"options" of a ${action}`);
      const { desk, reach } = await estate.reach({ qmgr, queue, origin: selection['origin'] });
      const assumed = reach.origin === undefined ? {} : { origin: reach.origin };
      return shown(await desk.plan(newId(desk), { ...change, selection: { ...selection, ...assumed } }));
    },
    async 'GET /api/plans/:id'(context) {
      const { id, desk } = planOf(context);
      return shown(await desk.progress(id));
    },
    async 'POST /api/plans/:id/run'(context) {
      if (!allowChanges)
        throw forbidden('This console is read-only.', 'Start it with --allow-changes, or use the command.');
      const { id, desk } = planOf(context);
      return shown(await desk.run(id, await read(context, REQUESTS.run)));
    },
    async 'POST /api/plans/:id/stop'(context) {
      const { id, desk } = planOf(context);
      return shown(await desk.stop(id));
    },
    async 'POST /api/plans/:id/undo'(context) {
      const { id, desk } = planOf(context);
      return shown(await desk.undo(id, newId(desk)));
    },
  } satisfies Partial<Routes>;
}
