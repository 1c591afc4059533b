// A task is due when its workflow should have been heard from. The sweep wakes those that are overdue.
import type { Db } from './database.ts';
import type { Ledger } from './ledger.ts';

/** A due time that the next sweep will act on. */
export const OVERDUE = 0;

/** The wake that follows a command usually gets there first. */
const GRACE_MS = 3000;
/** If a sweep's wake is lost too, the task is taken again after this. */
const LEASE_MS = 10_000;

export async function setDue(db: Db, id: string, due: number | null): Promise<void> {
  await db.updateTable('tasks').set({ due_at: due }).where('id', '=', id).execute();
}

export async function takeOverdue({ database }: Ledger, count: number): Promise<string[]> {
  const overdue = await database.read(async (snapshot) =>
    snapshot.db
      .selectFrom('tasks')
      .select(['id', 'due_at'])
      .where('due_at', '<', (await snapshot.now()) - GRACE_MS)
      .orderBy('due_at')
      .limit(count)
      .execute(),
  );
  if (overdue.length === 0) return [];
  return database.write(async (transaction) => {
    const due_at = (await transaction.now()) + LEASE_MS;
    const taken: string[] = [];
    for (const row of overdue.toSorted((a, b) => (a.id < b.id ? -1 : 1))) {
      const query = transaction.db
        .updateTable('tasks')
        .set({ due_at })
        .where('id', '=', row.id)
        .where('due_at', '=', row.due_at);
      if ((await query.executeTakeFirst()).numUpdatedRows > 0) taken.push(row.id);
    }
    return taken;
  });
}

/** Has the sweep wake the tasks whose next step calls one of these tools. */
export async function nudge({ database }: Ledger, tools: readonly string[]): Promise<void> {
  if (tools.length === 0) return;
  await database.write(({ db }) =>
    db
      .updateTable('tasks')
      .set({ due_at: OVERDUE })
      .where('status', 'in', ['staged', 'halted'])
      .where('tool', 'in', tools)
      .execute(),
  );
}
