import { sql, type Insertable } from 'kysely';
import type { RequestFilter } from '../../core/api/inputs.ts';
import type { Page, RequestView } from '../../core/api/views.ts';
import type { Request } from '../../core/stored/request.ts';
import type { TaskEvent } from '../../core/task/commands.ts';
import type { Task } from '../../core/task/types.ts';
import { requestView } from '../../core/view/task.ts';
import { noteRoles } from '../access/task-roles.ts';
import { visibleRows, type Visible } from '../access/visible.ts';
import type { Db } from '../drivers/database.ts';
import { PAGE_BYTES, pageOf, positionOf, type Paging } from '../drivers/page.ts';
import { prepared } from '../drivers/queries.ts';
import type { Ledger } from '../ledger.ts';
import type { Tables } from '../tables.ts';
import { unlessDamaged } from './store.ts';

const selectRequest = prepared((db, { id }: { id: string }) =>
  db.selectFrom('requests').select('body').where('id', '=', id),
);
const insertRequest = prepared((db, row: Insertable<Tables['requests']>) => db.insertInto('requests').values(row));
const updateRequest = prepared((db, { id, ...row }: Pick<Tables['requests'], 'id' | 'status' | 'body'>) =>
  db.updateTable('requests').set(row).where('id', '=', id),
);
const upsertDecision = prepared((db, row: Tables['decisions']) =>
  db
    .insertInto('decisions')
    .values(row)
    .onConflict((conflict) =>
      conflict
        .columns(['request', 'person', 'tool'])
        .doUpdateSet({ approved: row.approved, at: row.at, took_ms: row.took_ms }),
    ),
);

export async function storeRequests(
  { codec }: Ledger,
  db: Db,
  task: Task,
  events: readonly TaskEvent[],
  now: number,
): Promise<void> {
  const changes = events.filter(({ name }) => name !== 'command_refused');
  const latest = new Map(changes.flatMap(({ request }) => (request ? [[request.id, request]] : [])));
  for (const request of latest.values()) {
    const { id, kind, status, createdAt: created_at, expiresAt: expires_at } = request;
    const body = codec.seal(request, id);
    const owned = { task: task.id, user_id: task.user, session_id: task.session, requested_by: task.requestedBy };
    if (changes.some((event) => event.name === 'request_opened' && event.request?.id === id)) {
      await insertRequest(db, { id, ...owned, kind, status, created_at, expires_at, body });
      await noteRoles(db, request);
    } else await updateRequest(db, { id, status, body });
  }
  for (const { request, step, actor, action } of changes) {
    if (request?.kind !== 'confirm' || !step || action === undefined) continue;
    const answer = { approved: Number(action === 'approve'), at: now, took_ms: now - request.createdAt };
    await upsertDecision(db, { request: request.id, person: actor.id, tool: step.tool, ...answer });
  }
}

export async function loadRequest({ codec }: Ledger, db: Db, id: string): Promise<Request | undefined> {
  if (!/^\w{1,64}$/.test(id)) return undefined;
  const [row] = await selectRequest(db, { id });
  return row && (codec.open(row.body, id) as Request);
}

export async function listRequests(
  ledger: Ledger,
  filter: Omit<RequestFilter, keyof Paging> & Paging & Visible,
): Promise<Page<RequestView>> {
  const { task, user, session, status, kind, viewer, limit, cursor } = filter;
  const read = await ledger.database.read(async (snapshot) => {
    const now = await snapshot.now();
    const wanted = snapshot.db
      .selectFrom('requests')
      .select(['seq', 'id', sql<number>`octet_length(body)`.as('bytes')])
      .where((where) => where.and({ task, user_id: user, session_id: session, kind }))
      .where((eb) => {
        // One that is overdue has expired, even while no worker is up to record it.
        const open = eb('status', '=', 'open');
        if (status === 'open') return eb.and([open, eb.or([eb('expires_at', 'is', null), eb('expires_at', '>', now)])]);
        return status === 'expired'
          ? eb.or([eb.and({ status }), eb.and([open, eb('expires_at', '<=', now)])])
          : eb.and({ status });
      })
      .where('seq', '>', positionOf(cursor, 0))
      .orderBy('seq')
      .limit(limit + 1);
    const rows = await visibleRows(wanted, viewer, { task: 'task', order: 'asc' });
    let before = 0;
    const page = pageOf(
      rows,
      rows.slice(0, limit).filter(({ bytes }) => (before += bytes) - bytes < PAGE_BYTES).length,
    );
    const ids = page.items.map(({ id }) => id);
    const bodies = snapshot.db
      .selectFrom('requests')
      .select(['id', 'task', 'body'])
      .where('id', 'in', ids)
      .orderBy('seq');
    return { rows: ids.length > 0 ? await bodies.execute() : [], next: page.next, now };
  });
  const items = read.rows.flatMap(({ id, task: owner, body }) => {
    try {
      return [requestView(ledger.codec.open(body, id) as Request, read.now)];
    } catch (error) {
      // Nobody could decide a damaged request, and it must not keep them from the others.
      unlessDamaged(ledger, owner, error);
      return [];
    }
  });
  return { items, next: read.next };
}
