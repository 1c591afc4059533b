// How a task comes to its end: no further step starts, and what is under way is still settled.
import type { Draft } from './draft.ts';
import { triesOf } from './focus.ts';
import { isBusy, isOpen, isUnsure } from './moves.ts';
import { conclude } from './outcome.ts';
import { closeRequest } from './requests.ts';
import type { Ending, Step } from './types.ts';

export function end(draft: Draft, given: Pick<Ending, 'reason' | 'rollback'> & Partial<Ending>): void {
  draft.set({ stage: 'ending', ending: { step: null, by: null, note: null, ...given } });
  const state = given.reason === 'cancelled' || given.reason === 'terminated' ? 'cancelled' : 'skipped';
  for (const step of draft.task.steps.filter(isOpen)) {
    if (step.state === 'cleared' && triesOf(step).length > 0) conclude(draft, step);
    else stopStep(draft, step, state, null);
  }
}

export function stopStep(
  draft: Draft,
  step: Step,
  state: 'cancelled' | 'skipped' | 'rejected' | 'expired',
  message: string | null,
): void {
  const stopped = draft.move(step, state, { message });
  if (state !== 'skipped' || step.state !== 'pending') {
    draft.emit('call_stopped', { step: stopped, result: 'cancelled', action: state });
  }
}

/** A person's no, or nobody's answer, to the open request. The task goes on only past optional steps. */
export function refuseRequest(
  draft: Draft,
  reason: 'rejected' | 'expired',
  { note = null, rollback }: { note?: string | null; rollback?: boolean | undefined } = {},
): void {
  const by = reason === 'rejected' ? draft.actor.id : null;
  const steps = by === null ? closeRequest(draft, 'expired') : closeRequest(draft, 'decided', 'reject');
  const message = by === null ? 'Nobody answered in time.' : `Rejected by ${by}${note ? `: ${note}` : '.'}`;
  for (const step of steps) if (step.state === 'awaiting_confirmation') stopStep(draft, step, reason, message);
  const needed = steps.find(({ optional }) => !optional);
  if (steps.length > 0 && !needed && rollback !== true) return;
  const step = (needed ?? steps[0])?.index ?? null;
  end(draft, { reason, step, by, note, rollback: rollback ?? draft.task.onStop === 'rollback' });
}

export function cancel(draft: Draft, rollback: boolean | undefined): void {
  const { ending, stage, steps, onStop } = draft.task;
  if (stage === 'ended') return;
  if (ending) {
    if (rollback && !ending.rollback && ending.reason !== 'completed') draft.set({ ending: { ...ending, rollback } });
    return;
  }
  const outcome = steps.some(mayHaveEffect) ? 'too_late' : 'cancelled';
  draft.set({ cancel: outcome });
  draft.emit('task_cancelled', { action: outcome });
  stop(draft, 'cancelled', rollback ?? onStop === 'rollback');
}

/** Its workflow was terminated, which asks for nothing more to be done: not even a rollback. */
export function terminate(draft: Draft, at: number): void {
  const { ending, stage, openedAt } = draft.task;
  if (stage === 'ended' || at < openedAt) return;
  draft.set({ openedAt: Math.max(draft.now, at + 1) });
  draft.emit('task_cancelled', { action: 'terminated' });
  if (ending) stopRollback(draft);
  else stop(draft, 'terminated', false);
}

export function stopRollback(draft: Draft): void {
  const { ending, steps } = draft.task;
  if (ending) draft.set({ ending: { ...ending, rollback: false } });
  for (const step of steps.filter(({ state }) => state === 'undo_due')) {
    if (triesOf(step).length > 0) conclude(draft, step, false);
    else draft.move(step, 'done');
  }
}

function stop(draft: Draft, reason: 'cancelled' | 'terminated', rollback: boolean): void {
  if (draft.task.request?.kind !== 'unknown_outcome') closeRequest(draft, 'stale');
  end(draft, { reason, by: reason === 'cancelled' ? draft.actor.id : null, rollback });
}

function mayHaveEffect(step: Step): boolean {
  if (step.traits.effect === 'read') return false;
  const isUnheard = step.state === 'cleared' && triesOf(step).some(({ outcome }) => outcome === 'unknown');
  return isBusy(step) || isUnsure(step) || isUnheard || step.disputed !== null;
}
