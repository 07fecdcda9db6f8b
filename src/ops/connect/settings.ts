import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type ChannelSettings, type ConnectionSettings, SETTING_BYTES } from '../../mq/ibm/settings.js';
import { HIDDEN } from '../../mq/urls.js';
import type { Context } from '../context.js';
import { badInput, field } from '../errors.js';
import { type Fields, THIS_FIELD, notEmpty, optional, refuseWith, requireWith } from '../request.js';
import { describeTable, tlsCheck } from './ccdt.js';
import { connectionName } from './listeners.js';
import { readPasswordFile } from './password.js';
import { tokenSource } from './token.js';

const DEFAULT_CIPHER = 'ANY_TLS12_OR_HIGHER';

const MQSERVER_FORM = /^(.+)\/TCP\/(.+)$/i;
const TOKEN_WITHOUT_TLS = `Warning: the token is sent without TLS. Give ${field('tls-keystore')} to protect it.`;

const setting = (description: string, read: (text: string) => string) =>
  optional(description, (text) => read(notEmpty(text).trim()));

const fitting =
  (name: keyof typeof SETTING_BYTES, source = THIS_FIELD) =>
  (text: string) => {
    if (Buffer.byteLength(text) <= SETTING_BYTES[name]) return text;
    throw badInput(`${source} is longer than the ${SETTING_BYTES[name]} bytes that MQ allows.`);
  };

export const connectionFields = {
  conname: setting('The listener, as host(port) or host:port; several with commas', listeners),
  channel: setting(`The server-connection channel, with ${field('conname')}`, channelName),
  ccdt: setting('A client channel definition table, as a path or URL', urlOf),
  user: setting('The user to connect as', fitting('user')),
  'password-file': setting("A file that holds the user's password; else DLQH_PASSWORD, or a prompt", (text) => text),
  'token-file': setting('A file that holds a JWT, in place of a user and password', (text) => text),
  'tls-keystore': setting('The key repository (.kdb or .p12)', fitting('keyRepository')),
  'tls-cipher': setting(`The CipherSpec; with any TLS setting, ${DEFAULT_CIPHER} by default`, fitting('cipher')),
  'tls-peer': setting("The distinguished name that the queue manager's certificate must match", fitting('peerName')),
  'tls-cert-label': setting('The label of the client certificate in the key repository', fitting('certificateLabel')),
};

export type ConnectionRequest = Fields<typeof connectionFields>;

type MqVariables = Readonly<Record<string, string | undefined>>;

export interface ConnectContext extends Context {
  /** MQ's own variables, such as MQSERVER. */
  readonly env: MqVariables;
  /** Gives the password of a user who has no password file. */
  readonly password: (user: string) => Promise<string>;
  /** In place of the one that the other settings imply. */
  readonly binding?: ConnectionSettings['binding'];
}

export interface CheckedSettings extends ConnectionSettings {
  /** Throws if a connection to this queue manager would not have the TLS that was asked for. */
  readonly checkTls?: (queueManager: string) => Promise<void>;
  /** The token as its file has it now. */
  readonly readToken?: () => Promise<string>;
}

/** It asks for a password only once all else is known to be good. */
export async function connectionSettings(
  request: ConnectionRequest,
  context: ConnectContext,
): Promise<CheckedSettings> {
  const { user, 'password-file': file, 'token-file': tokenFile } = request;
  const settings = {
    ...route(request, context),
    ...(context.binding && { binding: context.binding }),
    // Clients before MQ 9.3 add ".kdb" themselves, and later ones add it when there is no suffix.
    keyRepository: request['tls-keystore']?.replace(/\.kdb$/, ''),
    certificateLabel: request['tls-cert-label'],
  };
  refuseWith(request, 'token-file', ['user', 'password-file'], 'says who connects');
  requireWith(request, 'password-file', 'user');
  if (tokenFile !== undefined) {
    const readToken = await tokenSource(tokenFile, context);
    const channel = channelOf(settings, context.env);
    if (channel && !channel.cipher) context.notify?.({ code: 'token-without-tls', text: TOKEN_WITHOUT_TLS });
    return { ...settings, readToken };
  }
  if (user === undefined) return settings;
  return {
    ...settings,
    credentials: { user, password: await (file ? readPasswordFile(file) : context.password(user)) },
  };
}

const BY_CHANNEL = `${field('conname')} and ${field('channel')}`;

/** Which channel or table leads to the queue manager. No TLS setting is ever ignored. */
function route(request: ConnectionRequest, context: ConnectContext): CheckedSettings {
  const { conname, channel, ccdt } = request;
  const { MQSERVER } = context.env;
  const tls = (['tls-cipher', 'tls-peer', 'tls-keystore', 'tls-cert-label'] as const).find((name) => request[name]);
  const secured = tls && {
    cipher: request['tls-cipher']?.toUpperCase() ?? DEFAULT_CIPHER,
    peerName: request['tls-peer'],
  };
  if (ccdt && (conname ?? channel)) {
    throw badInput(
      `${field('ccdt')} and ${field(conname ? 'conname' : 'channel')} cannot be used together.`,
      'Choose one.',
    );
  }
  requireWith(request, 'conname', 'channel');
  requireWith(request, 'channel', 'conname');
  if (conname && channel) return { binding: 'client', channel: { name: channel, connectionName: conname, ...secured } };
  if (!tls) return ccdt ? { binding: 'client', ccdtUrl: ccdt } : {};
  // The channel that MQ makes from MQSERVER is always in clear, so dlqh makes its own.
  if (!ccdt && MQSERVER) return { binding: 'client', channel: { ...serverChannel(MQSERVER), ...secured } };

  const table = ccdt ? field('ccdt') : ['MQCCDTURL', 'MQCHLLIB', 'MQCHLTAB'].find((name) => context.env[name]);
  if (!table) {
    const advice = `Give ${BY_CHANNEL}, or ${field('ccdt')}, or set MQSERVER. Local bindings use no TLS.`;
    throw badInput(`${field(tls)} needs a channel to secure.`, advice);
  }
  // MQ would ignore these beside a CCDT, and the link might be in clear or the peer unchecked.
  if (tls === 'tls-cipher' || tls === 'tls-peer') {
    throw badInput(
      `${field(tls)} cannot be used with ${table}: a CCDT sets its own cipher and peer name.`,
      `Set them on the channel in the CCDT, or connect with ${BY_CHANNEL}.`,
    );
  }
  // Named outright, the table that is checked is the one that is used: a channel in mqclient.ini would come before it.
  const place = tableInEnvironment(context.env);
  const ccdtUrl = ccdt ?? (place && urlOf(place, table));
  return { binding: 'client', ccdtUrl, checkTls: tlsCheck(field(tls), ccdtUrl, context) };
}

/** The channel that MQ will use: dlqh's own, or else that of MQSERVER, which comes before a CCDT in MQ's variables. */
function channelOf({ binding, channel, ccdtUrl }: ConnectionSettings, env: MqVariables): ChannelSettings | undefined {
  if (binding === 'local' || ccdtUrl) return undefined;
  const [, name, connectionName] = MQSERVER_FORM.exec(env['MQSERVER']?.trim() ?? '') ?? [];
  return channel ?? (name && connectionName ? { name, connectionName } : undefined);
}

/** Says which host and channel lead to this queue manager. Blank if only MQ knows. */
export async function describeRoute(
  settings: ConnectionSettings,
  queueManager: string,
  env: MqVariables,
): Promise<string> {
  if (settings.binding === 'local') return '';
  const channel = channelOf(settings, env);
  if (channel)
    return `channel ${channel.name} at ${channel.connectionName}${settings.channel ? '' : ', from MQSERVER'}`;
  const place = settings.ccdtUrl ?? tableInEnvironment(env);
  return place ? describeTable(/^\w\w+:\//.test(place) ? place : pathToFileURL(place).href, queueManager) : '';
}

/** The path or URL that MQ's variables give. Undefined if they leave the folder to MQ. */
function tableInEnvironment({ MQCCDTURL, MQCHLLIB, MQCHLTAB }: MqVariables): string | undefined {
  if (MQCCDTURL) return MQCCDTURL;
  const name = MQCHLTAB || 'AMQCLCHL.TAB';
  if (MQCHLLIB) return `${MQCHLLIB.replace(/\/$/, '')}/${name}`;
  return isAbsolute(name) ? name : undefined;
}

function listeners(text: string, source = THIS_FIELD): string {
  return fitting('connectionName', source)(connectionName(source, text));
}

function channelName(text: string, source = THIS_FIELD): string {
  if (/^[A-Za-z0-9._/%]+$/.test(text) && text.length <= SETTING_BYTES.channel) return text;
  throw badInput(
    `${source} has "${text}", which is not a channel name that MQ allows.`,
    `A channel name is 1 to ${SETTING_BYTES.channel} of: A-Z a-z 0-9 . _ / %`,
  );
}

function serverChannel(variable: string): ChannelSettings {
  const [, name, addresses] = MQSERVER_FORM.exec(variable.trim()) ?? [];
  if (!name || !addresses) throw badInput(`MQSERVER is "${variable}", not CHANNEL/TCP/host(port).`);
  return { name: channelName(name, 'MQSERVER'), connectionName: listeners(addresses, 'MQSERVER') };
}

function urlOf(text: string, source = THIS_FIELD): string {
  if (text.includes(HIDDEN))
    throw badInput(`${source} has ${HIDDEN} where dlqh left out a secret.`, 'Give the whole URL.');
  if (/^(file:\/|(https?|ftp):\/\/)/i.test(text)) return text;
  if (/^[a-z][a-z0-9+.-]+:\/\//i.test(text))
    throw badInput(`${source} takes a path, or a file, http, https or ftp URL.`);
  return pathToFileURL(text).href;
}
