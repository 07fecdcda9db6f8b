import { type OpenQueue, withQueue } from '../../ops/connect/open-queue.js';
import { readStatus } from '../../ops/query/status.js';
import { watchQueues } from '../../ops/run/watch.js';
import type { OperationTable } from './server.js';

/** It brings the compiler and the journal, which a process that only looks does without. */
let handlers: Promise<typeof import('./handlers.js')> | undefined;
let desk: Promise<typeof import('./desk.js')> | undefined;

export const OPERATIONS: OperationTable = {
  status: (scope, context) =>
    withQueue(
      context.connector('read'),
      { qmgr: context.qmgr },
      ({ connection }) => readStatus(connection, scope, context),
      'none',
    ),
  async find(search, context) {
    const { findOnQueues } = await import('../../ops/query/find-on-queues.js');
    const find = ({ connection }: OpenQueue) => findOnQueues(connection, search, context);
    return withQueue(context.connector('read'), { qmgr: context.qmgr }, find, 'none');
  },
  watch: (request, { connector, qmgr, emit, drained, ...context }) =>
    watchQueues(connector('read'), qmgr, request, { ...context, onReading: (queues) => (emit(queues), drained()) }),
  handle: async (request, context) => (await (handlers ??= import('./handlers.js'))).handle(request, context),
  reload: async (request) => (await handlers)?.reload(request),
  keepDesk: async (settings, context) => (await (desk ??= import('./desk.js'))).keepDesk(settings, context),
  askDesk: async (request) => (await desk)?.askDesk(request),
  readings: async () => ({
    residentBytes: process.memoryUsage.rss(),
    handlers: (await handlers)?.readings() ?? new Map(),
  }),
};
