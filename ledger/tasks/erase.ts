import { randomUUID } from 'node:crypto';
import { sql, type SelectQueryBuilder } from 'kysely';
import { SYSTEM } from '../../core/actor.ts';
import { entry } from '../../core/audit/records.ts';
import { eraseAt, erased, erasedRequest } from '../../core/task/ending/erase.ts';
import { everyStep } from '../../core/task/pages.ts';
import { getMeta } from '../administration/meta.ts';
import { appendToChain, readChain } from '../audit/chain.ts';
import type { Db, Transaction } from '../drivers/database.ts';
import { deleteChunks } from '../large/chunks.ts';
import { rowsOf, withLarge } from '../large/load.ts';
import type { Ledger } from '../ledger.ts';
import { taskLock } from '../run.ts';
import { deleteWords, indexTask } from '../search/index-task.ts';
import type { Tables } from '../tables.ts';
import { requestIn, sealRequest } from './requests.ts';
import { loadTask, storeTask } from './store.ts';

/** How long a task that cannot be read is left alone, so that it does not hold up the others. */
const PUT_OFF_MS = 3_600_000;
const DEFAULT_HISTORY_MS = 90 * 24 * 3_600_000;

/** A ledger that began in format 1 has a default of its own, so that an upgrade keeps nothing longer than was promised. */
export async function historyPeriod({ settings }: Ledger, db: Db): Promise<number> {
  return settings.policy.history_period ?? Number((await getMeta(db, 'default_history_ms')) ?? DEFAULT_HISTORY_MS);
}

/** Those with nothing left but their history, oldest first. They go by the present setting, whenever they ended. */
export function tasksInHistory(db: Db): SelectQueryBuilder<Tables, 'tasks', { id: string; ended_at: number | null }> {
  return db
    .selectFrom('tasks')
    .select(['id', 'ended_at'])
    .where('keeps_history', '=', sql.lit(1))
    .where('erase_at', 'is', null)
    .where('ended_at', 'is not', null)
    .orderBy('ended_at');
}

/** Erases the content of tasks whose undo period is over, and then histories whose period is. Gives how many were due. */
export async function eraseDue(ledger: Ledger, count: number): Promise<number> {
  const { database, log } = ledger;
  const due = await database.read(async (snapshot) => {
    const { db } = snapshot;
    const now = await snapshot.now();
    const contents = db.selectFrom('tasks').select('id').where('erase_at', '<=', now).orderBy('erase_at');
    const histories = tasksInHistory(db).where('ended_at', '<=', now - (await historyPeriod(ledger, db)));
    return [...(await contents.limit(count).execute()), ...(await histories.limit(count).execute())].slice(0, count);
  });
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
  if (!before || before.endedAt === null || now < (eraseAt(before) ?? now)) return;
  const row = await db.selectFrom('tasks').select('keeps_history').where('id', '=', id).executeTakeFirstOrThrow();
  const hasHistory = !before.erasure || row.keeps_history === 1;
  const keepsHistory = hasHistory && now < before.endedAt + (await historyPeriod(ledger, db));
  if (eraseAt(before) === null && keepsHistory === hasHistory) {
    // Another worker was first, or the task was put off and its history period has been made longer since.
    await db.updateTable('tasks').set({ erase_at: null }).where('id', '=', id).execute();
    return;
  }
  const rows = await db.selectFrom('requests').select(['id', 'task', 'body']).where('task', '=', id).execute();
  const requests = rows.map((each) => requestIn(ledger, each));
  const [task, blanked] = await withLarge(
    ledger,
    () => [...rowsOf(before), ...requests],
    () =>
      [
        erased(before, keepsHistory, now, randomUUID()),
        requests.map((request) => erasedRequest(before, request, keepsHistory)),
      ] as const,
    db,
  );
  if (!keepsHistory || !before.erasure) await deleteWords(db, id);
  // The history is masked with the secrets of all steps together, so the words that stay with it are worked out anew.
  if (keepsHistory && !before.erasure)
    await indexTask(ledger, db, { before: undefined, task: before, changed: everyStep(before) });
  await deleteChunks(db, id);
  await db
    .updateTable('tasks')
    .set({ keeps_history: Number(keepsHistory) })
    .where('id', '=', id)
    .execute();
  await storeTask(ledger, transaction, { before, task, now, dueAt: undefined });
  for (const request of blanked) {
    const body = await sealRequest(ledger, db, request, []);
    await db.updateTable('requests').set({ body }).where('id', '=', request.id).execute();
  }
  const about = { task_id: id, user_id: before.user, session_id: before.session };
  const event = eraseAt(before) === null ? 'history_erased' : 'task_erased';
  await appendToChain(ledger, db, await readChain(db, id), [entry(event, SYSTEM, now, about)], before.requestedBy);
}
