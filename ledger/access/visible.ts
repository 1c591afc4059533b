// Narrows a list to the tasks that one caller may see.
import { sql, type Expression, type SqlBool } from 'kysely';
import type { Db } from '../drivers/database.ts';

/** Someone who does not see every task. */
export interface Viewer {
  id: string;
  /** All under which a request could have been put to them. */
  roles: readonly string[];
}

export interface Visible {
  /** Undefined for whoever sees everything. */
  viewer: Viewer | undefined;
}

interface Query<Row> {
  where(condition: Expression<SqlBool>): Query<Row>;
  execute(): Promise<Row[]>;
}

/**
 * Runs a query that is ordered by `seq` and has a limit, on a table whose column `task` holds a task's id. The tasks
 * that are for the viewer, by them and put to their roles are read apart and merged, because no index serves an `or`.
 */
export async function visibleRows<Row extends { seq: number }>(
  query: Query<Row>,
  viewer: Viewer | undefined,
  { task, order }: { task: string; order: 'asc' | 'desc' },
): Promise<Row[]> {
  if (!viewer) return query.execute();
  const tasks = sql`select task_roles.task from task_roles where role in (${sql.join(viewer.roles)})`;
  const ways = [
    sql<SqlBool>`user_id = ${viewer.id}`,
    sql<SqlBool>`requested_by = ${viewer.id}`,
    ...(viewer.roles.length === 0 ? [] : [sql<SqlBool>`${sql.ref(task)} in (${tasks})`]),
  ];
  const rows = new Map<number, Row>();
  for (const way of ways) for (const row of await query.where(way).execute()) rows.set(row.seq, row);
  return [...rows.values()].toSorted((a, b) => (order === 'asc' ? a.seq - b.seq : b.seq - a.seq));
}

const FEW_TASKS = 1000;

/** `visibleRows` reads every task that was put to the viewer's roles. If those are many, testing each row is quicker. */
export async function isPutFewTasks(db: Db, { roles }: Viewer): Promise<boolean> {
  if (roles.length === 0) return true;
  const tasks = db.selectFrom('task_roles').select('task').where('role', 'in', roles);
  return (
    (await tasks
      .limit(1)
      .offset(FEW_TASKS - 1)
      .executeTakeFirst()) === undefined
  );
}

/** Tests one row, whose column `task` holds a task's id. */
export function isVisibleTo({ id, roles }: Viewer, task: string): Expression<SqlBool> {
  const isOwn = sql<SqlBool>`(user_id = ${id} or requested_by = ${id})`;
  if (roles.length === 0) return isOwn;
  const role = sql`select 1 from task_roles where task_roles.task = ${sql.ref(task)} and role in (${sql.join(roles)}) limit 1`;
  return sql`(${isOwn} or (${role}) is not null)`;
}
