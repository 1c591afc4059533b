import type { Limit } from '../../core/policy/schema.ts';
import type { Db } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';

const selectOthers = prepared((db, { session, user }: { session: string; user: string }) =>
  db.selectFrom('tasks').select('user_id').where('session_id', '=', session).where('user_id', '!=', user).limit(1),
);

/** Whether the use of a limit may include other users' calls. Anyone who submits can name any session. */
export async function isSharedUse(
  db: Db,
  { per }: Limit,
  { user, session }: { user: string; session?: string | undefined },
): Promise<boolean> {
  if (per === 'session' && session !== undefined) return (await selectOthers(db, { session, user })).length > 0;
  return per === 'global' || per === 'agent';
}
