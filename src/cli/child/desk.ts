import assert from 'node:assert';
import { once } from 'node:events';
import type { RequestOf } from '../../estate/operations.js';
import { Desk } from '../../http/console/desk.js';
import type { DeskMethod } from '../../http/console/estate.js';
import { type BackendSettings, backendOf } from '../../http/console/backend.js';
import { withQueue } from '../../ops/connect/open-queue.js';
import type { CallContext } from './server.js';

let desk: Desk | undefined;

/** The console's desk for this queue manager, until it is cancelled and its runs have settled. */
export async function keepDesk(settings: unknown, { connector, qmgr, signal }: CallContext<'keepDesk'>): Promise<void> {
  desk = new Desk(
    backendOf(settings as BackendSettings, (queue, access, work) =>
      withQueue(connector(access), { qmgr, queue }, work),
    ),
  );
  if (!signal.aborted) await once(signal, 'abort');
  await desk.close();
}

export function askDesk({ method, args }: RequestOf<'askDesk'>): unknown {
  assert(desk, 'The desk is kept before it is asked');
  return (desk as unknown as Record<DeskMethod, (...args: unknown[]) => unknown>)[method as DeskMethod](...args);
}
