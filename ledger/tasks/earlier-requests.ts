// Format 1 kept a request's roles and flags only in its sealed body, which a migration cannot read.
import { isAlarm } from '../../core/policy/flags.ts';
import type { Request } from '../../core/stored/request.ts';
import { noteRoles } from '../access/task-roles.ts';
import { getMeta, setMeta } from '../administration/meta.ts';
import type { Db } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';

const ROWS_AT_ONCE = 500;

/** Runs once, when the ledger is first unlocked. */
export async function indexEarlierRequests({ codec, log }: Ledger, db: Db): Promise<void> {
  if ((await getMeta(db, 'requests_indexed')) !== undefined) return;
  const gates = db
    .selectFrom('requests')
    .select(['seq', 'id', 'task', 'body'])
    .where('kind', 'in', ['plan', 'confirm']);
  for (let after: number | undefined = 0; after !== undefined;) {
    const from: number = after;
    const rows = await gates.where('seq', '>', from).orderBy('seq').limit(ROWS_AT_ONCE).execute();
    const requests = rows.flatMap(({ id, task, body }) => {
      try {
        return [codec.open(body, id) as Request];
      } catch {
        log.error(
          { task },
          'A request of the task cannot be read, so the roles that it was put to do not see the task.',
        );
        return [];
      }
    });
    for (const request of requests) await noteRoles(db, request);
    const flagged = requests.flatMap(({ id, shown }) => (shown.flags.some(isAlarm) ? [id] : []));
    if (flagged.length > 0) await db.updateTable('requests').set({ flagged: 1 }).where('id', 'in', flagged).execute();
    after = rows.at(-1)?.seq;
  }
  await setMeta(db, 'requests_indexed', 'complete');
}
