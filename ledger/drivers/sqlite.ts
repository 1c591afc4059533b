// The embedded ledger: one connection a process.
import { closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Libsql from 'libsql';
import { LRUCache } from 'lru-cache';
import { refuse } from '../../core/errors/refusal.ts';
import { unavailable, type Database } from './database.ts';
import { kyselyOn, type Execute } from './queries.ts';
import { BUSY, Turns } from './sqlite-turns.ts';
import { makeDataFolder } from './folder.ts';

/** How long a transaction waits for other processes, counted from when it was asked for. */
const PATIENCE_MS = 10_000;

const codeOf = (error: unknown): string => (error as { code?: string }).code || 'SQLITE_ERROR';

export async function openSqlite(file: string): Promise<Database> {
  const native = await connect(file);
  let isClosed = false;
  const turns = new Turns({
    db: kyselyOn('sqlite', queriesOn(native)),
    execute(sql) {
      if (isClosed) throw unavailable('it is closed');
      return execute(native, sql);
    },
    isInTransaction: () => native.inTransaction,
  });
  return {
    dialect: 'sqlite',
    read: (work) => turns.read(work),
    write: (work) => whenFree(performance.now() + PATIENCE_MS, () => turns.write(work)),
    close: () =>
      turns.alone(() => {
        if (!isClosed) native.close();
        isClosed = true;
      }),
  };
}

function execute(native: Libsql.Database, sql: string): typeof BUSY | undefined {
  try {
    native.exec(sql);
    return undefined;
  } catch (error) {
    if (codeOf(error).startsWith('SQLITE_BUSY')) return BUSY;
    throw unavailable(codeOf(error));
  }
}

/** SQLite's own busy timeout would block the event loop, and with it every heartbeat. */
async function whenFree<T>(giveUpAt: number, attempt: () => Promise<T | typeof BUSY>): Promise<T> {
  for (let pauseMs = 1; ; pauseMs = Math.min(pauseMs * 1.5, 25)) {
    const result = await attempt();
    if (result !== BUSY) return result;
    if (performance.now() > giveUpAt) throw unavailable('another process keeps it locked');
    await sleep(pauseMs);
  }
}

async function connect(file: string): Promise<Libsql.Database> {
  try {
    makeDataFolder(dirname(file));
    // Never opened if it exists: closing any descriptor drops this process's locks on the file.
    try {
      closeSync(openSync(file, 'wx', 0o600));
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    const native = new Libsql(file, { timeout: 0 });
    // On macOS a plain fsync leaves a commit in the drive's cache, where a power cut would lose a claim. Other systems
    // ignore `fullfsync`.
    const setUp =
      'PRAGMA busy_timeout = 0; PRAGMA fullfsync = ON; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST; PRAGMA temp_store = MEMORY';
    await whenFree(performance.now() + PATIENCE_MS, async () => execute(native, setUp));
    return native;
  } catch (error) {
    const cause = /\((.+?)\)/.exec(String(error))?.[1] ?? codeOf(error);
    const remedy = 'Check that it is a ledger that this user may write, or name another folder with --data.';
    return refuse('cannot_start', `The ledger ${file} cannot be opened (${cause}).`, remedy);
  }
}

function queriesOn(native: Libsql.Database): Execute {
  const statements = new LRUCache<string, { statement: Libsql.Statement; returnsRows: boolean }>({ max: 200 });
  return (sql, parameters) => {
    // Binding a boolean aborts the process.
    const values = parameters.map((value) => (typeof value === 'boolean' ? Number(value) : value));
    try {
      let known = statements.get(sql);
      if (!known) {
        const statement = native.prepare(sql);
        statements.set(sql, (known = { statement, returnsRows: statement.columns().length > 0 }));
      }
      if (known.returnsRows) return { rows: known.statement.all(values) };
      return { rows: [], numAffectedRows: BigInt(known.statement.run(values).changes) };
    } catch (error) {
      statements.delete(sql);
      throw unavailable(codeOf(error));
    }
  };
}
