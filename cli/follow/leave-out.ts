// Leaving items out withdraws a request, and a worker previews the rest again for a new one. These join the two.
import type { Client } from '../../client/client.ts';
import { collect } from '../../core/api/pages.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { ItemView } from '../../core/api/sets.ts';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { count, listed } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { isAsShown } from '../../core/view/same-item.ts';
import { para, type Line } from '../render/layout.ts';
import { bold } from '../render/paint.ts';
import { nextChange } from './changes.ts';

export interface Reviewed {
  request: RequestView;
  items: readonly ItemView[];
}

export const MORE_CHANGED = 'More has changed than the items that were left out';

export async function allItems(client: Client, { id, set }: RequestView, user?: string): Promise<ItemView[]> {
  if (!set) refuse('invalid_decision', 'This request is not about a set, so it has no items.', 'Name no items.');
  return (await collect((paging) => client.requestItems(id, { ...paging, on_behalf_of: user }))).items;
}

export function leftOutLine(keys: readonly string[]): Line {
  return para(`${bold(`Left out ${count(keys.length, 'item')}:`)} ${visibleLine(listed(keys, 10))}`);
}

/** The task once it asks again, or has gone on because nothing of the set is left. As it was, if `signal` aborts. */
export async function reviewedAgain(
  client: Client,
  answer: TaskView,
  { set }: RequestView,
  signal: AbortSignal,
): Promise<TaskView> {
  const isOver = (task: TaskView): boolean => {
    const status = task.plan.steps.find(({ id }) => id === set?.step)?.status ?? 'done';
    const isDue = ['pending', 'awaiting_confirmation', 'applying'].includes(status);
    return task.request !== null || hasEnded(task) || task.status === 'halted' || !isDue;
  };
  return isOver(answer) ? answer : ((await nextChange(client, answer, signal, isOver)) ?? answer);
}

/** Whether `after` asks for the very calls that `before` did, less those of `keys`, and warns of nothing new. */
export function isTheRest(before: Reviewed, keys: readonly string[], after: Reviewed): boolean {
  const { kind, set, tier } = after.request;
  if (kind !== 'confirm' || set?.step !== before.request.set?.step || tier > before.request.tier) return false;
  const gone = new Set(keys);
  const kept = before.items.filter(({ key }) => !gone.has(key));
  const isSame = (was: ItemView, now: ItemView | undefined): boolean => now !== undefined && isAsShown(was, now);
  return kept.length === after.items.length && kept.every((was, i) => isSame(was, after.items[i]));
}
