import { accessSync, chmodSync, closeSync, constants, existsSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { type Database, codeOf, openDatabase } from '../sqlite/database.js';
import { applicationOf, formatOf, inLatestFormat, migrate } from '../sqlite/migrations.js';
import { JournalError, explained, notAJournal } from './errors.js';
import { APPLICATION_ID, MIGRATIONS } from './schema.js';

/** How long to wait for another process's transaction. The longest holds a 100 MB message. */
const BUSY_TIMEOUT_MS = 30_000;

/** A copy fills whole pages, so small ones waste less. */
const PAGE_BYTES = 1024;

/** The write-ahead log is folded into the file when it is this long, and is then cut back to twice that. */
const LOG_BYTES = 4 * 1024 ** 2;

/** An open journal file. All that fails inside `read` and `write` becomes a JournalError. */
export class Store {
  readonly pageSize: number;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #transaction: Sqlite.Transaction<(act: () => unknown) => unknown>;

  /** The database must be in the latest format. */
  constructor(
    readonly database: Database,
    readonly file: string,
  ) {
    database.pragma('foreign_keys = ON');
    database.pragma('secure_delete = ON');
    database.pragma('synchronous = NORMAL');
    // On macOS a plain fsync leaves the data in the drive's cache.
    database.pragma('fullfsync = ON');
    this.pageSize = database.pragma('page_size', { simple: true }) as number;
    database.pragma(`wal_autocheckpoint = ${LOG_BYTES / this.pageSize}`);
    database.pragma(`journal_size_limit = ${2 * LOG_BYTES}`);
    this.#transaction = database.transaction((act) => act());
  }

  /** A statement that returns rows of this type. Each text is prepared once. */
  sql<Row = never>(text: string): Sqlite.Statement<unknown[], Row> {
    let statement = this.#statements.get(text);
    if (!statement) this.#statements.set(text, (statement = this.database.prepare(text)));
    return statement as Sqlite.Statement<unknown[], Row>;
  }

  read<T>(act: () => T): T {
    return explained(this.file, act);
  }

  /** One transaction. It survives a kill, but a power cut only once a later one has been synced. */
  write<T>(act: () => T): T {
    return explained(this.file, () => this.#transaction.immediate(act) as T);
  }

  /** One transaction, which is on disk when this returns. */
  writeSynced<T>(act: () => T): T {
    this.database.pragma('synchronous = FULL');
    try {
      return this.write(act);
    } finally {
      this.database.pragma('synchronous = NORMAL');
    }
  }

  close(): void {
    this.database.close();
  }
}

/** Opens a journal to write to, and makes it if there is none. A file that is anything else is left untouched. */
export function openStore(file: string): Store {
  return explained(file, () => {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    // SQLite gives its -wal and -shm files the permissions of this one.
    if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
    // SQLite would open it to read, and leave -wal and -shm files that stay read-only when the user has put this right.
    accessSync(file, constants.R_OK | constants.W_OK);
    // Whoever has a database open to write folds a crashed program's log into it on closing.
    if (existsSync(`${file}-wal`)) openChecked(file, true).database.close();
    return storeOn(file, false, (database, isNew) => {
      if (isNew) {
        chmodSync(file, 0o600);
        database.pragma(`page_size = ${PAGE_BYTES}`);
        database.pragma('auto_vacuum = INCREMENTAL');
      }
      useWriteAheadLog(database);
      migrate(database, MIGRATIONS);
      return database;
    });
  });
}

/** Opens a journal that exists, and writes nothing to it. */
export function openStoreToRead(file: string): Store {
  return explained(file, () => {
    requireJournal(file);
    return storeOn(file, true, (database, isNew) => {
      if (!isNew) return inLatestFormat(database, MIGRATIONS);
      database.close();
      const empty = openDatabase(':memory:');
      migrate(empty, MIGRATIONS);
      return empty;
    });
  });
}

export function requireJournal(file: string): void {
  if (statSync(file, { throwIfNoEntry: false })) return;
  throw new JournalError(`There is no journal at ${file}.`, [
    'Each user has a journal of their own. Name the one that the handler writes with --journal or DLQH_JOURNAL.',
  ]);
}

function storeOn(file: string, readonly: boolean, prepare: (database: Database, isNew: boolean) => Database): Store {
  const { database, isNew } = openChecked(file, readonly);
  return closingOnError(database, () => new Store(prepare(database, isNew), file));
}

function openChecked(file: string, readonly: boolean): { readonly database: Database; readonly isNew: boolean } {
  if (!statSync(file).isFile()) throw notAJournal(file);
  const database = openDatabase(file, { readonly, fileMustExist: true, timeout: BUSY_TIMEOUT_MS });
  return closingOnError(database, () => ({
    database,
    isNew: database.transaction(() => checkFormat(database, file))(),
  }));
}

function closingOnError<T>(database: Database, act: () => T): T {
  try {
    return act();
  } catch (error) {
    database.close();
    throw error;
  }
}

/** Throws unless it is a journal that this dlqh knows, or is still empty. Returns whether it is empty. */
function checkFormat(database: Database, file: string): boolean {
  const [application, format] = [applicationOf(database), formatOf(database)];
  if (application === 0 && format === 0 && !database.prepare('SELECT 1 FROM sqlite_schema').get()) {
    // SQLite takes a file of one byte for an empty database.
    if (statSync(file).size !== 1) return true;
  }
  if (application !== APPLICATION_ID) throw notAJournal(file);
  if (format <= MIGRATIONS.length) return false;
  throw new JournalError(`The journal ${file} was written by a newer dlqh, and has been left as it is.`, [
    `It has format ${format}, and this dlqh reads up to format ${MIGRATIONS.length}. Upgrade dlqh, or name another file with --journal.`,
  ]);
}

/** When processes make a journal at the same moment, SQLite refuses this at once instead of waiting for its turn. */
function useWriteAheadLog(database: Database): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ;) {
    try {
      database.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
    }
  }
}
