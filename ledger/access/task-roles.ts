// The roles to which each task has had a request put. That is what lets a role that a rule names see a task.
import { asOwner } from '../../core/actor.ts';
import type { Request } from '../../core/stored/request.ts';
import type { Db } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';
import type { Tables } from '../tables.ts';

const selectRoles = prepared((db, { task }: { task: string }) =>
  db.selectFrom('task_roles').select('role').where('task', '=', task),
);
const insertRole = prepared((db, row: Tables['task_roles']) =>
  db
    .insertInto('task_roles')
    .values(row)
    .onConflict((conflict) => conflict.doNothing()),
);

export async function rolesPutTo(db: Db, task: string): Promise<string[]> {
  return (await selectRoles(db, { task })).map(({ role }) => role);
}

export async function noteRoles(db: Db, { shown: { task, approvers } }: Request): Promise<void> {
  const roles = approvers.flatMap(({ role, owners }) => owners?.map(asOwner) ?? role ?? []);
  for (const role of new Set(roles)) await insertRole(db, { task, role });
}
