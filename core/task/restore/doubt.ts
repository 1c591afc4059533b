// After a restore, the ledger may have forgotten calls that went out. A step is in doubt if its call, or its undo, may
// be one of them. It is never claimed: at its turn it becomes unknown, and `reconcile` or a person says what happened.
import { RESTORE_BREAKER } from '../../policy/restore.ts';
import { withdrawRequest } from '../approval/requests.ts';
import type { DryRun } from '../commands.ts';
import { queueUndo, reopen } from '../ending/undo.ts';
import { currentSteps, focusOf, isInDoubt, stepAt } from '../focus.ts';
import { isOpen, isSetback, PHASES, type Phase } from '../moves.ts';
import { itemsOf, pagesOf, placeOf } from '../pages.ts';
import type { Revision } from '../revision.ts';
import { callsOf, hasTagged, isLeftOut, nextUndo, revocableIn, tagged, wasCalled } from '../standing.ts';
import type { Attempt, Item, Step, Task } from '../types.ts';

export function isHeld({ prefetched, events }: Revision): boolean {
  const { id } = RESTORE_BREAKER;
  return prefetched.tripped.includes(id) || events.some(({ breaker }) => breaker === id);
}

interface InDoubt {
  steps: Step[];
  phase: Phase;
}

/**
 * The step in doubt whose turn has come or, in a set, one such step for each item. One that is still pending is left
 * to `prepare`, which fills in its values.
 */
export function nextInDoubt(task: Task): InDoubt | undefined {
  if (!task.doubt) return undefined;
  const focus = focusOf(task);
  const among = (phase: Phase, steps: readonly (Step | undefined)[]): InDoubt | undefined => {
    const doubted = steps.filter((step) => step !== undefined).filter((step) => isInDoubt(task, step, phase));
    return doubted.length > 0 ? { steps: doubted, phase } : undefined;
  };
  const undosOf = (step: Step): (Step | undefined)[] =>
    pagesOf(task, step) ? tagged(task, step, 'undoing').map(nextUndo) : callsOf(task, step, 'queued');
  if (!task.ending) {
    if (!focus) return undefined;
    const turns = pagesOf(task, focus) ? tagged(task, focus, 'open').map((item) => item.find(isOpen)) : [focus];
    return (
      among(
        'apply',
        turns.filter((step) => step && isOpen(step) && step.state !== 'pending'),
      ) ?? among('undo', undosOf(focus))
    );
  }
  // A step that the task's end has stopped may have run before, in what was lost.
  const items = currentSteps(task).map((set) =>
    among(
      'apply',
      itemsOf(task, set).map((item) => stoppedIn(task, item)),
    ),
  );
  const planned = task.steps.filter((step) => !pagesOf(task, step) || hasTagged(task, step, 'called'));
  const stopped = items.find(Boolean) ?? among('apply', [firstUnreached(task, planned)]);
  if (stopped) return stopped;
  const { sawUndos, lostUntil } = task.doubt;
  // No mark tells of a failed item's own rollback, which the work that made the set's calls may have made too.
  const ownOf = (step: Step): Step[] =>
    lostUntil && task.onFailure === 'rollback' ? tagged(task, step, 'is_failed').flatMap(revocableIn) : [];
  const seenIn = (step: Step): Step[] => (sawUndos ? callsOf(task, step, 'undoable') : ownOf(step));
  return task.steps.map((step) => among('undo', step === focus ? undosOf(step) : seenIn(step))).findLast(Boolean);
}

/** Of steps that run in order, the one that may have been called next after all that the ledger remembers. */
function firstUnreached(task: Task, steps: readonly Step[]): Step | undefined {
  const last = steps.findLast((step) => wasCalled(step) || pagesOf(task, step));
  if (last && mayHaveBeenRetried(task, last)) return last;
  const isLater = (step: Step): boolean =>
    step.index > (last?.index ?? -1) && placeOf(step) >= (task.authoring?.first ?? 0);
  return steps.find((step) => isLater(step) && isInDoubt(task, step, 'apply'));
}

/** An item cannot have got past a step that it needs and that never happened. */
function stoppedIn(task: Task, item: Item): Step | undefined {
  const wasNotCalled = item.some((step) => isSetback(step) && step.attempts.at(-1)?.isPresumed);
  return isLeftOut(item) || wasNotCalled
    ? undefined
    : firstUnreached(
        task,
        item.filter((step) => wasCalled(step) || step.wasStopped || isSetback(step)),
      );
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
  else {
    for (const step of found.steps) {
      if (found.phase === 'undo' && step.state !== 'undo_due') queueUndo(revision, step);
      else presume(revision, step, found.phase);
    }
  }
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
    wasStopped: false,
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
