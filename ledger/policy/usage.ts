// Figures for people: how much of each limit is in use, and how the gates are answered.
import type { LimitFilter } from '../../core/api/inputs.ts';
import type { GateHealth, LimitUse, LimitView } from '../../core/api/policy-views.ts';
import { describeLimit, formatUse, maxOf, moneyIn } from '../../core/policy/limits.ts';
import type { Limit } from '../../core/policy/schema.ts';
import { formatDuration } from '../../core/values/duration.ts';
import { formatMoney } from '../../core/values/money.ts';
import { gateHealthOf } from '../../core/view/gate-health.ts';
import type { Db } from '../drivers/database.ts';
import type { Ledger } from '../ledger.ts';
import { toolsUnder } from './breakers.ts';
import { fullestUnder, useBy, type Use } from './fullest.ts';
import { isSharedUse } from './shared-use.ts';

/** What the caller may see of other people's use. */
interface Sight {
  /** A figure that may include the calls of anyone but this user is left out. */
  onlyOf?: string | undefined;
  listsFullest?: boolean;
}

export function limitViews(
  { database, settings }: Ledger,
  filter: LimitFilter,
  { onlyOf, listsFullest }: Sight = {},
): Promise<LimitView[]> {
  const owners = { ...filter, call: undefined, global: '' };
  return database.read(async (snapshot) => {
    const [{ db }, now] = [snapshot, await snapshot.now()];
    const views: LimitView[] = [];
    for (const limit of settings.policy.limits) {
      const { id, per, window, max_calls = null, max_amount, on_exceed } = limit;
      const [owner, since] = [owners[per], window === undefined ? -1 : now - window];
      // Only the agent itself gets to name an agent in the filter, and all of that use is its own.
      const isHidden =
        onlyOf !== undefined && per !== 'agent' && (await isSharedUse(db, limit, { ...filter, user: onlyOf }));
      const use = owner === undefined || isHidden ? null : await useBy(db, limit, since, owner);
      const used = use && use.spent + use.reserved;
      const tools = toolsUnder(settings, limit);
      views.push({
        id,
        tools,
        per,
        window: window === undefined ? null : formatDuration(window),
        max_calls,
        max_amount: max_amount ? formatMoney(max_amount) : null,
        max_amount_money: max_amount ?? null,
        on_exceed,
        summary: describeLimit(limit),
        owner: owner || null,
        used: used === null ? null : formatUse(limit, used),
        used_money: moneyIn(limit, used),
        share: used === null ? null : shareOf(limit, used),
        use: use && useView(limit, use, null),
        fullest: listsFullest ? await fullestViews(db, limit, since) : null,
      });
    }
    return views;
  });
}

/** A limit of nothing is always full. */
const shareOf = (limit: Limit, amount: number): number => (maxOf(limit) === 0 ? 1 : amount / maxOf(limit));

function useView(limit: Limit, { owner, spent, reserved }: Use, user: string | null): LimitUse {
  return {
    owner: owner || null,
    user,
    spent: formatUse(limit, spent),
    spent_money: moneyIn(limit, spent),
    spent_share: spent && shareOf(limit, spent),
    reserved: formatUse(limit, reserved),
    reserved_money: moneyIn(limit, reserved),
    reserved_share: reserved && shareOf(limit, reserved),
    share: shareOf(limit, spent + reserved),
  };
}

async function fullestViews(db: Db, limit: Limit, since: number): Promise<LimitUse[] | null> {
  const fullest = await fullestUnder(db, limit, since);
  if (!fullest) return null;
  const views: LimitUse[] = [];
  for (const use of fullest) views.push(useView(limit, use, await userBehind(db, limit, use)));
  return views;
}

/** The id of a session or a task may be a random one, which tells a person nothing. */
async function userBehind(db: Db, { per }: Limit, { owner }: Use): Promise<string | null> {
  if (per !== 'session' && per !== 'task') return null;
  const tasks = db.selectFrom('tasks').where(per === 'task' ? 'id' : 'session_id', '=', owner);
  return (await tasks.select('user_id').orderBy('seq').limit(1).executeTakeFirst())?.user_id ?? null;
}

export function gateHealth({ database }: Ledger, windowMs: number): Promise<GateHealth> {
  return database.read(async (snapshot) => {
    const since = (await snapshot.now()) - windowMs;
    return gateHealthOf(await snapshot.db.selectFrom('decisions').selectAll().where('at', '>', since).execute(), since);
  });
}
