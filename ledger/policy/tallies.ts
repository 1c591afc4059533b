import { sql, type SelectQueryBuilder } from 'kysely';
import { findStep } from '../../core/task/pages.ts';
import { RESERVED, talliesOf, type Tally } from '../../core/task/tallies.ts';
import type { Step, Task } from '../../core/task/types.ts';
import type { Db } from '../drivers/database.ts';
import { inBatches, prepared } from '../drivers/queries.ts';
import type { Ledger } from '../ledger.ts';
import type { Tables } from '../tables.ts';

/** A step that is being judged. */
export interface Own {
  task: string;
  position: number;
}

const NO_STEP: Own = { task: '', position: -1 };

const deleteTallies = prepared((db, { task }: Own, steps: Own[]) =>
  db
    .deleteFrom('tallies')
    .where('task', '=', task)
    .where(
      'position',
      'in',
      steps.map(({ position }) => position),
    ),
);
const insertTallies = prepared((db, _, rows: Tables['tallies'][]) => db.insertInto('tallies').values(rows));
const selectTotal = prepared((db, { key, since, task, position }: Own & { key: string; since: number }) =>
  db
    .selectFrom('tallies')
    .select(sql<number | string | null>`sum(amount)`.as('total'))
    .where('key', '=', key)
    .where('at', '>', since)
    .where(sql<boolean>`not (task = ${task} and position = ${position} and at = ${RESERVED})`),
);
const selectLatest = prepared((db, { key, count, task, position }: Own & { key: string; count: number }) =>
  db
    .selectFrom('tallies')
    .select(['amount', 'at'])
    .where('key', '=', key)
    .where(sql<boolean>`not (task = ${task} and position = ${position})`)
    .orderBy('at', 'desc')
    .limit(count),
);

function areSame(had: readonly Tally[], has: readonly Tally[]): boolean {
  const isKept = ({ key, amount, at }: Tally, index: number): boolean =>
    key === has[index]?.key && amount === has[index].amount && at === has[index].at;
  return had.length === has.length && had.every(isKept);
}

/** For a batch of the steps that have changed since `before`. */
export async function storeTallies(
  ledger: Ledger,
  db: Db,
  before: Task | undefined,
  task: Task,
  steps: readonly Step[],
): Promise<void> {
  const of = (each: Step | undefined): Tally[] =>
    each ? talliesOf(task, each, ledger.settings.policy, ledger.keyed) : [];
  const changed = steps.flatMap((step) => {
    const [had, has] = [of(before && findStep(before, step.index)), of(step)];
    return areSame(had, has) ? [] : [{ own: { task: task.id, position: step.index }, has }];
  });
  if (changed.length > 0) await deleteTallies(db, ...changed.map(({ own }) => own));
  const rows = changed.flatMap(({ own, has }) => has.map((tally) => ({ ...tally, ...own })));
  for (const batch of inBatches(rows)) await insertTallies(db, ...batch);
}

/** What was spent after `since`, and all that is reserved, except by `own`. */
export async function totalOf(db: Db, key: string, since: number, own: Own = NO_STEP): Promise<number> {
  const [row] = await selectTotal(db, { key, since, ...own });
  return Number(row?.total ?? 0);
}

/** Oldest first. */
export function spentSince(db: Db, key: string, since: number): Promise<Pick<Tally, 'amount' | 'at'>[]> {
  const query = db.selectFrom('tallies').select(['amount', 'at']).where('key', '=', key);
  return query.where('at', '>', since).where('at', '<', RESERVED).orderBy('at').execute();
}

/** A breaker's calls that were authorised in a span of time, and claimed after another. */
export function callsIn(
  db: Db,
  key: string,
  from: number,
  to: number,
  claimedAfter: number,
): SelectQueryBuilder<Tables, 'tallies', object> {
  return db
    .selectFrom('tallies')
    .where('key', '=', key)
    .where('at', '>', from)
    .where('at', '<', to)
    .where('amount', '>', claimedAfter);
}

/** Newest first, and none of the step's own. */
export function latest(db: Db, key: string, count: number, own: Own): Promise<Pick<Tally, 'amount' | 'at'>[]> {
  return selectLatest(db, { key, count, ...own });
}
