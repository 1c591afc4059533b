// The ledger's present state, in figures. Each comes from an index, and costs no more as ended tasks pile up.
import { sql } from 'kysely';
import { taskStatusSchema } from '../../core/api/views.ts';
import { END_STATUSES } from '../../core/values/names.ts';
import type { Ledger } from '../ledger.ts';
import { readBreakers } from '../policy/breakers.ts';
import { historyPeriod, tasksInHistory } from '../tasks/erase.ts';

export const LIVE_STATUSES: readonly string[] = taskStatusSchema.exclude(END_STATUSES).options;

export interface Gauges {
  tasks: { status: string; count: number }[];
  requests: { kind: string; count: number; oldestMs: number }[];
  notices: { channel: string; count: number }[];
  /** How long each channel's oldest unsent notice has been due. */
  backlogs: { channel: string; oldestMs: number }[];
  tripped: readonly string[];
  /** The longest that any task has gone without the progress that was due. */
  sweepLagMs: number;
  erasureLagMs: number;
}

const count = sql<number>`count(*)`.as('count');

export function readGauges(ledger: Ledger): Promise<Gauges> {
  const { database, settings } = ledger;
  return database.read(async (snapshot) => {
    const { db } = snapshot;
    const now = await snapshot.now();
    const tasks = db.selectFrom('tasks').select(['status', count]).where('status', 'in', LIVE_STATUSES);
    const requests = db
      .selectFrom('requests')
      .select(['kind', count, sql<number>`min(created_at)`.as('oldest')])
      .where('status', '=', 'open')
      .where((eb) => eb.or([eb('expires_at', 'is', null), eb('expires_at', '>', now)]));
    const notices = db.selectFrom('notices').select(['channel', count]).where('tries', '>', 0);
    const backlogs = db
      .selectFrom('notices')
      .select(['channel', sql<number>`min(first_due_at)`.as('oldest')])
      .where('first_due_at', '<=', now)
      .where('give_up_at', '>', now)
      .groupBy('channel');
    const lagOf = async (column: 'due_at' | 'erase_at'): Promise<number> => {
      // A task that is made due at once has the time 0, and has waited at most since it last changed.
      const since = sql<number>`case when ${sql.ref(column)} = 0 then updated_at else ${sql.ref(column)} end`;
      const query = db.selectFrom('tasks').select(since.as('since')).where(column, '<', now);
      return Math.max(0, now - ((await query.orderBy(column).limit(1).executeTakeFirst())?.since ?? now));
    };
    const stuck = await db
      .selectFrom('tasks')
      .select(sql<number | null>`min(progress_by)`.as('since'))
      .where('status', 'in', LIVE_STATUSES)
      .executeTakeFirst();
    const endedAt = (await tasksInHistory(db).limit(1).executeTakeFirst())?.ended_at ?? now;
    const historyLagMs = now - endedAt - (await historyPeriod(ledger, db));
    return {
      tasks: await tasks.groupBy('status').execute(),
      requests: (await requests.groupBy('kind').execute()).map((row) => ({ ...row, oldestMs: now - row.oldest })),
      notices: await notices.groupBy('channel').execute(),
      backlogs: (await backlogs.execute()).map(({ channel, oldest }) => ({ channel, oldestMs: now - oldest })),
      tripped: (await readBreakers(db, settings.policy.breakers)).tripped,
      sweepLagMs: Math.max(await lagOf('due_at'), now - (stuck?.since ?? now)),
      erasureLagMs: Math.max(await lagOf('erase_at'), historyLagMs),
    };
  });
}
