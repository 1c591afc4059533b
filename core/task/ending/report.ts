// The account of an ended task. Every step is in exactly one list, by what became of it.
import type { Report } from '../../api/views.ts';
import { maskText } from '../../mask/mask.ts';
import { listed, sentence } from '../../values/prose.ts';
import { explain } from '../explain.ts';
import type { Ending, Step, Task } from '../types.ts';
import { isUndoable, pinnedSteps } from './undo.ts';

type Fate = 'stands' | 'undone' | 'read' | 'failed' | 'not_run';

function fateOf({ state, traits }: Step): Fate {
  if (state === 'done' || state === 'undo_failed') return traits.effect === 'read' ? 'read' : 'stands';
  return state === 'undone' || state === 'failed' ? state : 'not_run';
}

const MOST_NAMED = 8;

export function reportOf(task: Task, ending: Ending, undoIsOnOffer: boolean): Report {
  const lists: Record<Fate, string[]> = { stands: [], undone: [], read: [], failed: [], not_run: [] };
  for (const step of task.steps) lists[fateOf(step)].push(step.id);
  const { message, instead } = explain(task, ending, lists.stands.length > 0);
  const restedOn = pinnedSteps(task);
  const pinned = task.steps
    .filter((step) => ending.rollback && isUndoable(step) && restedOn.has(step.id))
    .map(({ id }) => id);
  const offered =
    undoIsOnOffer && ending.reason !== 'completed' ? task.steps.filter(isUndoable).map(({ id }) => id) : [];
  const more = [
    ending.unplanned !== undefined && sentence(maskText(ending.unplanned)),
    lists.undone.length > 0 && `Undone: ${listed(lists.undone, MOST_NAMED)}.`,
    pinned.length > 0 && `Left standing, because an irreversible step depends on it: ${listed(pinned, MOST_NAMED)}.`,
  ];
  const advice = [instead, offered.length > 0 && `Undo is on offer for ${listed(offered, MOST_NAMED)}.`];
  return {
    reason: ending.reason,
    message: [message, ...more].filter(Boolean).join(' '),
    instead: advice.filter(Boolean).join(' ') || null,
    ...lists,
  };
}
