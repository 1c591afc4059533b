// The account of an ended task. Every step is in exactly one list, by what became of it.
import { maskText } from '../../mask/mask.ts';
import { listed, sentence } from '../../values/prose.ts';
import { stepAt } from '../focus.ts';
import type { Ending, Step, Task } from '../types.ts';
import { isUndoable, pinnedSteps } from './undo.ts';
import type { Report } from '../../api/views.ts';
import { maskerOf } from '../../view/step.ts';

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

export function explain(
  task: Task,
  { reason, by, note, step: position }: Ending,
  someStands: boolean,
): Pick<Report, 'message' | 'instead'> {
  const step = position === null ? undefined : stepAt(task, position);
  const what = step ? `the step ${step.id}` : 'the plan';
  const hide = step ? maskerOf(step) : maskText;
  const careful = someStands ? ' Leave what stands out of any new plan, or it happens twice.' : '';
  if (reason === 'completed') return { message: 'The task is complete.', instead: null };
  if (reason === 'rejected') {
    const message = `${by} rejected ${what}${note === null ? '.' : `: ${sentence(hide(note))}`}`;
    return {
      message,
      instead: `Do not submit the same again. Ask what is wanted, or propose something else.${careful}`,
    };
  }
  if (reason === 'expired') {
    return {
      message: `Nobody answered in time about ${what}.`,
      instead: `That is not a no. Ask whether it is still wanted.${careful}`,
    };
  }
  if (reason === 'cancelled' || reason === 'terminated') {
    const message =
      reason === 'cancelled' ? (note ?? `${by} cancelled the task.`) : 'Its workflow was terminated in Temporal.';
    return { message, instead: `Go on only if a person asks for it.${careful}` };
  }
  if (task.steps.length === 0) {
    return { message: 'No plan was made, and nothing was done.', instead: 'Mend the cause, or submit a plan.' };
  }
  if (!step) return { message: 'Its plan was not begun.', instead: `Mend the cause, and submit it anew.${careful}` };
  if (step.state !== 'failed' && step.state !== 'denied') {
    const message = `The plan ended when ${what} was judged to have failed, but it had happened.`;
    return { message, instead: 'Do not repeat that call. Submit the remaining steps if they are still wanted.' };
  }
  const message = `The step ${step.id} ${reason === 'denied' ? 'was denied' : 'failed'}: ${sentence(hide(step.message ?? 'no cause was given'))}`;
  return { message, instead: `${hide(step.instead ?? '')}${careful}`.trim() || null };
}
