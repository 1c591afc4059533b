// Format 1 kept a task's words, tools and time of creation only in its sealed rows, which a migration cannot read. They
// are indexed afterwards, newest first and one task to a transaction, so that a large ledger is in use meanwhile.
import { everyStep } from '../../core/task/pages.ts';
import { getMeta, setMeta } from '../administration/meta.ts';
import type { Transaction } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';
import { taskLock } from '../run.ts';
import { loadTask, unlessDamaged } from '../tasks/store.ts';
import { indexTask } from './index-task.ts';

/** The migration sets it to the last task's `seq`. It goes once all tasks are indexed. */
const UNINDEXED = 'unindexed_up_to';
const AT_ONCE = 100;

/** Indexes the next few, and says whether more are left. Processes that do so together only repeat each other's work. */
export async function indexEarlierTasks(ledger: Ledger): Promise<boolean> {
  const { database, log } = ledger;
  const rows = await database.read(async ({ db }) => {
    const last = await getMeta(db, UNINDEXED);
    if (last === undefined) return undefined;
    const query = db.selectFrom('tasks').select(['seq', 'id']).where('seq', '<=', Number(last));
    return query
      .orderBy('seq', 'desc')
      .limit(AT_ONCE + 1)
      .execute();
  });
  if (!rows) return false;
  for (const { id } of rows.slice(0, AT_ONCE)) await database.write((transaction) => index(ledger, transaction, id));
  const next = rows[AT_ONCE]?.seq;
  await database.write(async (transaction) => {
    const { db } = transaction;
    await transaction.lock([UNINDEXED]);
    if (next === undefined) await db.deleteFrom('meta').where('name', '=', UNINDEXED).execute();
    else if (next < Number((await getMeta(db, UNINDEXED)) ?? 0)) await setMeta(db, UNINDEXED, String(next));
  });
  if (next === undefined) log.info({}, 'earlier_tasks_indexed');
  return next !== undefined;
}

async function index(ledger: Ledger, transaction: Transaction, id: string): Promise<void> {
  const { db } = transaction;
  await transaction.lock([taskLock(id)]);
  try {
    const task = await loadTask(ledger, db, id);
    if (!task) return;
    await db.updateTable('tasks').set({ created_at: task.createdAt }).where('id', '=', id).execute();
    await indexTask(ledger, db, { before: undefined, task, changed: everyStep(task) });
  } catch (error) {
    unlessDamaged(ledger, id, error);
  }
}
