// How a task comes to its end: no further step starts, and what is under way is still settled.
import type { Draft } from './draft.ts';
import { rollsBackOnStop, triesOf } from './focus.ts';
import { isBusy, isOpen, isUnsure } from './moves.ts';
import { conclude } from './outcome.ts';
import { planSignature } from './repeats.ts';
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

/** A rejection, a denial or a failure ends a task, unless its planner may try another way. */
export function setBack(draft: Draft, given: Pick<Ending, 'reason' | 'rollback'> & Partial<Ending>): void {
  const { authoring, stage, steps } = draft.task;
  const cause = { step: null, by: null, note: null, ...given };
  const own = { ending: cause, from: authoring?.first ?? 0, to: steps.length };
  // A new plan that is denied as it is built was never seen, so what it was meant to replace still counts.
  const held = (stage === 'planning' && authoring?.setback) || own;
  if (!authoring || authoring.replansLeft === 0) {
    return end(draft, { ...held.ending, ...(authoring?.first && { unplanned: 'The planner has no tries left.' }) });
  }
  // Approved or not, they never run now, and what they had reserved is free.
  for (const step of steps.filter(isOpen))
    stopStep(draft, step, 'skipped', 'Dropped, so that the rest can be planned again.');
  const setback = { ...held, cause };
  const replansLeft = authoring.replansLeft - 1;
  draft.set({ stage: 'planning', authoring: { ...authoring, isOwed: true, replansLeft, setback } });
  draft.emit('replan_started', { action: cause.reason });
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
  const ending = { reason, step, by, note, rollback: rollback ?? rollsBackOnStop(draft.task) };
  const { authoring } = draft.task;
  // A no with no reason gives a planner nothing to go by, and one that asks for rollback wants no other plan.
  if (!authoring || note === null || rollback === true) return end(draft, ending);
  if (step === null)
    draft.set({ authoring: { ...authoring, rejected: [...authoring.rejected, planSignature(draft.task)] } });
  setBack(draft, ending);
}

export function cancel(draft: Draft, rollback: boolean | undefined): void {
  const { ending, stage, steps } = draft.task;
  if (stage === 'ended') return;
  if (ending) {
    if (!rollback || ending.rollback || ending.reason === 'completed') return;
    draft.set({ ending: { ...ending, rollback } });
    return draft.emit('task_cancelled', { action: 'rollback' });
  }
  const outcome = steps.some(mayHaveEffect) ? 'too_late' : 'cancelled';
  draft.set({ cancel: outcome });
  draft.emit('task_cancelled', { action: outcome });
  stop(draft, 'cancelled', rollback ?? rollsBackOnStop(draft.task));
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
  // Only the tool's own word rules out a late landing: a frozen worker may still be about to send.
  const isHearsay = step.attempts.some(
    ({ phase, outcome, source }) => phase === 'apply' && outcome === 'failed' && source !== 'tool',
  );
  return isBusy(step) || isUnsure(step) || isUnheard || (isHearsay && step.state !== 'done') || step.disputed !== null;
}
