// The real SQLite driver inside one transaction that is never committed, so nothing waits for a disk.
// The ledger's own transactions are savepoints in it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CompiledQuery } from 'kysely';
import type { Database, Transaction } from '../../ledger/drivers/database.ts';
import { openSqlite } from '../../ledger/drivers/sqlite.ts';

export interface Scratch extends Database {
  /** Whatever the work writes is gone afterwards. */
  aside<T>(work: () => Promise<T>): Promise<T>;
}

export async function withScratch<T>(use: (database: Scratch) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), 'belayer-simulator-'));
  const sqlite = await openSqlite(join(folder, 'ledger.db'));
  try {
    return await sqlite.write((outer) => use(nestedIn(outer)));
  } finally {
    await sqlite.close();
    rmSync(folder, { recursive: true });
  }
}

function nestedIn(outer: Transaction): Scratch {
  const execute = (sql: string) => outer.db.executeQuery(CompiledQuery.raw(sql));
  let queue: Promise<unknown> = execute('pragma temp_store = memory');
  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = queue.then(work);
    queue = turn.catch(() => {});
    return turn;
  }
  return {
    dialect: 'sqlite',
    read: (work) => inTurn(() => work(outer)),
    write: (work) =>
      inTurn(async () => {
        const actions: (() => void)[] = [];
        await execute('savepoint command');
        const result = await work({ ...outer, afterCommit: (action) => actions.push(action) }).catch(async (error) => {
          await execute('rollback to command');
          await execute('release command');
          throw error;
        });
        await execute('release command');
        for (const action of actions) action();
        return result;
      }),
    async aside(work) {
      await execute('savepoint history');
      try {
        return await work();
      } finally {
        await queue;
        await execute('rollback to history');
        await execute('release history');
      }
    },
    close: async () => {},
  };
}
