import { join } from 'node:path';
import Database from 'libsql';
import { refuse } from '../../core/errors/refusal.ts';
import { makeDataFolder } from '../../ledger/drivers/folder.ts';

/**
 * Makes the data folder and takes its lock called `name`. Gives the release, or undefined if the lock is held.
 * Node has no file locks, so this is SQLite's, which the system frees however its holder dies.
 */
export function lockFolder(data: string, name: string): (() => void) | undefined {
  let database: Database.Database | undefined;
  try {
    makeDataFolder(data);
    const holder = (database = new Database(join(data, `${name}.lock`)));
    holder.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = OFF; BEGIN IMMEDIATE');
    return () => {
      if (holder.open) holder.close();
    };
  } catch (error) {
    database?.close();
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'SQLITE_BUSY') return undefined;
    return refuse('cannot_start', `The data folder ${data} cannot be used (${message}).`, 'Name another with --data.');
  }
}
