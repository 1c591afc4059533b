// The outbox. A notice is stored with what it tells of, a row for each channel, and the row goes once it is sent.
import { randomUUID } from 'node:crypto';
import { sql } from 'kysely';
import { newlyAsked, noticesOf, requestTopic, wants, type Scheduled } from '../../core/notice/compose.ts';
import { URGENCY } from '../../core/notice/urgency.ts';
import type { Composed } from '../../core/stored/notice.ts';
import type { TaskEvent } from '../../core/task/commands.ts';
import type { Task } from '../../core/task/types.ts';
import type { Db } from '../drivers/database.ts';
import { prepared } from '../drivers/queries.ts';
import type { Ledger } from '../ledger.ts';
import type { Tables } from '../tables.ts';

/** How long a notice is tried for, unless it is a lasting one. */
const PATIENCE_MS = 24 * 3_600_000;
const NEVER = Number.MAX_SAFE_INTEGER;
/** How long a lasting notice is kept for a channel that has left the config, in case that was a mistake. */
const UNSERVED_MS = 7 * 24 * 3_600_000;
/** A notice whose worker was not heard from is taken again after this. Far longer than a try may last. */
export const LEASE_MS = 2 * 60_000;
const FIRST_BACK_OFF_MS = 1000;
const LONGEST_BACK_OFF_MS = 15 * 60_000;

/** A notice that one worker holds. */
export type Taken = Pick<Tables['notices'], 'id' | 'channel' | 'tries' | 'body'>;

interface Wanted {
  channel: string;
  now: number;
}

const dueIn = (db: Db, { channel, now }: Wanted) =>
  db
    .selectFrom('notices')
    .select(['id', 'channel', 'tries', 'body', 'urgency'])
    .where('channel', '=', channel)
    .where('due_at', '<=', now)
    .where('give_up_at', '>', now);

// With a bare `urgency`, a planner may walk the index on it, through the channel's whole backlog, to save a sort.
const selectPressing = prepared((db, wanted: Wanted) =>
  dueIn(db, wanted)
    .where('runs_at', '>', wanted.now)
    .orderBy(sql`urgency + 0`)
    .orderBy('runs_at')
    .limit(1),
);

// Each urgency is looked up by itself. One walk of the index would pass all the more urgent notices that are not due yet,
// such as an escalation for every open request, and would do so for each notice that is sent.
const selectMostUrgent = prepared((db, wanted: Wanted) =>
  [...new Set(Object.values(URGENCY))]
    .map((urgency) => dueIn(db, wanted).where('urgency', '=', sql.lit(urgency)).orderBy('due_at').limit(1))
    .map((first) => db.selectFrom(first.as('oldest')).selectAll())
    .reduce((all, each) => all.unionAll(each))
    .orderBy('urgency')
    .limit(1),
);

export async function storeNotices(
  ledger: Ledger,
  db: Db,
  change: { before: Task; task: Task; events: readonly TaskEvent[]; now: number },
): Promise<void> {
  const { channels, policy, chasing } = ledger.settings;
  if (channels.length === 0) return;
  const was = change.before.request;
  // The stage that has been passed is reminded no more.
  if (was && (was.id !== change.task.request?.id || newlyAsked(change.before, change.task)))
    await dropNotices(db, requestTopic(was.id));
  await queueNotices(ledger, db, noticesOf(change, policy, chasing));
}

export async function queueNotices({ settings, codec }: Ledger, db: Db, scheduled: Scheduled[]): Promise<void> {
  const rows = scheduled.flatMap(({ notice, dueAt: due_at, topic, isLasting }) => {
    const expiresAt = notice.expires_at === null ? Infinity : Date.parse(notice.expires_at);
    const row = {
      topic,
      urgency: URGENCY[notice.kind],
      runs_at: notice.runs_at === null ? null : Date.parse(notice.runs_at),
      first_due_at: due_at,
      due_at,
      give_up_at: isLasting ? NEVER : Math.min(due_at + PATIENCE_MS, expiresAt),
      tries: 0,
    };
    return settings.channels
      .filter((channel) => wants(channel, notice))
      .map(({ name }) => {
        const id = randomUUID();
        return { ...row, id, channel: name, body: codec.seal(notice, id) };
      });
  });
  if (rows.length > 0) await db.insertInto('notices').values(rows).execute();
}

export async function dropNotices(db: Db, topic: string): Promise<void> {
  await db.deleteFrom('notices').where('topic', '=', topic).execute();
}

/**
 * The channel's most urgent notice. A pressing one, which tells of a call that can still be cancelled, comes before all
 * others. `tries` only grows, so of workers that race for a notice, one gets it.
 */
export async function takeNotice(
  { database }: Ledger,
  channel: string,
  which: 'any' | 'pressing' = 'any',
): Promise<Taken | undefined> {
  for (;;) {
    const row = await database.read(async (snapshot) => {
      const wanted = { channel, now: await snapshot.now() };
      const [pressing] = await selectPressing(snapshot.db, wanted);
      return pressing ?? (which === 'any' ? (await selectMostUrgent(snapshot.db, wanted))[0] : undefined);
    });
    if (!row) return undefined;
    if (await putOff(database, row, LEASE_MS, row.tries + 1)) return { ...row, tries: row.tries + 1 };
  }
}

export function openNotice({ codec }: Ledger, { id, body }: Taken): Composed {
  return codec.open(body, id) as Composed;
}

export async function noteSent({ database }: Ledger, { id }: Taken): Promise<void> {
  await database.write(({ db }) => db.deleteFrom('notices').where('id', '=', id).execute());
}

export async function noteUnsent({ database }: Ledger, taken: Taken): Promise<void> {
  await putOff(database, taken, Math.min(FIRST_BACK_OFF_MS * 2 ** (taken.tries - 1), LONGEST_BACK_OFF_MS), taken.tries);
}

function putOff(database: Ledger['database'], was: Taken, ms: number, tries: number): Promise<boolean> {
  return database.write(async (transaction) => {
    const { numUpdatedRows } = await transaction.db
      .updateTable('notices')
      .set({ due_at: (await transaction.now()) + ms, tries })
      .where('id', '=', was.id)
      .where('tries', '=', was.tries)
      .executeTakeFirst();
    return numUpdatedRows > 0;
  });
}

/**
 * Removes the notices whose time has passed, and those of a channel that has left the config. Each try moves `due_at` on,
 * so a channel's notices stay for as long as any worker has that channel, even if this one does not.
 */
export function abandonNotices({ database, settings }: Ledger): Promise<Pick<Taken, 'id' | 'channel' | 'tries'>[]> {
  const served = settings.channels.map(({ name }) => name);
  return database.write(async (transaction) => {
    const now = await transaction.now();
    const remove = transaction.db.deleteFrom('notices').returning(['id', 'channel', 'tries']);
    const untried = remove.where('first_due_at', '<=', now - UNSERVED_MS).where('due_at', '<=', now - UNSERVED_MS);
    return [
      ...(await remove.where('give_up_at', '<=', now).execute()),
      ...(await (served.length > 0 ? untried.where('channel', 'not in', served) : untried).execute()),
    ];
  });
}
