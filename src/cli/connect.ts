import type { Target } from '../message/names.js';
import { maskedUrl } from '../mq/urls.js';
import { createConnector } from '../ops/connect/connector.js';
import { type OpenQueue, type QueueNames, type QueueNeed, nameFields, withQueue } from '../ops/connect/open-queue.js';
import { checkedPassword } from '../ops/connect/password.js';
import type { ConnectContext } from '../ops/connect/settings.js';
import { badInput } from '../ops/errors.js';
import { type Source, openDump } from '../ops/query/source.js';
import { parseRequest, requestOf } from '../ops/request.js';
import { loadTable } from '../ops/table.js';
import { printable } from '../report/text/text.js';
import type { Control } from '../rules/compile/table.js';
import type { CliCall } from './command.js';
import { type QueueFlags, queueFlags } from './flags/shared.js';
import { tuneV8 } from './v8.js';
import { withOrderHint } from './hints/failure.js';
import { askPassword } from './terminal/ask.js';

export function connectContext(call: CliCall, settled = call.settings.settled): ConnectContext {
  const { env } = call;
  const password = async (user: string) => {
    if (settled.password !== undefined) return checkedPassword('DLQH_PASSWORD', settled.password);
    if (call.canAsk) return askPassword(user, call);
    throw badInput(
      `User ${user} needs a password, and there is no terminal to ask on.`,
      env['DLQH_PASSWORD']
        ? 'DLQH_PASSWORD is only for the user in DLQH_USER. Name a file that holds this one with password-file.'
        : 'Name a file that holds it with --password-file, or set DLQH_PASSWORD.',
    );
  };
  return { ...call.context, env, password };
}

export function connectorOf(request: QueueFlags, access: 'read' | 'write', context: ConnectContext) {
  tuneV8();
  return createConnector(request, access, context);
}

/** A blank name in a table or the environment says nothing, so the next source decides. */
export const namesOf = ({ qmgr, queue }: QueueNames, env: NodeJS.ProcessEnv, control?: Control): QueueNames =>
  parseRequest(requestOf(nameFields), {
    qmgr: qmgr || control?.inputQueueManager || env['DLQH_QMGR']?.trim(),
    queue: queue ?? (control?.inputQueue || env['DLQH_QUEUE']?.trim() || undefined),
  });

export function sayWhere({ queueManager, queue }: Target, sandbox: string | undefined, { err }: CliCall): void {
  const where = `On ${queue && `${queue} at `}${queueManager || 'the default queue manager'}`;
  err.line(err.palette.dim(printable(sandbox === undefined ? where : `${where}, in the sandbox ${sandbox}`)));
}

export interface QueueUse {
  readonly access?: 'read' | 'write';
  readonly control?: Control | undefined;
  readonly need?: QueueNeed;
}

/** Connects, says where it is, runs the work, and disconnects. `request` gains the file's settings for that queue. */
export async function onQueue<T>(
  request: QueueFlags,
  call: CliCall,
  { access = 'read', control, need }: QueueUse,
  work: (queue: OpenQueue) => Promise<T>,
): Promise<T> {
  const names = call.settings.aim(request, namesOf(request, call.env, control));
  let isOpen = false;
  const open = (queue: OpenQueue) => {
    isOpen = true;
    sayWhere(queue, queue.sandbox, call);
    Object.assign(request, call.settings.on(queue));
    return work(queue);
  };
  const connector = await connectorOf(request, access, connectContext(call));
  return withQueue(connector, names, open, need).catch((error: unknown) => {
    throw isOpen ? error : withOrderHint(error, request);
  });
}

/** The same for a command that only looks, and can do so in a dump. */
export async function onSource<T>(
  request: QueueFlags & { readonly from?: string | undefined },
  call: CliCall,
  work: (source: Source) => Promise<T>,
  control?: Control,
): Promise<T> {
  const { from } = request;
  if (from === undefined) return onQueue(request, call, { control }, work);
  const clash = Object.keys(queueFlags).find((name) => name !== 'config' && name in call.given);
  if (clash)
    throw badInput(`--from reads a file, so it does not go with ${clash in nameFields ? 'operands' : `--${clash}`}.`);
  call.err.line(call.err.palette.dim(printable(`On the dump ${from === '-' ? 'from stdin' : maskedUrl(from)}`)));
  return work(await openDump(from, call.context));
}

/**
 * A request's table. One that was typed is read at once, since it can name the queue. One from the configuration file
 * goes with the queue, so `load` reads it once that is known.
 */
export async function tableOf(request: { readonly file?: string | undefined }, call: CliCall, warnings = true) {
  const read = async () => (request.file === undefined ? undefined : loadTable(request.file, call.context, warnings));
  const typed = 'file' in call.settings.settled.sources ? undefined : await read();
  return { control: typed?.control, load: async () => typed ?? read() };
}

export function requireOneFromStdin(...files: readonly (string | undefined)[]): void {
  if (files.filter((file) => file === '-').length > 1) throw badInput('Only one file can come from stdin.');
}
