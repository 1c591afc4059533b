// Figures for people: how much of each limit is in use, and how the gates are answered.
import type { LimitFilter } from '../../core/api/inputs.ts';
import type { GateHealth, LimitView } from '../../core/api/policy-views.ts';
import { describeLimit, formatUse, limitKey, maxOf, moneyIn } from '../../core/policy/limits.ts';
import { formatDuration } from '../../core/values/duration.ts';
import { formatMoney } from '../../core/values/money.ts';
import { gateHealthOf } from '../../core/view/gate-health.ts';
import type { Ledger } from '../ledger.ts';
import { toolsUnder } from './breakers.ts';
import { isSharedUse } from './shared-use.ts';
import { totalOf } from './tallies.ts';

/** With `onlyOf`, a figure that may include the calls of anyone but that user is left out. */
export function limitViews({ database, settings }: Ledger, filter: LimitFilter, onlyOf?: string): Promise<LimitView[]> {
  const owners = { ...filter, call: undefined, global: '' };
  return database.read(async (snapshot) => {
    const now = await snapshot.now();
    const views: LimitView[] = [];
    for (const limit of settings.policy.limits) {
      const { id, per, window, max_calls = null, max_amount, on_exceed } = limit;
      const owner = owners[per];
      // Only the agent itself gets to name an agent in the filter, and all of that use is its own.
      const isHidden =
        onlyOf !== undefined && per !== 'agent' && (await isSharedUse(snapshot.db, limit, { ...filter, user: onlyOf }));
      const used =
        owner === undefined || isHidden
          ? null
          : await totalOf(snapshot.db, limitKey(limit, owner), window === undefined ? -1 : now - window);
      views.push({
        id,
        tools: toolsUnder(settings, limit),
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
        share: used === null ? null : maxOf(limit) === 0 ? 1 : used / maxOf(limit),
      });
    }
    return views;
  });
}

export function gateHealth({ database }: Ledger, windowMs: number): Promise<GateHealth> {
  return database.read(async (snapshot) => {
    const since = (await snapshot.now()) - windowMs;
    return gateHealthOf(await snapshot.db.selectFrom('decisions').selectAll().where('at', '>', since).execute(), since);
  });
}
