import { sql } from 'kysely';
import { RESERVED, talliesOf, type Tally } from '../core/task/tallies.ts';
import type { Step, Task } from '../core/task/types.ts';
import type { Db } from './database.ts';
import type { Ledger } from './ledger.ts';

const ROWS_AT_ONCE = 500;

export async function storeTallies(
  ledger: Ledger,
  db: Db,
  task: Task,
  before: Step | undefined,
  step: Step,
): Promise<void> {
  const of = (each: Step | undefined): Tally[] =>
    each ? talliesOf(task, each, ledger.settings.policy, ledger.keyed) : [];
  const [had, has] = [of(before), of(step)];
  if (JSON.stringify(had) === JSON.stringify(has)) return;
  await db.deleteFrom('tallies').where('task', '=', task.id).where('position', '=', step.index).execute();
  const rows = has.map((tally) => ({ ...tally, task: task.id, position: step.index }));
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE) {
    await db
      .insertInto('tallies')
      .values(rows.slice(at, at + ROWS_AT_ONCE))
      .execute();
  }
}

/** A step that is being judged. */
export interface Own {
  task: string;
  position: number;
}

/** What was spent after `since`, and all that is reserved, except by `own`. */
export async function totalOf(db: Db, key: string, since: number, own?: Own): Promise<number> {
  const row = await db
    .selectFrom('tallies')
    .select(sql<number | string | null>`sum(amount)`.as('total'))
    .where('key', '=', key)
    .where('at', '>', since)
    .$if(own !== undefined, (query) =>
      query.where(sql<boolean>`not (task = ${own?.task} and position = ${own?.position} and at = ${RESERVED})`),
    )
    .executeTakeFirst();
  return Number(row?.total ?? 0);
}

/** Oldest first. */
export function spentSince(db: Db, key: string, since: number): Promise<Pick<Tally, 'amount' | 'at'>[]> {
  const query = db.selectFrom('tallies').select(['amount', 'at']).where('key', '=', key);
  return query.where('at', '>', since).where('at', '<', RESERVED).orderBy('at').execute();
}

/** Newest first, and none of the step's own. */
export function latest(db: Db, key: string, count: number, own: Own): Promise<Pick<Tally, 'amount' | 'at'>[]> {
  return db
    .selectFrom('tallies')
    .select(['amount', 'at'])
    .where('key', '=', key)
    .where(sql<boolean>`not (task = ${own.task} and position = ${own.position})`)
    .orderBy('at', 'desc')
    .limit(count)
    .execute();
}
