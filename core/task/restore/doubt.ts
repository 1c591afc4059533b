// After a restore, the ledger may have forgotten calls that went out. A step is in doubt if its call, or its undo, may
// be one of them. It is never claimed: at its turn it becomes unknown, and `reconcile` or a person says what happened.
import { RESTORE_BREAKER } from '../../policy/restore.ts';
import { withdrawRequest } from '../approval/requests.ts';
import type { DryRun } from '../commands.ts';
import { isUndoable, queueUndo, reopen } from '../ending/undo.ts';
import { currentSteps, focusOf, isInDoubt, stepAt } from '../focus.ts';
import { isOpen, PHASES, type Phase } from '../moves.ts';
import type { Revision } from '../revision.ts';
import type { Attempt, Step, Task } from '../types.ts';

export function isHeld({ prefetched, events }: Revision): boolean {
  const { id } = RESTORE_BREAKER;
  return prefetched.tripped.includes(id) || events.some(({ breaker }) => breaker === id);
}

/** The step in doubt whose turn has come. One that is still pending is left to `prepare`, which fills in its values. */
export function nextInDoubt(task: Task): { step: Step; phase: Phase } | undefined {
  if (!task.doubt) return undefined;
  const focus = focusOf(task);
  if (!task.ending) {
    const isPrepared = focus && isOpen(focus) && focus.state !== 'pending';
    return isPrepared && isInDoubt(task, focus, 'apply') ? { step: focus, phase: 'apply' } : undefined;
  }
  // A step that the task's end has stopped may have run before, in what was lost.
  const reached = task.steps.findLastIndex(({ attempts }) => attempts.length > 0);
  const last = task.steps[reached];
  if (last && mayHaveBeenRetried(task, last)) return { step: last, phase: 'apply' };
  const stopped = currentSteps(task).find((step) => step.index > reached && isInDoubt(task, step, 'apply'));
  if (stopped) return { step: stopped, phase: 'apply' };
  const wasSeen = (step: Step): boolean => task.doubt?.sawUndos === true && isUndoable(step);
  const undone = task.steps.findLast((step) => (step === focus || wasSeen(step)) && isInDoubt(task, step, 'undo'));
  return undone && { step: undone, phase: 'undo' };
}

/** The ledger remembers that the step failed. A person or the worker may have tried it again, in what was lost. */
function mayHaveBeenRetried(task: Task, step: Step): boolean {
  const { doubt, onFailure } = task;
  const last = step.attempts.at(-1);
  if (!doubt?.lostUntil || !last || step.state !== 'failed' || last.claimedAt >= doubt.since) return false;
  return (last.retryable || (onFailure === 'ask' && !step.optional)) && isInDoubt(task, step, 'apply');
}

/** One move of `advance`. False if there is none to make. */
export function moveOnDoubt(revision: Revision): boolean {
  const { task } = revision;
  if (!task.doubt) return false;
  const last = task.steps.findLast(({ attempts }) => attempts.length > 0);
  const wasNotCalled = last?.state === 'failed' && !last.optional && last.attempts.at(-1)?.isPresumed;
  if (wasNotCalled && last.index + 1 < task.doubt.callsBefore) {
    // The plan cannot have got past a step that it needs and that never happened.
    revision.set({ doubt: { ...task.doubt, callsBefore: last.index + 1 } });
    return true;
  }
  const found = nextInDoubt(task);
  if (!found) return false;
  if (task.stage === 'ended') reopen(revision);
  else if (isHeld(revision)) return false;
  else if (found.phase === 'undo' && found.step.state !== 'undo_due') queueUndo(revision, found.step);
  else presume(revision, found.step, found.phase);
  return true;
}

/**
 * True if the step that was about to be prepared is in doubt, and has become unknown instead. A dry run that fails now,
 * or a denial, would say nothing of a call that may have been made already.
 */
export function presumeAtTurn(revision: Revision, found: DryRun | undefined): boolean {
  if (!found || !isInDoubt(revision.task, stepAt(revision.task, found.index), 'apply')) return false;
  const known = found.outcome === 'described' ? { traits: found.traits, call: found.call } : {};
  presume(revision, revision.update(found, known), 'apply');
  return true;
}

/** Gives the step an attempt whose outcome is unknown, under the idempotency key that the lost one would have had. */
function presume(revision: Revision, step: Step, phase: Phase): void {
  const { now } = revision;
  withdrawRequest(revision);
  const message = `The ledger was restored, and ${phase === 'undo' ? 'its undo' : 'the call'} may have been made in the part that was lost.`;
  const attempt: Attempt = {
    phase,
    generation: step.generation[phase],
    // No work is ever handed out under a negative number.
    dispatch: -1 - step.attempts.length,
    claimedAt: now,
    // The lost claim was made before the restore came to light, and its call may be under way still.
    deadline: Math.max(now, (revision.task.doubt?.since ?? 0) + step.traits.timeoutMs),
    endedAt: now,
    charges: phase === 'apply' ? step.verdict.charges : [],
    outcome: 'unknown',
    source: null,
    notApplied: false,
    retryable: false,
    error: message,
    isPresumed: true,
  };
  // A person's retry of a failed step had a key of its own, so the provider cannot be asked about it under this one.
  const canReconcile = phase === 'apply' && step.traits.reconciles && step.call && step.state !== 'failed';
  const unknown = revision.force(step, PHASES[phase].unsure, {
    attempts: [...step.attempts, attempt],
    settleAt: canReconcile ? now : null,
    message,
    instead: 'Do not repeat the call: it may have happened. Wait until its outcome is settled.',
  });
  revision.emit(phase === 'apply' ? 'call_ended' : 'undo_ended', {
    step: unknown,
    result: 'unknown',
    error: 'presumed',
  });
}
