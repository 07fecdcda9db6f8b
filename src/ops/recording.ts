import { existsSync, realpathSync } from 'node:fs';
import { platform } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { type Audit, type Clock, systemClock } from '../engine/index.js';
import { thisActor } from '../journal/actor.js';
import { AttemptLog, type QueueKey, type Retention, type Run } from '../journal/attempt-log.js';
import { recordedCommandLine } from '../journal/command-line.js';
import { Copies } from '../journal/copies.js';
import { JournalError } from '../journal/errors.js';
import { whenUnlocked } from '../journal/locks.js';
import { flushErasures, prune } from '../journal/prune.js';
import { type Store, openStore, openStoreToRead } from '../journal/store.js';
import type { Target } from '../message/names.js';
import { attemptRecord, jsonLine } from './records.js';
import type { Context } from './context.js';
import { DlqhError, badInput, field } from './errors.js';
import { userFolders } from './files.js';
import {
  type Fields,
  THIS_FIELD,
  duration,
  notEmpty,
  objectName,
  optional,
  refuseWith,
  size,
  toggle,
} from './request.js';
import type { Keeping } from './work.js';

const FILE_NAME = 'journal.db';
const MAX_NOTE_LENGTH = 1000;
const DEFAULTS = { copies: '7d', history: '90d', room: '1G' };

export const journalField = {
  journal: optional("The journal's file. Otherwise DLQH_JOURNAL, or one in your state folder or the sandbox", notEmpty),
};

/** For any operation that changes a queue. */
export const recordFields = {
  ...journalField,
  note: optional('Text to record with this run, such as a change ticket', (text) => {
    if (text.length <= MAX_NOTE_LENGTH) return text;
    throw badInput(`${THIS_FIELD} takes up to ${MAX_NOTE_LENGTH} characters.`);
  }),
  'keep-history': optional('How long to keep attempts', duration, { fallback: DEFAULTS.history }),
  'audit-queue': optional('Put a JSON message here for each move or discard, in its unit of work', objectName),
  'require-note': toggle(`Every change by command needs ${field('note')} and a journal`, { isPolicy: true }),
};

/** For one that can end a message. */
export const journalFields = {
  ...recordFields,
  'keep-discarded': optional('How long to keep discarded messages; 0 keeps none', duration, {
    fallback: DEFAULTS.copies,
  }),
  'max-kept': optional(
    'The most room for copies in the journal. Past it, persistent messages are not discarded',
    size,
    { fallback: DEFAULTS.room },
  ),
  'no-journal': toggle('Keep no record. Counts last until the end, and a discard is final'),
};

export type RecordRequest = Fields<typeof journalFields>;

export const checkRecordRequest = (request: RecordRequest): void =>
  refuseWith(request, 'no-journal', ['journal', 'keep-discarded', 'keep-history', 'max-kept']);

/** The site's rule for a change by command. A handler follows its table, and needs no note. */
export function requireNote(request: Partial<RecordRequest>): void {
  if (!request['require-note']) return;
  refuseWith(request, 'require-note', ['no-journal'], 'asks for a record of every change');
  if (request.note?.trim()) return;
  const problem = `This change needs ${field('note')}, because of ${field('require-note')}.`;
  throw new DlqhError('input', 'needs-note', problem, ['Say why you make it, or give its ticket.']);
}

/** What a simulation puts in place of the real thing. */
export interface World {
  readonly clock: Clock;
  /** From 0 to 1. */
  readonly random: () => number;
  readonly openStore: (file: string) => Store;
}

export interface RecordContext extends Context {
  readonly world?: Partial<World>;
}

export const worldOf = ({ world }: RecordContext): World => ({
  clock: systemClock,
  random: Math.random,
  openStore,
  ...world,
});

/** A journal that is open to write to. */
export interface OpenJournal {
  readonly log: AttemptLog;
  /** Erases what has expired, in the background. */
  prune(): void;
}

/** How an operation that changes a queue keeps its record: the journal, and the audit queue. */
export class Recording {
  readonly retention: Retention;
  #run: Run;
  readonly #world: World;

  /** It opens nothing yet. */
  static async of(request: RecordRequest, sandbox: string | undefined, context: RecordContext): Promise<Recording> {
    const file = request['no-journal'] ? undefined : await journalFile(request.journal, sandbox);
    return new Recording(file, request, sandbox, context);
  }

  private constructor(
    /** Undefined if no journal is kept. */
    readonly file: string | undefined,
    private readonly request: RecordRequest,
    private readonly sandbox: string | undefined,
    private readonly context: RecordContext,
  ) {
    this.#world = worldOf(context);
    this.retention = {
      copiesMs: file === undefined ? 0 : (request['keep-discarded'] ?? duration(DEFAULTS.copies)),
      historyMs: request['keep-history'] ?? duration(DEFAULTS.history),
      maxBytes: request['max-kept'] ?? size(DEFAULTS.room),
    };
    const [startedAt, command] = [this.#world.clock.now(), recordedCommandLine(context.command ?? ['(a program)'])];
    this.#run = { ...thisActor(), startedAt, command, tableHash: undefined, note: request.note };
  }

  /** A plan can wait long for consent, and its run starts only then. */
  begin({ mqUser }: { readonly mqUser?: string | undefined }, note = this.#run.note): void {
    this.#run = { ...this.#run, startedAt: this.#world.clock.now(), mqUser, note };
  }

  get keeping(): Keeping {
    const { file, retention } = this;
    return file === undefined || retention.copiesMs === 0 ? undefined : { file, forMs: retention.copiesMs };
  }

  requireNote(note = this.request.note): void {
    requireNote({ ...this.request, note });
  }

  keyOf({ queueManager, queue }: Target): QueueKey {
    return { queueManager, queue, sandbox: sandboxKey(this.sandbox, this.file ?? '') };
  }

  audit(place: Target): Audit | undefined {
    const queue = this.request['audit-queue'];
    const { user, sudoUser = null, mqUser = null, host, note = null } = this.#run;
    if (queue === undefined) return undefined;
    return {
      queue,
      describe: (attempt) => jsonLine({ ...attemptRecord(attempt, place), user, sudoUser, mqUser, host, note }),
    };
  }

  /** Gives `look` the journal as it is, or undefined if there is none. It writes nothing. */
  peek<T>(look: (store: Store | undefined) => T | Promise<T>): Promise<T> {
    const { file } = this;
    return file !== undefined && existsSync(file) ? readJournal(file, look) : Promise.resolve(look(undefined));
  }

  /** The room that there is now for copies of persistent messages. */
  async room(): Promise<number> {
    if (!this.keeping) return Infinity;
    const { maxBytes } = this.retention;
    return this.peek((store) => store?.read(() => new Copies(store).room(maxBytes, Date.now())) ?? maxBytes);
  }

  /** `work` is given undefined if no journal is kept. */
  async withJournal<T>(stop: AbortSignal, work: (journal: OpenJournal | undefined) => Promise<T>): Promise<T> {
    const { file } = this;
    if (file === undefined) return work(undefined);
    const { clock, openStore } = this.#world;
    const store = await whenUnlocked(() => openStore(file), stop);
    const ended = new AbortController();
    store.stop = AbortSignal.any([stop, ended.signal]);
    let pruning = Promise.resolve();
    const pruneSoon = () => {
      // If the journal has failed, the next thing to be recorded says so. Any other error is thrown at the end.
      pruning = pruning.then(() => prune(store, clock.now())).catch(unlessJournalError);
      pruning.catch(() => undefined);
    };
    try {
      await prune(store, clock.now());
      return await work({
        log: new AttemptLog(store, this.#run, this.retention, this.context.site?.keys),
        prune: pruneSoon,
      });
    } finally {
      ended.abort();
      await pruning;
      await flushErasures(store).catch(unlessJournalError);
      store.close();
    }
  }
}

export async function readJournal<T>(file: string, look: (store: Store) => T | Promise<T>): Promise<T> {
  const store = openStoreToRead(file);
  try {
    return await look(store);
  } finally {
    store.close();
  }
}

/** Where the journal is, whether or not it exists. */
export async function journalFile(named: string | undefined, sandbox: string | undefined): Promise<string> {
  if (named !== undefined) return resolve(named);
  if (sandbox !== undefined) return resolve(sandbox, FILE_NAME);
  // Only XDG has a folder for state, and env-paths calls it "log". Elsewhere, logs are what clean-up tools delete.
  const folder = (await userFolders())?.[['win32', 'darwin'].includes(platform()) ? 'data' : 'log'];
  if (folder !== undefined && isAbsolute(folder)) return join(folder, FILE_NAME);
  const advice = `Name its file with ${field('journal')} or DLQH_JOURNAL.`;
  throw badInput('This user has no home folder to hold the journal.', advice);
}

/** What sets a sandbox's records apart from those of a real queue manager. Its own journal moves with its folder. */
export function sandboxKey(sandbox: string | undefined, file: string): string {
  if (sandbox === undefined) return '';
  if (file === resolve(sandbox, FILE_NAME)) return '.';
  // The records of a sandbox can outlive its folder.
  return existsSync(sandbox) ? realpathSync(sandbox) : resolve(sandbox);
}

function unlessJournalError(error: unknown): void {
  if (!(error instanceof JournalError)) throw error;
}
