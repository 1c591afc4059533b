// Copies a SQLite ledger into an unused PostgreSQL one, and closes the first for good: two would each make the same calls.
import { sql } from 'kysely';
import { refuse } from '../../core/errors/refusal.ts';
import { keysInUse, unlock, type Keys } from '../crypto/keys.ts';
import type { Database, Db } from '../drivers/database.ts';
import { OVERDUE } from '../tasks/due.ts';
import { closeFence, refuseIfMoved } from './fence.ts';
import { getMeta, setMeta } from './meta.ts';
import { migrate, requireFormat } from './migrate.ts';

const ROWS_AT_ONCE = 100;

/** Gives the number of rows of each table. `place` names the target. */
export async function moveLedger(
  source: Database,
  target: Database,
  place: string,
  keys: Keys,
): Promise<Record<string, number>> {
  await requireFormat(source);
  await migrate(target);
  // The source commits first. A crash between the two commits leaves no ledger open, and a second run finishes.
  return target.write(async ({ db: into }) => {
    await closeFence(target, into);
    return source.write(async ({ db: from }) => {
      const moved = await getMeta(from, 'moved');
      const isUsed = (await keysInUse(into)).length > 0;
      if (isUsed || moved !== place) refuseIfMoved(moved, 'cannot_start');
      if (isUsed) {
        const remedy = 'Give an unused database. If that ledger holds nothing of worth, drop its schema belayer.';
        refuse('cannot_start', `PostgreSQL at ${place} holds a ledger already.`, remedy);
      }
      await unlock(from, keys);
      await from.deleteFrom('meta').where('name', '=', 'moved').execute();
      await into.deleteFrom('meta').execute();
      const tables = sql<{ name: string }>`select name from sqlite_master
        where type = 'table' and name not like 'sqlite%' order by name`;
      const counts: Record<string, number> = {};
      for (const { name } of (await tables.execute(from)).rows) counts[name] = await copy(from, into, name);
      // Their workflows may be in a Temporal that is left behind.
      await into.updateTable('tasks').set({ due_at: OVERDUE }).where('ended_at', 'is', null).execute();
      await setMeta(from, 'moved', place);
      return counts;
    });
  });
}

async function copy(from: Db, into: Db, name: string): Promise<number> {
  const table = sql.table(name);
  let [count, after] = [0, 0];
  let columns: string[] = [];
  for (;;) {
    const page = sql<{ row_number: number } & Record<string, unknown>>`select rowid as row_number, * from ${table}
      where rowid > ${after} order by rowid limit ${ROWS_AT_ONCE}`;
    const { rows } = await page.execute(from);
    const last = rows.at(-1);
    if (!last) break;
    columns = Object.keys(last).filter((column) => column !== 'row_number');
    const values = rows.map((row) => sql`(${sql.join(columns.map((column) => row[column]))})`);
    const names = sql.join(columns.map((column) => sql.ref(column)));
    await sql`insert into ${table} (${names}) values ${sql.join(values)}`.execute(into);
    [count, after] = [count + rows.length, last.row_number];
  }
  // A table that only refers to another's `seq` has no sequence, and `setval` then does nothing.
  if (columns.includes('seq')) {
    await sql`select setval(pg_get_serial_sequence(${name}, 'seq'), max(seq)) from ${table}`.execute(into);
  }
  return count;
}
