// Everything that follows from a task's state and the time alone, such as an expiry, a rollback or the task's end.
import { selects } from '../policy/match.ts';
import { RESTORE_BREAKER } from '../policy/restore.ts';
import type { Breaker } from '../policy/schema.ts';
import { failUnmade } from './approval/gate.ts';
import { openRequest, withdrawRequest } from './approval/requests.ts';
import { obstacleTo } from './content/references.ts';
import { end, refuseRequest, setBack, stopStep } from './ending/end.ts';
import { mayBeUndone, queueRollback, reopen } from './ending/undo.ts';
import { conclude, lose, reopenDisputed } from './execution/outcome.ts';
import {
  currentSteps,
  deadlineOf,
  focusOf,
  isAccepted,
  isBetweenUnknownTries,
  RECORDING_MS,
  settlesBy,
  stepAt,
} from './focus.ts';
import { isOpen, isSetback, phaseOf } from './moves.ts';
import { everyStep, pagesOf, placeOf } from './pages.ts';
import { isHeld, moveOnDoubt, nextInDoubt } from './restore/doubt.ts';
import type { Revision } from './revision.ts';
import { moveSet, tidyItems } from './sets/advance.ts';
import { expand } from './sets/expand.ts';
import { allCalls, hasCall, hasTagged } from './standing.ts';
import type { Ending, Step, Task } from './types.ts';
import { moveLocks } from './waits/locks.ts';
import { moveWait } from './waits/steps.ts';

const LONGEST_UNASKED_MS = 2 * 60_000;

export function advance(revision: Revision): void {
  // One move can make the next possible: a step fails, the task begins to end, its undos are queued. No move leads back
  // to an earlier state without a command, so the loop ends.
  let before;
  do {
    before = revision.task;
    moveOnce(revision);
  } while (revision.task !== before);
  // Time spent halted is added to `lateMs`, so that the calls which pile up behind a breaker do not trip it again.
  const haltedBy = breakerOver(revision);
  const { haltedBy: was, lateMs = 0, changedAt = revision.now } = revision.task;
  if (haltedBy !== was) revision.set({ haltedBy, ...(was !== null && { lateMs: lateMs + revision.now - changedAt }) });
}

/** Makes the most urgent move, if there is one. Calls whose outcome is not known come before all else. */
function moveOnce(revision: Revision): void {
  tidyItems(revision);
  const { now, task } = revision;
  const { request } = task;
  const busy = allCalls(task, 'busy');
  for (const step of busy) {
    const attempt = step.attempts.at(-1);
    if (attempt && now >= deadlineOf(step) + RECORDING_MS) lose(revision, step, attempt);
  }
  if (busy.length > 0) return;

  const unsure = allCalls(task, 'unsure');
  // Only one step of the plan is unknown at a time, so a dispute waits while another is. The exception is a dispute about
  // an unknown call itself: a person's answer would cover the disputed attempt too, so they must be told of it first.
  const disputed =
    unsure.length > 0 ? unsure.find((step) => step.disputed === phaseOf(step)) : allCalls(task, 'disputed')[0];
  if (disputed) {
    withdrawRequest(revision);
    // What follows from the dispute would otherwise go ahead of a call that may have been made and waits for its next try.
    // That can be the undo of the disputed call itself.
    const overtaken = everyStep(task).find((step) => step.disputed !== phaseOf(step) && isBetweenUnknownTries(step));
    if (overtaken) return conclude(revision, overtaken, false);
    if (task.stage === 'ended') reopen(revision);
    revision.set({ undoUntil: null });
    // A follow-up that ended as completed may turn out not to have been made. It goes back to running, so that its
    // failure is put to a person and does not just change the report.
    if (task.follows && task.ending?.reason === 'completed' && task.cancel === null)
      revision.set({ stage: 'running', ending: null });
    return reopenDisputed(revision, disputed);
  }
  if (unsure[0]) {
    const isTime = !request && unsure.every((step) => needsPerson(step, now));
    return isTime ? openRequest(revision, 'unknown_outcome', [stepAt(task, placeOf(unsure[0]))]) : undefined;
  }
  if (moveOnDoubt(revision)) return;

  if (request) return now >= (request.expiresAt ?? Infinity) ? refuseRequest(revision, 'expired') : undefined;
  // While a restore holds all calls, a step in doubt is not unknown yet. No failure may have it skipped meanwhile.
  if (moveLocks(revision) || nextInDoubt(task) || moveSet(revision)) return;
  if (task.stage === 'review') return openRequest(revision, 'plan', currentSteps(task));
  if (task.stage === 'scheduled' && now >= (task.startAt ?? 0)) return revision.set({ stage: 'running' });
  if (task.stage === 'running') return runOn(revision);
  if (task.stage === 'ending' && task.ending) return windUp(revision, task.ending);
}

/**
 * Whether to ask a person about an unknown outcome: once the provider and the worker can say no more, or at once if it
 * would take minutes to be sure of that. The provider is then still asked meanwhile.
 */
function needsPerson(step: Step, now: number): boolean {
  if (step.settleAt === null) return true;
  // An overdue call may have finished since the last poll, so there is one more first.
  if (isAccepted(step)) return step.settleAt > (step.attempts.at(-1)?.endedAt ?? 0);
  return step.settleAt > now && settlesBy(step) - now > LONGEST_UNASKED_MS;
}

/** Deals with a step that has failed, ends a plan that has no step left, and skips a step that is not to run. */
function runOn(revision: Revision): void {
  const { task } = revision;
  const setback = currentSteps(task).find(isSetback);
  if (setback && task.onFailure === 'ask') return openRequest(revision, 'failure', [setback]);
  if (setback) {
    const reason = setback.state === 'denied' ? 'denied' : 'failed';
    return setBack(revision, { reason, step: setback.index, rollback: task.onFailure === 'rollback' });
  }
  const step = task.steps.find(isOpen);
  if (!step) return end(revision, { reason: 'completed', rollback: false });
  const obstacle = obstacleTo(task, step);
  if (obstacle?.state === 'failed') failUnmade(revision, step, obstacle.message);
  else if (obstacle) stopStep(revision, step, 'skipped', obstacle.message);
  else if (step.wait) moveWait(revision, step);
  else if (step.set && !pagesOf(task, step)) expand(revision, step, step.set);
}

/** Queues the rollback, if there is to be one, and ends the task once no undo is left to make or to ask about. */
function windUp(revision: Revision, ending: Ending): void {
  const { steps, undoUntil } = revision.task;
  // The other items of a set are undone first, so that all its failures are asked about together.
  const stuck = steps.find(
    (step) => hasCall(revision.task, step, 'stuck') && !hasTagged(revision.task, step, 'undoing'),
  );
  if (stuck) return openRequest(revision, 'undo_failed', [stuck]);
  if (ending.rollback) queueRollback(revision);
  if (focusOf(revision.task)) return;
  revision.set({
    stage: 'ended',
    ending: truthOf(ending, revision.task),
    endedAt: revision.now,
    undoUntil: undoUntil ?? revision.now + revision.prefetched.policy.undo_period,
  });
  revision.emit('task_ended', { action: revision.task.ending?.reason ?? ending.reason });
}

/**
 * The reason for the end, corrected by what became of the steps. A task whose cancel came during its last call has
 * completed all the same. One that had completed has failed, if a late result showed that a step did not happen.
 */
function truthOf(ending: Ending, task: Task): Ending {
  if (task.authoring?.isOwed) return ending;
  const steps = currentSteps(task);
  const setback = steps.find(isSetback);
  if (ending.reason === 'completed') return setback ? { ...ending, reason: 'failed', step: setback.index } : ending;
  const stoppedNothing =
    !ending.rollback && !setback && steps.every((step) => step.state !== 'cancelled' && !mayBeUndone(task, step));
  return ending.reason === 'cancelled' && stoppedNothing ? { ...ending, reason: 'completed' } : ending;
}

/** The tripped breaker that holds the task's next call. Undos go on past every breaker but the one for a restore. */
function breakerOver(revision: Revision): string | null {
  const { task, prefetched, events } = revision;
  if (isHeld(revision) && !task.request && (task.stage === 'running' || task.stage === 'ending'))
    return RESTORE_BREAKER.id;
  const tripped = [...prefetched.tripped, ...events.flatMap(({ breaker }) => breaker ?? [])];
  const step = tripped.length > 0 && task.stage === 'running' && !task.request ? focusOf(task) : undefined;
  if (!step || !isOpen(step) || step.wait) return null;
  const holds = (breaker: Breaker): boolean =>
    (step.set?.steps ?? [step]).some(({ traits }) => selects(breaker, traits));
  return prefetched.policy.breakers.find((each) => tripped.includes(each.id) && holds(each))?.id ?? null;
}
