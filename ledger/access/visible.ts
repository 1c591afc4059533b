// Narrows a list to the tasks that one caller may see.
import { sql, type Expression, type SqlBool } from 'kysely';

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
