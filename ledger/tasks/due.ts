// A task is due when its workflow should have been heard from. The sweep wakes those that are overdue.
import { sql, type SelectQueryBuilder } from 'kysely';
import { unlessBusy, type Db } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';
import type { Ledger } from '../ledger.ts';
import type { Tables } from '../tables.ts';

type Ids = SelectQueryBuilder<Tables, 'tasks', { id: string }>;

/** A due time that the next sweep will act on. */
export const OVERDUE = 0;

/** The wake that follows a command usually gets there first. */
const GRACE_MS = 3000;
/** If a sweep's wake is lost too, the task is taken again after this. */
const LEASE_MS = 10_000;

const updateDue = prepared((db, { id, due }: { id: string; due: number | null }) =>
  db.updateTable('tasks').set({ due_at: due }).where('id', '=', id),
);

export async function setDue(db: Db, id: string, due: number | null): Promise<void> {
  await updateDue(db, { id, due });
}

export async function takeOverdue({ database }: Ledger, count: number): Promise<string[]> {
  const overdue = (db: Db, now: number): Ids =>
    db
      .selectFrom('tasks')
      .select('id')
      .where('due_at', '<', now - GRACE_MS)
      .orderBy('due_at');
  // Looked for first, since a write would hold up all other processes on SQLite.
  const any = await database.read(async (snapshot) =>
    overdue(snapshot.db, await snapshot.now())
      .limit(1)
      .executeTakeFirst(),
  );
  if (!any) return [];
  return database.write(async (transaction) => {
    const now = await transaction.now();
    const rows = await unlessBusy(database, overdue(transaction.db, now).limit(count)).execute();
    return setAllDue(transaction.db, rows, now + LEASE_MS);
  });
}

/** Has the sweep wake the tasks whose next step calls one of these tools, or all that have not ended. */
export async function nudge({ database }: Ledger, tools: readonly string[] | 'every task'): Promise<void> {
  if (tools.length === 0) return;
  const waiting = (db: Db): Ids => {
    const undue = db
      .selectFrom('tasks')
      .select('id')
      .where(sql<boolean>`coalesce(due_at, 1) > ${OVERDUE}`);
    return tools === 'every task'
      ? undue.where('ended_at', 'is', null)
      : undue.where('status', 'in', ['staged', 'halted']).where('tool', 'in', tools);
  };
  const busy = await database.write(async ({ db }) => {
    const free = unlessBusy(database, waiting(db));
    await db.updateTable('tasks').set({ due_at: OVERDUE }).where('id', 'in', free).execute();
    return waiting(db).execute();
  });
  // Waiting for one row while holding another could deadlock with a task and its follow-up.
  for (const { id } of busy) await database.write(({ db }) => setDue(db, id, OVERDUE));
}

async function setAllDue(db: Db, rows: readonly { id: string }[], due: number): Promise<string[]> {
  const ids = rows.map(({ id }) => id);
  if (ids.length > 0) await db.updateTable('tasks').set({ due_at: due }).where('id', 'in', ids).execute();
  return ids;
}
