// Finds the next rows of a list that pass several filters, in a time that does not grow with the table.
//
// Each filter has an index that gives the `seq` of its rows in order. A round reads a few entries from each. The filter
// whose entries reach furthest is the rarest just there, so only its rows are tested against the others. A database's
// planner cannot make that choice, since it does not know how rare one word is, or where a user's tasks lie.
import { setImmediate } from 'node:timers/promises';
import { sql, type Expression, type SqlBool } from 'kysely';
import type { Period } from '../../core/api/search.ts';
import { isPutFewTasks, isVisibleTo, visibleRows, type Visible } from '../access/visible.ts';
import type { Db } from '../drivers/database.ts';
import { NEWEST, positionOf, type Paging } from '../drivers/page.ts';

/** A row passes if one of these columns has the value. Each has an index, with `seq` after it. */
export interface Filter {
  /** A table that has the list's `seq` beside the column. Default: the list's own. */
  table?: 'task_words' | 'task_tools';
  columns: readonly string[];
  /** With none, every row passes. */
  value: string | number | undefined;
}

export interface Search extends Paging, Visible {
  filters: readonly Filter[];
  period: Period;
  order: 'asc' | 'desc';
}

/** Of each list, the columns that hold a task's id and the time of a row. */
const LISTS = { tasks: { task: 'id', time: 'created_at' }, audit: { task: 'chain', time: 'at' } } as const;
type List = keyof typeof LISTS;
type Condition = Expression<SqlBool>;

const MOST_IN_A_ROUND = 1000;
/** See `edgeOf`. */
const [EDGE_ROWS, EDGE_MS] = [200, 60_000];

/** Gives the `seq` of each row, in order, and of one more than the limit if there is a further page. */
export async function findRows(db: Db, list: List, search: Search): Promise<number[]> {
  const { period, order, viewer, limit, cursor } = search;
  const { task, time } = LISTS[list];
  const filters = search.filters.filter(({ value }) => value !== undefined);
  const way = order === 'asc' ? 1 : -1;
  const span = await spanOf(db, list, search, positionOf(cursor, order === 'asc' ? 0 : NEWEST));
  if (!span) return [];

  const select = (table: string, conditions: readonly Condition[], most: number) => ({
    where: (condition: Condition) => select(table, [...conditions, condition], most),
    execute: async () => {
      const query = sql<{ seq: number }>`select seq from ${sql.table(table)} where ${sql.join(conditions, sql` and `)}
        order by seq ${sql.raw(order)} limit ${most}`;
      return (await query.execute(db)).rows;
    },
  });
  const first = (rows: readonly { seq: number }[], most: number): number[] =>
    [...new Set(rows.map(({ seq }) => seq))].toSorted((a, b) => (a - b) * way).slice(0, most);
  const narrowedTo = viewer && (await isPutFewTasks(db, viewer)) ? viewer : undefined;
  const tests = [
    ...(viewer ? [isVisibleTo(viewer, `${list}.${task}`)] : []),
    ...filters.map((filter) => testOf(list, filter)),
    // The sum keeps the planner from going by the index of times.
    ...(period.from === undefined ? [] : [sql<SqlBool>`${sql.ref(time)} + 0 >= ${period.from}`]),
    ...(period.to === undefined ? [] : [sql<SqlBool>`${sql.ref(time)} + 0 <= ${period.to}`]),
  ];

  const found: number[] = [];
  for (let size = limit + 1; ; size = Math.max(size, Math.min(size * 4, MOST_IN_A_ROUND))) {
    const within = sql<SqlBool>`seq >= ${span.low} and seq <= ${span.high}`;
    const offers: number[][] = [];
    for (const { table = list, columns, value } of filters) {
      const rows = [];
      for (const column of columns)
        rows.push(...(await select(table, [sql`${sql.ref(column)} = ${value}`, within], size).execute()));
      offers.push(first(rows, size));
    }
    if (narrowedTo || filters.length === 0)
      offers.push(first(await visibleRows(select(list, [within], size), narrowedTo, { task, order }), size));
    // A filter that has run out reaches to the end.
    const reach = (offer: readonly number[]): number => (offer.length < size ? NEWEST : (offer.at(-1) ?? 0) * way);
    const [rarest = []] = offers.toSorted((a, b) => reach(b) - reach(a) || a.length - b.length);
    if (rarest.length > 0)
      found.push(...first(await select(list, [sql`seq in (${sql.join(rarest)})`, ...tests], size).execute(), size));
    if (found.length > limit || rarest.length < size) return found.slice(0, limit + 1);
    span[order === 'asc' ? 'low' : 'high'] = (rarest.at(-1) ?? 0) + way;
    // SQLite answers at once, so many rounds would keep heartbeats from being sent.
    await setImmediate();
  }
}

function testOf(list: List, { table, columns, value }: Filter): Condition {
  const has = sql.join(
    columns.map((column) => sql`${sql.ref(column)} = ${value}`),
    sql` or `,
  );
  if (!table) return sql`(${has})`;
  // PostgreSQL would turn an `exists` into a join, and might then read all entries of a common word.
  const entry = sql`select 1 from ${sql.table(table)} as entry where entry.seq = ${sql.ref(`${list}.seq`)} and (${has})`;
  return sql`(${entry}) is not null`;
}

/** The least and the greatest `seq` that the page's rows can have. Undefined if no row is in the period. */
async function spanOf(
  db: Db,
  list: List,
  { period: { from, to }, order }: Search,
  after: number,
): Promise<{ low: number; high: number } | undefined> {
  const low = from === undefined ? 0 : await edgeOf(db, list, from, 'asc');
  const high = to === undefined ? NEWEST : await edgeOf(db, list, to, 'desc');
  if (low === undefined || high === undefined) return undefined;
  return order === 'asc' ? { low: Math.max(low, after + 1), high } : { low, high: Math.min(high, after - 1) };
}

/**
 * The first `seq` of the rows from a time on or, with `desc`, the last of those up to it. Rows are numbered only roughly
 * in the order of their times, as transactions overlap and a clock can be set back. So this looks at the rows nearest
 * to that time, and at a further minute's.
 */
async function edgeOf(db: Db, list: List, at: number, order: 'asc' | 'desc'): Promise<number | undefined> {
  const [table, time] = [sql.table(list), sql.ref(LISTS[list].time)];
  const [onwards, short, extreme, way] = order === 'asc' ? ['>=', '<=', 'min', 1] : ['<=', '>=', 'max', -1];
  const rows = sql`from ${table} where ${time} ${sql.raw(onwards)} ${at}`;
  const nearest = sql<{ time: number }>`select ${time} as time ${rows}
    order by ${time} ${sql.raw(order)} limit 1 offset ${EDGE_ROWS}`;
  const [last] = (await nearest.execute(db)).rows;
  const end = last ? last.time + EDGE_MS * way : NEWEST * way;
  // The sum keeps the planner from walking the table in the order of `seq`.
  const edge = sql<{ seq: number | null }>`select ${sql.raw(extreme)}(seq + 0) as seq ${rows}
    and ${time} ${sql.raw(short)} ${end}`;
  return (await edge.execute(db)).rows[0]?.seq ?? undefined;
}
