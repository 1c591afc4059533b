import type { Charge, LimitLeft } from '../stored/verdict.ts';
import { spellDuration } from '../values/duration.ts';
import { formatMoney, type Money } from '../values/money.ts';
import { count } from '../values/prose.ts';
import { absolute, iso } from '../values/time.ts';
import { selects } from './match.ts';
import type { Limit, Policy } from './schema.ts';
import type { ProposedCall, PolicyState } from './types.ts';

/** What a call asks of one limit. */
export interface Demand {
  limit: Limit;
  key: string;
  amount: number;
  max: number;
  /** The call is in a currency that the limit cannot measure. */
  foreign: boolean;
}

interface Measured extends Demand {
  charge: Charge;
  /** Before this call. */
  used: number;
  roomAt: number | null;
  isShared: boolean;
}

export const maxOf = (limit: Limit): number => limit.max_amount?.minor ?? limit.max_calls ?? 0;

/** What a limit counts in, and for whom. */
export const measureOf = (limit: Limit): string => `${limit.max_amount?.currency ?? 'calls'}/${limit.per}`;

export function limitKey(limit: Limit, owner: string): string {
  return `limit/${limit.counter ?? limit.id}/${measureOf(limit)}/${owner}`;
}

export function demandsOf(policy: Policy, call: ProposedCall): Demand[] {
  const { task, session, user, agent } = call;
  const owners = { call: '', global: '', task, session, user, agent: agent?.id };
  const money = call.facts?.amount;
  const limits = policy.limits.filter((limit) => selects(limit, call.tool));
  return limits.flatMap((limit) => {
    const owner = owners[limit.per];
    if (owner === undefined) return [];
    const demand = { limit, key: limitKey(limit, owner), amount: 1, max: maxOf(limit), foreign: false };
    if (!limit.max_amount) return [demand];
    if (!money) return [];
    if (money.currency === limit.max_amount.currency) return [{ ...demand, amount: money.minor }];
    const asStrict = limits.filter(
      ({ per, on_exceed }) => per === limit.per && [limit.on_exceed, 'deny'].includes(on_exceed),
    );
    const hasOwn = asStrict.some(({ max_amount }) => max_amount?.currency === money.currency);
    return hasOwn ? [] : [{ ...demand, amount: 0, foreign: true }];
  });
}

export function measure(demand: Demand, { usage, held }: PolicyState): Measured {
  const { key, amount, max, foreign, limit } = demand;
  const { used = 0, roomAt = null, isShared = false } = (limit.per === 'call' ? undefined : usage.get(key)) ?? {};
  const exceeded = foreign || (reservationFor(demand, held)?.exceeded ?? used + amount > max);
  // No wait makes room for a call that is too much for an empty window.
  const waits = limit.on_exceed === 'wait' && !foreign && amount <= max;
  const pace = waits && { pace: { limit: limit.id, windowMs: limit.window ?? 0, used, roomAt } };
  return { key, amount, max, foreign, limit, used, roomAt, isShared, charge: { key, amount, max, exceeded, ...pace } };
}

export function reservationFor({ key, amount, max, limit }: Demand, held: readonly Charge[]): Charge | undefined {
  if (limit.on_exceed === 'wait') return undefined;
  return held.find((charge) => !charge.pace && charge.key === key && charge.amount === amount && charge.max === max);
}

/** Rounded up, so that there is room at the second that is named. */
const timeOfRoom = (at: number): string => absolute(iso(Math.ceil(at / 1000) * 1000));

export function describeWait({ limit, roomAt: at }: Measured): string {
  const until = at === null ? '' : `, which is expected at ${timeOfRoom(at)}`;
  return `It waits for room in the limit ${limit.id} (${describeLimit(limit)})${until}.`;
}

/** When a windowed limit has room again, given what was spent in the window, oldest first. */
export function roomAt(demand: Demand, used: number, spent: readonly { amount: number; at: number }[]): number | null {
  let over = used + demand.amount - demand.max;
  const last = spent.find(({ amount }) => (over -= amount) <= 0);
  return last && demand.limit.window !== undefined ? last.at + demand.limit.window : null;
}

/** So much of a limit, as an amount. Null if the limit counts calls. */
export function moneyIn({ max_amount: max }: Limit, minor: number | null): Money | null {
  return max && minor !== null ? { minor, currency: max.currency } : null;
}

export function formatUse(limit: Limit, amount: number): string {
  const money = moneyIn(limit, amount);
  return money ? formatMoney(money) : count(amount, 'call');
}

/** Such as `at most 1000.00 USD a day for each user`. Nothing is keyed on these words or compared by them. */
export function describeLimit(limit: Limit): string {
  const { per, window } = limit;
  const whose = per === 'global' ? 'for everyone together' : `for each ${per}`;
  const span = window === undefined || per === 'call' ? '' : ` ${spellDuration(window).replace(/^\d/, 'every $&')}`;
  return `at most ${formatUse(limit, maxOf(limit))}${span} ${whose}`;
}

function roomAfter({ limit, used, amount, max, isShared }: Measured): number | null {
  return limit.per === 'call' || isShared ? null : Math.max(0, max - used - amount);
}

export function leftOf(measured: Measured): LimitLeft {
  const { limit } = measured;
  const room = roomAfter(measured);
  return {
    id: limit.id,
    max_amount_money: limit.max_amount ?? null,
    left_money: moneyIn(limit, room),
    left_calls: limit.max_amount ? null : room,
  };
}

export function describeLeft(measured: Measured): string {
  const { limit } = measured;
  const room = roomAfter(measured);
  return `${limit.id}: ${describeLimit(limit)}${room === null ? '' : `; ${formatUse(limit, room)} left after this`}`;
}

export function describeExcess({ limit, foreign, used, isShared }: Measured): string {
  const named = `the limit ${limit.id} (${describeLimit(limit)})`;
  if (foreign) return `The amount is in a currency that ${named} cannot measure.`;
  return `This call would exceed ${named}${used > 0 && !isShared ? `, with ${formatUse(limit, used)} already used` : ''}.`;
}

export function insteadOfExcess({ limit, foreign, roomAt: at }: Measured): string {
  const room = at === null ? undefined : `There will be room at ${timeOfRoom(at)}.`;
  if (limit.instead !== undefined) return room ? `${limit.instead} ${room}` : limit.instead;
  if (foreign) return 'Ask an operator to add a limit in that currency.';
  if (room) return `${room} Wait until then, or hand the matter to a person.`;
  return 'Waiting will not make room by itself. Hand the matter to a person, or ask an operator to raise the limit.';
}
