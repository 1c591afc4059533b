// Keeps the tables by which a task is found by its words and its tools.
import { termChanges, toolsOf } from '../../core/task/content/search-words.ts';
import { isInItem } from '../../core/task/pages.ts';
import type { Step, Task } from '../../core/task/types.ts';
import type { Db } from '../drivers/database.ts';
import { inBatches, prepared } from '../drivers/queries.ts';
import { rowsOf, withLarge } from '../large/load.ts';
import type { Ledger } from '../ledger.ts';
import type { Tables } from '../tables.ts';

const selectSeq = prepared((db, { id }: { id: string }) => db.selectFrom('tasks').select('seq').where('id', '=', id));
const insertWords = prepared((db, _, rows: Tables['task_words'][]) =>
  db
    .insertInto('task_words')
    .values(rows)
    .onConflict((conflict) => conflict.doNothing()),
);
const insertTool = prepared((db, row: Tables['task_tools']) =>
  db
    .insertInto('task_tools')
    .values(row)
    .onConflict((conflict) => conflict.doNothing()),
);

/** 52 bits of the term's keyed hash, which a number holds exactly. */
export function wordOf({ keyed }: Pick<Ledger, 'keyed'>, term: string): number {
  return Number.parseInt(keyed(`word\n${term}`).slice(0, 13), 16);
}

/** The task's row must be there. Most commands change no call, and for those this asks nothing of the database. */
export async function indexTask(
  ledger: Ledger,
  db: Db,
  { before, task, changed }: { before: Task | undefined; task: Task; changed: readonly Step[] },
): Promise<void> {
  const { added, removed } = await withLarge(
    ledger,
    () => [task, before ?? task].flatMap(rowsOf),
    () => termChanges(before, task, changed),
    db,
  );
  const tools = toolsOf(changed.filter((step) => !isInItem(step) && before?.steps[step.index]?.tool !== step.tool));
  if (added.length + removed.length + tools.length === 0) return;
  const [{ seq } = { seq: 0 }] = await selectSeq(db, { id: task.id });
  for (const tool of tools) await insertTool(db, { seq, tool });
  for (const terms of inBatches(added))
    await insertWords(db, ...terms.map((term) => ({ seq, word: wordOf(ledger, term) })));
  for (const terms of inBatches(removed)) {
    const words = terms.map((term) => wordOf(ledger, term));
    await db.deleteFrom('task_words').where('seq', '=', seq).where('word', 'in', words).execute();
  }
}

export async function deleteWords(db: Db, id: string): Promise<void> {
  const seq = db.selectFrom('tasks').select('seq').where('id', '=', id);
  await db.deleteFrom('task_words').where('seq', '=', seq).execute();
}
