import { sql, type SelectQueryBuilder } from 'kysely';
import type { Actor } from '../../core/actor.ts';
import type { RequestFilter } from '../../core/api/inputs.ts';
import type { CountedPage } from '../../core/api/summaries.ts';
import type { Request } from '../../core/stored/request.ts';
import { visibleRows, type Viewer, type Visible } from '../access/visible.ts';
import { fillPage, PAGE_BYTES, pageOf, positionOf, type Paging } from '../drivers/page.ts';
import type { Ledger } from '../ledger.ts';
import type { Tables } from '../tables.ts';
import { decidableAmong, MOST_EXAMINED } from './decidable.ts';
import { requestIn } from './requests.ts';
import { unlessDamaged } from './store.ts';

interface Filter
  extends Pick<RequestFilter, 'task' | 'user' | 'session' | 'status' | 'kind' | 'flagged'>, Paging, Visible {
  /** Narrows the list to the open requests that this actor can decide now. */
  decider?: Actor | undefined;
}

export async function listRequests<Item>(
  ledger: Ledger,
  filter: Filter,
  show: (request: Request, now: number) => Item | Promise<Item>,
): Promise<CountedPage<Item>> {
  const { task, user, session, kind, viewer, decider, limit, cursor } = filter;
  const status = decider ? 'open' : filter.status;
  const flagged = filter.flagged === undefined ? undefined : Number(filter.flagged);
  // Settled requests pile up without end, so only the open ones are counted.
  const isCounted = status === 'open' && cursor === undefined;
  const read = await ledger.database.read(async (snapshot) => {
    const now = await snapshot.now();
    const fitting = snapshot.db
      .selectFrom('requests')
      .where((where) => where.and({ task, user_id: user, session_id: session, kind, flagged }))
      .where((eb) => {
        // One that is overdue has expired, even while no worker is up to record it.
        const open = eb('status', '=', 'open');
        if (status === 'open') return eb.and([open, eb.or([eb('expires_at', 'is', null), eb('expires_at', '>', now)])]);
        return status === 'expired'
          ? eb.or([eb.and({ status }), eb.and([open, eb('expires_at', '<=', now)])])
          : eb.and({ status });
      });
    const wanted = fitting
      .select(['seq', 'id', 'task', sql<number>`octet_length(body)`.as('bytes')])
      .where('seq', '>', positionOf(cursor, 0))
      .orderBy('seq')
      .limit((decider ? MOST_EXAMINED : limit) + 1);
    const visible = await visibleRows(wanted, viewer, { task: 'task', order: 'asc' });
    const examined = decider && pageOf(visible, MOST_EXAMINED);
    const most = isCounted && examined?.next === null ? Infinity : limit + 1;
    const rows = examined ? await decidableAmong(ledger, snapshot.db, examined.items, decider, most) : visible;
    const hasAll = examined ? examined.next === null : rows.length <= limit;
    let total: number | undefined;
    if (isCounted && hasAll) total = rows.length;
    else if (isCounted && !decider) total = await countVisible(fitting, viewer);
    let before = 0;
    const first = rows.slice(0, limit).filter(({ bytes }) => (before += bytes) - bytes < PAGE_BYTES);
    const bodies = snapshot.db
      .selectFrom('requests')
      .select(['id', 'task', 'body'])
      .where(
        'id',
        'in',
        first.map(({ id }) => id),
      )
      .orderBy('seq');
    const loaded = first.length > 0 ? await bodies.execute() : [];
    return { rows, loaded, total, now, unexamined: examined?.next ?? null };
  });
  const { items, next } = await fillPage(read.rows, read.loaded, async (row) => {
    try {
      return await show(requestIn(ledger, row), read.now);
    } catch (error) {
      // Nobody could decide a damaged request, and it must not keep them from the others.
      return unlessDamaged(ledger, row.task, error);
    }
  });
  return { items, next: next ?? read.unexamined, ...(read.total !== undefined && { total: read.total }) };
}

async function countVisible(
  fitting: SelectQueryBuilder<Tables, 'requests', object>,
  viewer: Viewer | undefined,
): Promise<number> {
  if (viewer) return (await visibleRows(fitting.select('seq'), viewer, { task: 'task', order: 'asc' })).length;
  const { total } = await fitting.select(({ fn }) => fn.countAll().as('total')).executeTakeFirstOrThrow();
  return Number(total);
}
