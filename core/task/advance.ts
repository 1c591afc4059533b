// Everything that follows from a task's state and the time alone.
import { selects } from '../policy/match.ts';
import { RESTORE_BREAKER } from '../policy/restore.ts';
import { failUnmade } from './approval/gate.ts';
import { openRequest, withdrawRequest } from './approval/requests.ts';
import { obstacleTo } from './content/references.ts';
import { end, refuseRequest, setBack, stopStep } from './ending/end.ts';
import { queueRollback, reopen } from './ending/undo.ts';
import { lose, reopenDisputed } from './execution/outcome.ts';
import { currentSteps, deadlineOf, focusOf, RECORDING_MS, settlesBy } from './focus.ts';
import { isBusy, isOpen, isUnsure, phaseOf } from './moves.ts';
import { isHeld, moveOnDoubt, nextInDoubt } from './restore/doubt.ts';
import type { Draft } from './revision.ts';
import type { Ending, Step, Task } from './types.ts';

const LONGEST_UNASKED_MS = 2 * 60_000;

export function advance(draft: Draft): void {
  // Each move is final or opens a request, so this ends.
  let before;
  do {
    before = draft.task;
    moveOnce(draft);
  } while (draft.task !== before);
  const haltedBy = breakerOver(draft);
  const { haltedBy: was, lateMs = 0, changedAt = draft.now } = draft.task;
  if (haltedBy !== was) draft.set({ haltedBy, ...(was !== null && { lateMs: lateMs + draft.now - changedAt }) });
}

function moveOnce(draft: Draft): void {
  const { now, task } = draft;
  const { steps, request } = task;
  const busy = steps.find(isBusy);
  const attempt = busy?.attempts.at(-1);
  if (busy && attempt) return now >= deadlineOf(busy) + RECORDING_MS ? lose(draft, busy, attempt) : undefined;

  const unsure = steps.find(isUnsure);
  // A step's own dispute goes first, or an answer about its present call would settle the disputed one too.
  const disputed = steps.find((step) => (unsure ? step === unsure && step.disputed === phaseOf(step) : step.disputed));
  if (disputed) {
    withdrawRequest(draft);
    if (task.stage === 'ended') reopen(draft);
    draft.set({ undoUntil: null });
    // A follow-up that was taken for made may not have been. It runs on, so that its failure is put to a person.
    if (task.follows && task.ending?.reason === 'completed' && task.cancel === null)
      draft.set({ stage: 'running', ending: null });
    return reopenDisputed(draft, disputed);
  }
  if (unsure) return !request && needsPerson(unsure, now) ? openRequest(draft, 'unknown_outcome', [unsure]) : undefined;
  if (moveOnDoubt(draft)) return;

  if (request) return now >= (request.expiresAt ?? Infinity) ? refuseRequest(draft, 'expired') : undefined;
  if (task.stage === 'review') return openRequest(draft, 'plan', currentSteps(task));
  if (task.stage === 'scheduled' && now >= (task.startAt ?? 0)) return draft.set({ stage: 'running' });
  if (task.stage === 'running') return runOn(draft);
  if (task.stage === 'ending' && task.ending) return windUp(draft, task.ending);
}

/** Once only a person can say. They are also asked beside the provider, if it could take long to be sure. */
function needsPerson(step: Step, now: number): boolean {
  if (step.settleAt === null) return true;
  return step.settleAt > now && settlesBy(step) - now > LONGEST_UNASKED_MS;
}

function isSetback({ state, optional }: Step): boolean {
  return !optional && (state === 'failed' || state === 'denied');
}

function runOn(draft: Draft): void {
  const { task } = draft;
  const setback = currentSteps(task).find(isSetback);
  if (setback && task.onFailure === 'ask') return openRequest(draft, 'failure', [setback]);
  if (setback) {
    const reason = setback.state === 'denied' ? 'denied' : 'failed';
    return setBack(draft, { reason, step: setback.index, rollback: task.onFailure === 'rollback' });
  }
  const step = task.steps.find(isOpen);
  if (!step) return end(draft, { reason: 'completed', rollback: false });
  const obstacle = obstacleTo(task, step);
  if (obstacle?.state === 'failed') failUnmade(draft, step, obstacle.message);
  else if (obstacle) stopStep(draft, step, 'skipped', obstacle.message);
}

function windUp(draft: Draft, ending: Ending): void {
  const { steps, undoUntil } = draft.task;
  if (nextInDoubt(draft.task)) return;
  const stuck = steps.find(({ state, kept }) => state === 'undo_failed' && !kept);
  if (stuck) return openRequest(draft, 'undo_failed', [stuck]);
  if (ending.rollback) queueRollback(draft);
  if (focusOf(draft.task)) return;
  draft.set({
    stage: 'ended',
    ending: truthOf(ending, draft.task),
    endedAt: draft.now,
    undoUntil: undoUntil ?? draft.now + draft.situation.policy.undo_period,
  });
  draft.emit('task_ended', { action: draft.task.ending?.reason ?? ending.reason });
}

/** A cancel that came too late for the last step stopped nothing, and a late result can undo a success. */
function truthOf(ending: Ending, task: Task): Ending {
  if (task.authoring?.isOwed) return ending;
  const steps = currentSteps(task);
  const setback = steps.find(isSetback);
  if (ending.reason === 'completed') return setback ? { ...ending, reason: 'failed', step: setback.index } : ending;
  const stoppedNothing = !ending.rollback && !setback && steps.every(({ state }) => state !== 'cancelled');
  return ending.reason === 'cancelled' && stoppedNothing ? { ...ending, reason: 'completed' } : ending;
}

/** An undo is held back only after a restore. */
function breakerOver(draft: Draft): string | null {
  const { task, situation, events } = draft;
  if (isHeld(draft) && !task.request && (task.stage === 'running' || task.stage === 'ending'))
    return RESTORE_BREAKER.id;
  const tripped = [...situation.tripped, ...events.flatMap(({ breaker }) => breaker ?? [])];
  const step = tripped.length > 0 && task.stage === 'running' && !task.request ? focusOf(task) : undefined;
  if (!step || !isOpen(step)) return null;
  return situation.policy.breakers.find((each) => tripped.includes(each.id) && selects(each, step.traits))?.id ?? null;
}
