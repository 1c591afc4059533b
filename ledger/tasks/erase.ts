import { randomUUID } from 'node:crypto';
import { SYSTEM } from '../../core/actor.ts';
import { entry } from '../../core/audit/records.ts';
import { eraseAt, erased, erasedRequest } from '../../core/task/ending/erase.ts';
import { appendToChain } from '../audit/chain.ts';
import type { Transaction } from '../drivers/database.ts';
import { deleteChunks } from '../large/chunks.ts';
import { rowsOf, withLarge } from '../large/load.ts';
import type { Ledger } from '../ledger.ts';
import { taskLock } from '../run.ts';
import { deleteWords } from '../search/index-task.ts';
import { requestIn, sealRequest } from './requests.ts';
import { loadTask, storeTask } from './store.ts';

/** How long a task that cannot be read is left alone, so that it does not hold up the others. */
const PUT_OFF_MS = 3_600_000;

/** Erases the content of tasks whose undo period is over. Gives how many were due. */
export async function eraseDue(ledger: Ledger, count: number): Promise<number> {
  const { database, log } = ledger;
  const due = await database.read(async (snapshot) =>
    snapshot.db
      .selectFrom('tasks')
      .select('id')
      .where('erase_at', '<=', await snapshot.now())
      .orderBy('erase_at')
      .limit(count)
      .execute(),
  );
  for (const { id } of due) {
    try {
      await database.write((transaction) => erase(ledger, transaction, id));
    } catch (error) {
      if ((error as { code?: string }).code === 'unavailable') throw error;
      log.error({ task: id }, 'The task cannot be read, so it was not erased.');
      await database.write(async (transaction) => {
        const erase_at = (await transaction.now()) + PUT_OFF_MS;
        await transaction.db.updateTable('tasks').set({ erase_at }).where('id', '=', id).execute();
      });
    }
  }
  return due.length;
}

async function erase(ledger: Ledger, transaction: Transaction, id: string): Promise<void> {
  const { db } = transaction;
  await transaction.lock([taskLock(id)]);
  const now = await transaction.now();
  const before = await loadTask(ledger, db, id);
  if (!before || now < (eraseAt(before) ?? Infinity)) return;
  const rows = await db.selectFrom('requests').select(['id', 'task', 'body']).where('task', '=', id).execute();
  const requests = rows.map((row) => requestIn(ledger, row));
  const [task, blanked] = await withLarge(
    ledger,
    () => [...rowsOf(before), ...requests],
    () => [erased(before, now, randomUUID()), requests.map(erasedRequest)] as const,
    db,
  );
  await deleteChunks(db, id);
  await deleteWords(db, id);
  await storeTask(ledger, transaction, { before, task, now, dueAt: undefined });
  for (const request of blanked) {
    const body = await sealRequest(ledger, db, request, []);
    await db.updateTable('requests').set({ body }).where('id', '=', request.id).execute();
  }
  const about = { task_id: id, user_id: before.user, session_id: before.session };
  await appendToChain(ledger, db, id, [entry('task_erased', SYSTEM, now, about)], before.requestedBy);
}
