// How a task comes to its end: no further step starts, and what is under way is still settled.
import { planSignature } from '../approval/repeats.ts';
import { closeRequest } from '../approval/requests.ts';
import { maskedFor } from '../approval/said.ts';
import { conclude } from '../execution/outcome.ts';
import { rollsBackOnStop, triesOf } from '../focus.ts';
import { isOpen } from '../moves.ts';
import { isInItem, pagesOf } from '../pages.ts';
import type { Revision } from '../revision.ts';
import { allCalls, callsOf } from '../standing.ts';
import type { Ending, Step } from '../types.ts';

type Stopped = 'cancelled' | 'skipped' | 'rejected' | 'expired';

export function end(revision: Revision, given: Pick<Ending, 'reason' | 'rollback'> & Partial<Ending>): void {
  revision.set({ stage: 'ending', ending: { step: null, by: null, note: null, ...given } });
  const state = given.reason === 'cancelled' || given.reason === 'terminated' ? 'cancelled' : 'skipped';
  stopCalls(revision, revision.task.steps.filter(isOpen), state, null);
}

/** One that is between two automatic tries falls back on how the last one ended. */
export function stopCalls(revision: Revision, steps: readonly Step[], state: Stopped, message: string | null): void {
  for (const step of steps) {
    if (step.state === 'cleared' && triesOf(step).length > 0 && !step.expect) conclude(revision, step, false);
    else stopStep(revision, step, state, message);
  }
}

/** A rejection, a denial or a failure ends a task, unless its planner may try another way. */
export function setBack(revision: Revision, given: Pick<Ending, 'reason' | 'rollback'> & Partial<Ending>): void {
  const { authoring, stage, steps } = revision.task;
  const cause = { step: null, by: null, note: null, ...given };
  const own = { ending: cause, from: authoring?.first ?? 0, to: steps.length };
  // A new plan that is denied as it is built was never seen, so what it was meant to replace still counts.
  const held = (stage === 'planning' && authoring?.setback) || own;
  if (!authoring || authoring.replansLeft === 0) {
    return end(revision, { ...held.ending, ...(authoring?.first && { unplanned: 'The planner has no tries left.' }) });
  }
  // Approved or not, they never run now, and what they had reserved is free.
  for (const step of steps.filter(isOpen))
    stopStep(revision, step, 'skipped', 'Dropped, so that the rest can be planned again.');
  const setback = { ...held, cause };
  const replansLeft = authoring.replansLeft - 1;
  revision.set({ stage: 'planning', authoring: { ...authoring, isOwed: true, replansLeft, setback } });
  revision.emit('replan_started', { action: cause.reason });
}

export function stopStep(revision: Revision, step: Step, state: Stopped, message: string | null): void {
  if (pagesOf(revision.task, step)) {
    const open = callsOf(revision.task, step, 'open');
    // With its last calls under way there is nothing left to stop, and it ends as they do.
    if (open.length === 0) return;
    const isRefused = (each: Step): boolean => each.state === 'awaiting_confirmation' || state === 'cancelled';
    stopCalls(revision, open.filter(isRefused), state, message);
    stopCalls(
      revision,
      open.filter((each) => !isRefused(each)),
      'skipped',
      message,
    );
  }
  const stopped = revision.move(step, state, { message, ...(isInItem(step) && { wasStopped: true }) });
  if (state !== 'skipped' || step.state !== 'pending') {
    revision.emit('call_stopped', { step: stopped, result: 'cancelled', action: state });
  }
}

/** A person's no, or nobody's answer, to the open request. The task goes on only past optional steps. */
export function refuseRequest(
  revision: Revision,
  reason: 'rejected' | 'expired',
  { note = null, rollback }: { note?: string | null; rollback?: boolean | undefined } = {},
): void {
  const by = reason === 'rejected' ? revision.actor.id : null;
  const said = note === null ? {} : { reason: maskedFor(revision.task, note) };
  const steps = by === null ? closeRequest(revision, 'expired') : closeRequest(revision, 'decided', 'reject', said);
  const message = by === null ? 'Nobody answered in time.' : `Rejected by ${by}${note ? `: ${note}` : '.'}`;
  for (const step of steps) if (step.state === 'awaiting_confirmation') stopStep(revision, step, reason, message);
  const needed = steps.find(({ optional }) => !optional);
  if (steps.length > 0 && !needed && rollback !== true) return;
  const step = (needed ?? steps[0])?.index ?? null;
  const ending = { reason, step, by, note, rollback: rollback ?? rollsBackOnStop(revision.task) };
  const { authoring } = revision.task;
  // A no with no reason gives a planner nothing to go by, and one that asks for rollback wants no other plan.
  if (!authoring || note === null || rollback === true) return end(revision, ending);
  if (step === null)
    revision.set({ authoring: { ...authoring, rejected: [...authoring.rejected, planSignature(revision.task)] } });
  setBack(revision, ending);
}

export function stopRollback(revision: Revision, goesOn: (step: Step) => boolean = () => false): void {
  const { ending } = revision.task;
  if (ending) revision.set({ ending: { ...ending, rollback: false } });
  for (const step of allCalls(revision.task, 'queued').filter((each) => !goesOn(each))) {
    if (triesOf(step).length > 0) conclude(revision, step, false);
    else revision.emit('undo_stopped', { step: revision.move(step, 'done'), result: 'cancelled' });
  }
}
