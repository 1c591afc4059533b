// How a task comes to its end: no further step starts, and what is under way is still settled.
import { planSignature } from '../approval/repeats.ts';
import { closeRequest } from '../approval/requests.ts';
import { conclude } from '../execution/outcome.ts';
import { rollsBackOnStop, triesOf } from '../focus.ts';
import { isOpen } from '../moves.ts';
import type { Draft } from '../revision.ts';
import type { Ending, Step } from '../types.ts';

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

export function stopRollback(draft: Draft): void {
  const { ending, steps } = draft.task;
  if (ending) draft.set({ ending: { ...ending, rollback: false } });
  for (const step of steps.filter(({ state }) => state === 'undo_due')) {
    if (triesOf(step).length > 0) conclude(draft, step, false);
    else draft.emit('undo_stopped', { step: draft.move(step, 'done'), result: 'cancelled' });
  }
}
