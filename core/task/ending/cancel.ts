// Stopping a task from outside.
import { SYSTEM } from '../../actor.ts';
import { refusal, type Refusal } from '../../errors/refusal.ts';
import { mayUndo } from '../approval/authority.ts';
import { closeRequest } from '../approval/requests.ts';
import type { CancelCommand } from '../commands.ts';
import { isInDoubt, rollsBackOnStop, stepNamed, triesOf } from '../focus.ts';
import { isBusy, isUnsure, PHASES } from '../moves.ts';
import { itemAround, itemsOf, pagesOf } from '../pages.ts';
import type { Revision } from '../revision.ts';
import { hasCall, hasTagged } from '../standing.ts';
import type { Ending, Step, Task } from '../types.ts';
import { end, stopRollback } from './end.ts';

export function cancel(revision: Revision, { rollback, step: named }: CancelCommand): Refusal | undefined {
  const { task } = revision;
  if (named !== undefined && !stepNamed(task, named)) {
    return refusal('not_found', `The task has no step ${named}, and was not cancelled.`, 'Name one of its steps.');
  }
  if (task.stage === 'ended') return undefined;
  if (task.ending) cancelEnding(revision, task.ending, rollback);
  else cancelLive(revision, rollback ?? rollsBackOnStop(task), null);
  return undefined;
}

function cancelLive(revision: Revision, rollback: boolean, note: string | null): void {
  const { task } = revision;
  const outcome = task.steps.some((step) => mayHaveEffect(task, step)) ? 'too_late' : 'cancelled';
  revision.set({ cancel: outcome });
  revision.emit('task_cancelled', { action: outcome });
  stop(revision, { reason: 'cancelled', by: revision.actor.id, rollback, note });
}

/** Once a task is ending, its parent has no say in it: an undo that a person asked for goes on. */
export function cancelUnwanted(revision: Revision): void {
  const note = 'The Temporal workflow that submitted it has cancelled it, or has closed.';
  if (!revision.task.ending) cancelLive(revision, rollsBackOnStop(revision.task), note);
}

/** No step is left to stop, but a rollback can be asked for, and undos that a person asked for can be stopped. */
function cancelEnding(revision: Revision, ending: Ending, rollback: boolean | undefined): void {
  const { task, actor } = revision;
  if (rollback && !isUndoing(task)) {
    if (ending.rollback || ending.reason === 'completed') return;
    revision.set({ ending: { ...ending, rollback } });
    return revision.emit('task_cancelled', { action: 'rollback' });
  }
  // A rollback is stopped only in so many words, or the repeat of a cancel would stop the rollback that it began.
  // It need have no undo queued yet: those wait for the call that is under way.
  const isAsked = isUndoing(task)
    ? !rollback && task.steps.some((step) => hasCall(task, step, 'queued'))
    : rollback === false && ending.rollback && ending.by !== null;
  if (!isAsked || actor === SYSTEM || mayUndo(actor, task)) return;
  stopRollback(revision, (step) => followsFailedItem(task, step));
  const outcome = revision.task.steps.some((step) => mayHaveEffect(revision.task, step)) ? 'too_late' : 'cancelled';
  revision.set({ cancel: task.cancel ?? outcome });
  revision.emit('task_cancelled', { action: 'undo' });
}

/** It had ended, and was reopened for an undo. */
export function isUndoing({ stage, undoUntil }: Task): boolean {
  return stage === 'ending' && undoUntil !== null;
}

/** Its undo is owed to the failure of its item, and was nobody's choice. */
export function followsFailedItem(task: Task, step: Step): boolean {
  const hasEnded = itemAround(task, step)?.some(({ endedItem }) => endedItem) ?? false;
  return hasEnded && task.onFailure === 'rollback' && !isUndoing(task);
}

/** Its workflow was terminated, which asks for nothing more to be done: not even a rollback. */
export function terminate(revision: Revision, heard: number): void {
  const { ending, stage, openedIn = 0 } = revision.task;
  if (stage === 'ended' || heard < openedIn) return;
  revision.emit('task_cancelled', { action: 'terminated' });
  if (!ending) stop(revision, { reason: 'terminated', by: null, rollback: false, note: null });
  stopRollback(revision);
  revision.set({ openedIn: revision.task.version });
}

function stop(revision: Revision, ending: Omit<Ending, 'step'>): void {
  if (revision.task.request?.kind !== 'unknown_outcome') closeRequest(revision, 'stale');
  end(revision, ending);
}

/** Whether its call or its undo may have happened, or may yet, although it is not known to be done. */
export function mayHaveEffect(task: Task, step: Step): boolean {
  if (step.traits.effect === 'read') return false;
  if (pagesOf(task, step)) {
    const isPartlyMade = step.state !== 'done' && hasTagged(task, step, 'claimed');
    return isPartlyMade || itemsOf(task, step).some((item) => item.some((each) => mayHaveEffect(task, each)));
  }
  const isUnheard = step.state === 'cleared' && triesOf(step).some(({ outcome }) => outcome === 'unknown');
  // Only the tool's own word rules out a late landing: a frozen worker may still be about to send.
  const isHearsay = step.attempts.some(
    ({ phase, outcome, source }) => outcome === 'failed' && source !== 'tool' && step.state !== PHASES[phase].done,
  );
  const isForgotten = isInDoubt(task, step, 'apply') && !step.attempts.some(({ outcome }) => outcome === 'done');
  const isUnsettled = isBusy(step) || isUnsure(step) || step.disputed !== null;
  return isUnsettled || isUnheard || isForgotten || isHearsay;
}
