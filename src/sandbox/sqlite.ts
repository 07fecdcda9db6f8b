import { createRequire } from 'node:module';
import type Sqlite from 'better-sqlite3';
import { SandboxError } from './errors.js';

export type Database = Sqlite.Database;

/** Loads better-sqlite3, which commands that open no sandbox must be able to do without. */
export function loadSqlite(load: (name: string) => unknown = createRequire(import.meta.url)): typeof Sqlite {
  try {
    const Loaded = load('better-sqlite3') as typeof Sqlite;
    // The native part is loaded by the first database.
    new Loaded(':memory:').close();
    return Loaded;
  } catch (error) {
    const [cause = ''] = (error as Error).message.split('\n');
    throw new SandboxError('failed', 'A sandbox needs the native part of better-sqlite3, which did not load.', [
      cause,
      'Install dlqh again without --ignore-scripts, or run "npm rebuild better-sqlite3" in its folder.',
    ]);
  }
}

export function openDatabase(source: string | Buffer, options?: Sqlite.Options): Database {
  return new (loadSqlite())(source, options);
}
