// Who has used most of a limit. A limit's tallies are never dropped, so reading them all would get slower for ever.
// Instead those who may have used it are found first, and each one's tallies are then read for the window alone.
import { sql, type RawBuilder } from 'kysely';
import { limitKey } from '../../core/policy/limits.ts';
import type { Limit } from '../../core/policy/schema.ts';
import { RESERVED } from '../../core/task/tallies.ts';
import { END_STATUSES, TASK_STATUSES } from '../../core/values/names.ts';
import type { Db } from '../drivers/database.ts';

const MOST_LISTED = 5;
const NEWEST_TASKS = 1000;

export interface Use {
  owner: string;
  spent: number;
  reserved: number;
}

const LIVE_STATUSES = TASK_STATUSES.filter((status) => !END_STATUSES.some((end) => end === status));

/** A session or a task that filled up long ago stays full, and would hide those that are filling up now. */
const RECENT_TASKS = sql`(
  select id, session_id from (select id, session_id from tasks order by seq desc limit ${sql.lit(NEWEST_TASKS)}) as newest
  union select id, session_id from tasks where status in (${sql.join(LIVE_STATUSES)})
) as recent`;

/** It steps through the index from each user to the next, where `distinct` would read an entry for every task. */
const USERS = sql`
  with recursive users (id) as (
    select min(user_id) from tasks
    union all select (select min(user_id) from tasks where user_id > users.id) from users where id is not null
  ) select id as owner from users`;

/** A claim changes its task, and only a task that has not ended holds a reservation. */
const usersSince = (since: number): RawBuilder<unknown> => sql`
  select user_id as owner from tasks where updated_at > ${since}
  union select user_id from tasks where status in (${sql.join(LIVE_STATUSES)})`;

/** A service can submit for an agent that the config does not list. Only the keys of its tallies name such a one. */
const agentsUnder = (prefix: string): RawBuilder<unknown> => sql`
  select id as owner from agents
  union select substr(key, ${sql.lit(prefix.length + 1)}) from tallies
    where task in (select id from ${RECENT_TASKS}) and substr(key, 1, ${sql.lit(prefix.length)}) = ${prefix}`;

/** The fullest first, or undefined for a limit that does not count for each of several. */
export function fullestUnder(db: Db, limit: Limit, since: number): Promise<Use[]> | undefined {
  const owners = {
    call: undefined,
    global: undefined,
    user: limit.window === undefined ? USERS : usersSince(since),
    agent: agentsUnder(limitKey(limit, '')),
    session: sql`select distinct session_id as owner from ${RECENT_TASKS}`,
    task: sql`select id as owner from ${RECENT_TASKS}`,
  }[limit.per];
  return owners && usesAmong(db, limit, since, owners);
}

export async function useBy(db: Db, limit: Limit, since: number, owner: string): Promise<Use> {
  const [use] = await usesAmong(db, limit, since, sql`select cast(${owner} as text) as owner`);
  return use ?? { owner, spent: 0, reserved: 0 };
}

async function usesAmong(db: Db, limit: Limit, since: number, owners: RawBuilder<unknown>): Promise<Use[]> {
  const totalAfter = (time: number): RawBuilder<unknown> => sql`(
    select sum(amount) from tallies where key = cast(${limitKey(limit, '')} as text) || owner and at > ${time})`;
  const { rows } = await sql<{ owner: string; used: number | string; reserved: number | string | null }>`
    with totals as materialized (select owner, ${totalAfter(since)} as used from (${owners}) as owners)
    select owner, used, ${totalAfter(RESERVED - 1)} as reserved
    from (select owner, used from totals where used > 0 order by used desc, owner limit ${MOST_LISTED}) as fullest
    order by used desc, owner`.execute(db);
  return rows.map(({ owner, used, reserved }) => ({
    owner,
    spent: Number(used) - Number(reserved),
    reserved: Number(reserved),
  }));
}
