import type * as z from 'zod';
import { type Config, ownerFinder } from '../../estate/config.js';
import type { Browsable } from '../../ops/browse/source.js';
import type { Context } from '../../ops/context.js';

export type GivenValues = Readonly<Record<string, unknown>>;

/** One queue manager, or a dump, with the site's settings for it. */
export interface Backend {
  /** What the console calls it. */
  readonly qmgr: string;
  /** False under --no-bodies. */
  readonly bodies: boolean;
  readonly context: Context;
  readonly ownerOf: (destQ: string) => string | undefined;
  settingsOf(queue: string): GivenValues;
  /** Connects afresh, runs the work, and disconnects. So nothing that is idle holds a channel or a sandbox's lock. */
  onQueue<T>(queue: string, access: 'read' | 'write', work: (source: Browsable) => Promise<T>): Promise<T>;
}

/** What the configuration says of every queue manager. */
export type SiteConfig = Pick<Config, 'owners' | 'keys'>;

export const siteOf = (config: Config | undefined): SiteConfig => ({
  owners: config?.owners ?? new Map(),
  keys: config?.keys ?? new Map(),
});

export const contextOf = (site: SiteConfig): Context => ({ site: { ...site, ownerOf: ownerFinder(site.owners) } });

/** A Backend as plain data, which can be sent to a queue manager's process. */
export interface BackendSettings extends Pick<Backend, 'qmgr' | 'bodies'> {
  readonly site: SiteConfig;
  /** For each queue that has an entry, and then for any other. */
  readonly queues: ReadonlyMap<string, GivenValues>;
  readonly settings: GivenValues;
}

export const backendOf = (
  { qmgr, bodies, site, queues, settings }: BackendSettings,
  onQueue: Backend['onQueue'],
): Backend => ({
  ...{ qmgr, bodies, onQueue, context: contextOf(site), ownerOf: ownerFinder(site.owners) },
  settingsOf: (queue) => queues.get(queue) ?? settings,
});

/** A queue that the console may reach, and the queue that its messages with no header are taken to be from. */
export interface ServedQueue {
  readonly queue: string;
  readonly origin: string | undefined;
}

export const only = (values: GivenValues, keys: readonly string[]): GivenValues =>
  Object.fromEntries(Object.entries(values).filter(([key, value]) => keys.includes(key) && value !== undefined));

export const except = (values: GivenValues, keys: readonly string[]): GivenValues =>
  Object.fromEntries(Object.entries(values).filter(([key, value]) => !keys.includes(key) && value !== undefined));

/** The site's settings that a request has fields for. */
export const settingsIn = (settings: GivenValues, { shape }: z.ZodObject): GivenValues =>
  only(settings, Object.keys(shape));
