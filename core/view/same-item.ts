// Leaving items out of a set opens a new request. The inbox and the terminal approve it only for items that are unchanged.
import type { ItemCall, ItemView } from '../api/sets.ts';

export function hasNewFlag(before: Pick<ItemView, 'flags'>, after: Pick<ItemView, 'flags'>): boolean {
  return after.flags.some(({ code }) => !before.flags.some((flag) => flag.code === code));
}

/** A call's tier goes by the set's total, and so may fall. It then loses the consequence that tier 4 always states. */
export function isAsShown(before: ItemView, after: ItemView): boolean {
  const hasFallen = (at: number): boolean =>
    before.calls[at]?.tier === 4 && after.calls[at]?.tier !== 4 && after.calls[at]?.consequence === null;
  const callOf = (call: ItemCall, at: number): object => ({
    ...call,
    tier: null,
    ...(hasFallen(at) && { consequence: null }),
  });
  const contentOf = ({ key, position, status, message, item, calls }: ItemView): string =>
    JSON.stringify([key, position, status, message, item, calls.map(callOf)]);
  return contentOf(before) === contentOf(after) && !hasNewFlag(before, after);
}
