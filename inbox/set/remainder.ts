// What is left of a set's confirmation once some items are left out, and whether a new request is exactly that.
import type { RequestView } from '../../core/api/requests.ts';
import type { ItemCall, ItemView } from '../../core/api/sets.ts';
import { formatMoney, formatTotal, totalsOf } from '../../core/values/money.ts';
import { hasNewFlag, isAsShown } from '../../core/view/same-item.ts';

export interface Remainder {
  /** Every item that is not left out, whether or not it can run. */
  items: ItemView[];
  /** Of those that would run. */
  count: number;
  amount: string | null;
  phrase: string | null;
  mustLeaveOut: boolean;
}

const callsAsked = ({ calls }: ItemView): ItemCall[] =>
  calls.filter(({ status }) => status === 'awaiting_confirmation');

export function cannotRun(item: ItemView): boolean {
  return item.status === 'failed' || callsAsked(item).length === 0;
}

export function remainderOf(request: RequestView, all: readonly ItemView[], leftOut: ReadonlySet<number>): Remainder {
  const items = all.filter(({ position }) => !leftOut.has(position));
  const running = items.filter((item) => !cannotRun(item));
  const amounts = totalsOf(running.flatMap(callsAsked).flatMap(({ amount_money: money }) => money ?? []));
  const [only, another] = amounts;
  return {
    items,
    count: running.length,
    amount: formatTotal(amounts),
    phrase: request.phrase === null ? null : only && !another ? formatMoney(only) : String(running.length),
    mustLeaveOut: request.set?.must_leave_out === true && items.length - running.length > request.set.max_failures,
  };
}

/** How the new request differs from what the person was shown, other than by the items left out. */
export function differenceOf(
  shown: RequestView,
  rest: Remainder,
  next: RequestView,
  items: readonly ItemView[],
): string | undefined {
  if (next.kind !== 'confirm' || !next.set || next.set.step !== shown.set?.step) return 'This is another question.';
  if (items.length !== rest.items.length) return 'It has other items than you were shown.';
  const changed = items.find((item, i) => {
    const before = rest.items[i];
    return !before || !isAsShown(before, item);
  });
  if (changed) return `The item ${changed.key} is no longer as you were shown it.`;
  if (next.set.count !== rest.count || next.set.amount !== rest.amount) return 'Its total is not what you were shown.';
  if (hasNewFlag(shown, next)) return 'It has a new flag.';
  if (next.tier > shown.tier) return 'Its tier has risen.';
  if (next.set.later.some((step) => !shown.set?.later.includes(step))) return 'It covers fewer steps.';
  if (next.cancel_window !== shown.cancel_window) return 'The time to cancel it has changed.';
  if (next.set.expected_end !== null && shown.set.expected_end === null) return 'A limit now paces it.';
  if (!next.actions.includes('approve')) return 'Too many of its items cannot run.';
  return undefined;
}
