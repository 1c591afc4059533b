import type { Actor } from '../../core/actor.ts';
import type { Outlook } from '../../core/api/outlook.ts';
import type { Ticked } from '../../core/task/trials.ts';
import type { Task } from '../../core/task/types.ts';
import { outlookOf } from '../../core/view/outlook/index.ts';
import { rowsOf, withLarge } from '../large/load.ts';
import type { Ledger } from '../ledger.ts';
import { prefetch } from '../prefetch.ts';

/** Nothing is stored, so nothing is locked. Every command that a person gives needs the same facts as a cancel. */
export async function showOutlook(ledger: Ledger, task: Task, actor: Actor, ticked: Ticked): Promise<Outlook> {
  const prefetched = await ledger.database.read((snapshot) =>
    prefetch(
      ledger,
      { db: snapshot.db, now: () => snapshot.now(), lock: async () => {} },
      task,
      { type: 'cancel' },
      {},
    ),
  );
  return withLarge(
    ledger,
    () => rowsOf(task),
    () => outlookOf(task, actor, prefetched, ticked),
  );
}
