// Which open requests someone can decide. Who must approve is sealed, so SQL cannot tell, and each is looked at in turn.
import type { Actor } from '../../core/actor.ts';
import { whyUndecidable } from '../../core/task/answers/decision.ts';
import type { Sealed } from '../crypto/codec.ts';
import type { Db } from '../drivers/database.ts';
import { inBatches } from '../drivers/queries.ts';
import { openRow } from '../large/rows.ts';
import type { Ledger } from '../ledger.ts';
import { unlessDamaged, type Head } from './store.ts';

/** How many open requests are looked at for one page, which bounds its cost however few of them are decidable. */
export const MOST_EXAMINED = 1000;

/**
 * The first `most` of these open requests that the actor can decide. It goes by the request in the task's own row, as a
 * decision does: the row in `requests` is not written again when a pending edit is refused.
 */
export async function decidableAmong<Row extends { id: string; task: string }>(
  ledger: Ledger,
  db: Db,
  requests: readonly Row[],
  actor: Actor,
  most: number,
): Promise<Row[]> {
  const found: Row[] = [];
  for (const batch of inBatches(requests)) {
    const tasks = batch.map(({ task }) => task);
    const rows = await db.selectFrom('tasks').select(['id', 'head']).where('id', 'in', tasks).execute();
    const heads = new Map(rows.map(({ id, head }) => [id, head]));
    for (const row of batch) {
      const head = headIn(ledger, row.task, heads.get(row.task));
      if (head?.request?.id !== row.id || whyUndecidable(actor, head, head.request, ledger.settings.policy)) continue;
      if (found.push(row) === most) return found;
    }
  }
  return found;
}

function headIn(ledger: Ledger, task: string, sealed: Sealed | undefined): Head | undefined {
  try {
    return sealed && (openRow(ledger, { task, place: task }, sealed) as Head);
  } catch (error) {
    return unlessDamaged(ledger, task, error);
  }
}
