import type { Ledger } from '../ledger.ts';

/** The ids of the tasks that have not ended and that one of these workflows submitted. With `any`, one of any workflow's. */
export async function liveTasksOf({ database }: Ledger, workflows: readonly string[] | 'any'): Promise<string[]> {
  if (workflows.length === 0) return [];
  const rows = await database.read(({ db }) => {
    const live = db.selectFrom('tasks').select('id').where('parent', 'is not', null).where('ended_at', 'is', null);
    return (workflows === 'any' ? live.limit(1) : live.where('parent', 'in', workflows)).execute();
  });
  return rows.map(({ id }) => id);
}
