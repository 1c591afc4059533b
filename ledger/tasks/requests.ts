import type { Insertable } from 'kysely';
import { isAlarm } from '../../core/policy/flags.ts';
import type { Request } from '../../core/stored/request.ts';
import type { TaskEvent } from '../../core/task/commands.ts';
import type { Task } from '../../core/task/types.ts';
import { noteRoles } from '../access/task-roles.ts';
import type { Sealed } from '../crypto/codec.ts';
import type { Db } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';
import { largesOf, openRow, sealRow, type Large } from '../large/rows.ts';
import type { Ledger } from '../ledger.ts';
import { storeDecisions } from '../policy/decisions.ts';
import type { Tables } from '../tables.ts';

const selectRequest = prepared((db, { id }: { id: string }) =>
  db.selectFrom('requests').select(['id', 'task', 'body']).where('id', '=', id),
);
const insertRequest = prepared((db, row: Insertable<Tables['requests']>) => db.insertInto('requests').values(row));
const updateRequest = prepared((db, { id, ...row }: Pick<Tables['requests'], 'id' | 'status' | 'body'>) =>
  db.updateTable('requests').set(row).where('id', '=', id),
);

export function requestIn(ledger: Ledger, { id, task, body }: { id: string; task: string; body: Sealed }): Request {
  return openRow(ledger, { task, place: id }, body) as Request;
}

export function sealRequest(ledger: Ledger, db: Db, request: Request, known: readonly Large[]): Promise<Sealed> {
  return sealRow(ledger, db, { kind: 'request', task: request.shown.task, place: request.id }, request, known);
}

export async function storeRequests(
  ledger: Ledger,
  db: Db,
  { before, task, events, now }: { before: Task; task: Task; events: readonly TaskEvent[]; now: number },
): Promise<void> {
  const changes = events.filter(({ name }) => name !== 'command_refused');
  const latest = new Map(changes.flatMap(({ request }) => (request ? [[request.id, request]] : [])));
  for (const request of latest.values()) {
    const { id, kind, status, createdAt: created_at, expiresAt: expires_at } = request;
    const body = await sealRequest(ledger, db, request, [before, task].flatMap(largesOf));
    const owned = { task: task.id, user_id: task.user, session_id: task.session, requested_by: task.requestedBy };
    if (changes.some((event) => event.name === 'request_opened' && event.request?.id === id)) {
      const flagged = Number(request.shown.flags.some(isAlarm));
      await insertRequest(db, { id, ...owned, kind, status, flagged, created_at, expires_at, body });
      await noteRoles(db, request);
    } else await updateRequest(db, { id, status, body });
  }
  await storeDecisions(db, before, changes, now);
}

export async function loadRequest(ledger: Ledger, db: Db, id: string): Promise<Request | undefined> {
  if (!/^\w{1,64}$/.test(id)) return undefined;
  const [row] = await selectRequest(db, { id });
  return row && requestIn(ledger, row);
}
