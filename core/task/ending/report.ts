// The account of an ended task. Every step is in exactly one list, by what became of it.
import type { ItemStatus } from '../../api/sets.ts';
import type { Report } from '../../api/views.ts';
import { maskText } from '../../mask/mask.ts';
import { formatTotal } from '../../values/money.ts';
import { count, listed, sentence } from '../../values/prose.ts';
import { explain, keptTooLong } from '../explain.ts';
import { currentSteps, isPartial, isUndone } from '../focus.ts';
import { pagesOf } from '../pages.ts';
import { callsOf, cameToNothing, countsOf, hasTagged, keyOf, stands, statusOfItem, tagged } from '../standing.ts';
import type { Ending, Item, Step, Task } from '../types.ts';
import { pinnedSteps, undoableSteps } from './undo.ts';

type Fate = 'stands' | 'undone' | 'read' | 'failed' | 'not_run';

function fateOf(task: Task, step: Step): Fate {
  const { state, traits } = step;
  // A set stands if any of its calls does. Its counts and its items give the rest.
  if (hasTagged(task, step, 'stands')) return 'stands';
  if (hasTagged(task, step, 'takenBack')) return 'undone';
  if (step.set && state === 'done' && traits.effect !== 'read')
    return hasTagged(task, step, 'is_failed') ? 'failed' : 'not_run';
  if (state === 'done' || state === 'undo_failed') return traits.effect === 'read' ? 'read' : 'stands';
  return state === 'undone' || state === 'failed' ? state : 'not_run';
}

const MOST_NAMED = 8;

/** Such as `refunds: 55 of 60 items done. What stands comes to 825.00 USD. Failed: O7, O9. Left out: O1.` */
function accountOf(task: Task, set: Step): string {
  const { total, done, undone, stopped } = countsOf(task, set);
  const named = (label: string, items: readonly Item[]): string[] =>
    items.length > 0 ? [`${label}: ${listed(items.map(keyOf), MOST_NAMED)}.`] : [];
  const flawed = (status: ItemStatus): Item[] =>
    tagged(task, set, 'flawed').filter((item) => statusOfItem(item) === status);
  const others = [undone > 0 && `, ${undone} undone`, stopped > 0 && `, ${stopped} stopped`].filter(Boolean).join('');
  const moved = formatTotal(
    tagged(task, set, 'stands')
      .flat()
      .flatMap((step) => (stands(step) && (step.call?.facts.amount ?? step.reviewed?.amounts)) || []),
  );
  return [
    `${set.id}: ${done} of ${count(total, 'item')} done${others}.`,
    ...(moved ? [`What stands comes to ${moved}.`] : []),
    ...named('Failed', tagged(task, set, 'is_failed')),
    ...named('Done but for an optional step', flawed('done')),
    ...named('Left out', tagged(task, set, 'is_left_out')),
    ...named('Left out after a part had been done, which stands', flawed('left_out')),
  ].join(' ');
}

/** A set with an undo that failed stands for that reason, not because anything rests on it. */
function isKept(task: Task, step: Step): boolean {
  return step.set !== undefined && callsOf(task, step, 'undoable').some(({ state }) => state === 'undo_failed');
}

export function reportOf(task: Task, ending: Ending, undoIsOnOffer: boolean): Report {
  const lists: Record<Fate, string[]> = { stands: [], undone: [], read: [], failed: [], not_run: [] };
  for (const step of task.steps) lists[fateOf(task, step)].push(step.id);
  const { message, instead } = explain(task, ending, lists.stands.length > 0);
  const isSpared = (step: Step): boolean =>
    ending.rollback && [step, ...(step.set?.steps ?? [])].some(({ keep }) => keep);
  const spared = undoableSteps(task)
    .filter(isSpared)
    .map(({ id }) => id);
  const restedOn = pinnedSteps(task);
  const pinned = undoableSteps(task)
    .filter(
      (step) =>
        ending.rollback && (step.set !== undefined || restedOn.has(step.id)) && !isKept(task, step) && !isSpared(step),
    )
    .map(({ id }) => id);
  const offered = undoIsOnOffer && ending.reason !== 'completed' ? undoableSteps(task).map(({ id }) => id) : [];
  const [partial, allUndone] = [isPartial(task), isUndone(task)];
  const flawed = currentSteps(task)
    .filter((step) => cameToNothing(step) && !hasTagged(task, step, 'flawed'))
    .map(({ id }) => id);
  const more = [
    partial && flawed.length > 0 && `Failed or denied: ${listed(flawed, MOST_NAMED)}.`,
    ...task.steps.flatMap((step) => (pagesOf(task, step) ? [accountOf(task, step)] : [])),
    ending.unplanned !== undefined && sentence(maskText(ending.unplanned)),
    task.locks?.undoGaveUp === true && `Its undo was not made, because ${keptTooLong(task.locks)}.`,
    lists.undone.length > 0 && `Undone: ${listed(lists.undone, MOST_NAMED)}.`,
    allUndone && 'Nothing that it did stands.',
    spared.length > 0 && `Kept, as the plan says: ${listed(spared, MOST_NAMED)}.`,
    pinned.length > 0 &&
      `Left standing, because ${spared.length > 0 ? 'a kept or irreversible' : 'an irreversible'} step depends on it: ${listed(pinned, MOST_NAMED)}.`,
  ];
  const advice = [instead, offered.length > 0 && `Undo is on offer for ${listed(offered, MOST_NAMED)}.`];
  const wasUndoneLater = allUndone && ending.reason === 'completed';
  const lead = wasUndoneLater
    ? 'The task ran, and was then undone.'
    : partial
      ? 'The task is complete only in part.'
      : message;
  return {
    reason: ending.reason,
    partial,
    all_undone: allUndone,
    message: [lead, ...more].filter(Boolean).join(' '),
    instead: advice.filter(Boolean).join(' ') || null,
    ...lists,
  };
}
