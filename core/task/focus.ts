// Questions about a task that change nothing.
import type { TaskStatus } from '../api/views.ts';
import { parseDuration } from '../values/duration.ts';
import { isBusy, isOpen, isSetback, isUnsure, phaseOf, type Phase } from './moves.ts';
import { findStep, isInItem, itemAround, pagesOf, placeOf, type HasSteps } from './pages.ts';
import { callsOf, hasCall, hasTagged, stands } from './standing.ts';
import type { Attempt, Step, Task } from './types.ts';

/** How long past its deadline a worker gets to record a call. */
export const RECORDING_MS = 2000;

export function stepAt(task: HasSteps, index: number): Step {
  const step = findStep(task, index);
  if (!step) throw new Error(`The task has no step ${index + 1}.`);
  return step;
}

export function stepNamed(task: Task, id: string): Step | undefined {
  return task.steps.find((step) => step.id === id);
}

/** The step of the plan that is being worked on. Nothing runs or is undone past a call that is under way or unknown. */
export function focusOf(task: Task): Step | undefined {
  const { steps, stage } = task;
  const unsettled =
    steps.find((step) => hasCall(task, step, 'busy')) ?? steps.find((step) => hasCall(task, step, 'unsure'));
  if (unsettled) return unsettled;
  if (stage === 'ending') return steps.findLast((step) => hasCall(task, step, 'queued'));
  return stage === 'running' ? steps.find(isOpen) : undefined;
}

/** The set that is being worked on, once it has its items. */
export function setInFocus(task: Task): Step | undefined {
  const step = task.items && focusOf(task);
  return step && pagesOf(task, step) ? step : undefined;
}

/** Not before this may its call or its undo be claimed. */
export function claimableAt({ runsAt, paced }: Step): number {
  return Math.max(runsAt, paced?.until ?? 0);
}

/** The attempts that share the step's present idempotency key. */
export function triesOf(step: Step, phase: Phase = phaseOf(step)): Attempt[] {
  return step.attempts.filter((attempt) => attempt.phase === phase && attempt.generation === step.generation[phase]);
}

/** It is safe to repeat and is about to be, though an earlier try may have been made. */
export function isBetweenUnknownTries(step: Step): boolean {
  const isReady = step.state === 'cleared' || step.state === 'undo_due';
  return isReady && triesOf(step).some(({ outcome }) => outcome === 'unknown');
}

/** One command can claim several calls of a set, so those are found only with their step's `index`. */
export function claimedBy(task: Task, dispatch: number, index?: number): { step: Step; attempt: Attempt } | undefined {
  const named = index === undefined ? undefined : findStep(task, index);
  for (const step of named ? [named] : task.steps) {
    const attempt = step.attempts.find((each) => each.dispatch === dispatch);
    if (attempt) return { step, attempt };
  }
  return undefined;
}

/** Its call or its undo has been accepted, and has not been seen to end. */
export function isAccepted(step: Step): boolean {
  return (isBusy(step) || isUnsure(step)) && step.attempts.at(-1)?.accepted !== undefined;
}

/** The calls of a step about which the provider is to be asked, now or later. */
export function polledIn(task: Task, step: Step): Step[] {
  return [...callsOf(task, step, 'busy').filter(isAccepted), ...callsOf(task, step, 'unsure')].filter(
    ({ settleAt }) => settleAt !== null,
  );
}

/** For a read that is repeated until it passes: when its last try is made. */
export function checkedUntil(step: Step): number | undefined {
  const [withinMs, [first]] = [parseDuration(step.expect?.within ?? ''), triesOf(step, 'apply')];
  return withinMs === undefined || !first ? undefined : first.claimedAt + withinMs;
}

export const waitsForLocks = ({ locks }: Pick<Task, 'locks'>): boolean => (locks?.waitsUntil ?? null) !== null;

export function deadlineOf({ attempts }: Step): number {
  return attempts.at(-1)?.deadline ?? 0;
}

/** Until then the worker that claimed its last attempt may yet report. 0 if it has. */
export function heardBy(step: Step): number {
  return step.attempts.at(-1)?.source === null ? deadlineOf(step) + RECORDING_MS : 0;
}

/** After this its last attempt can no longer land. */
export function quietAt(step: Step): number {
  return deadlineOf(step) + step.traits.settleMs;
}

/** Until then an unknown outcome may still be settled without a person. */
export function settlesBy(step: Step): number {
  return Math.max(heardBy(step), step.state === 'unknown' && step.traits.reconciles ? quietAt(step) : 0);
}

/** When the task would have got this far if it had never waited for a worker or a breaker. */
export function onTime({ lateMs = 0 }: Task, now: number): number {
  return now - lateMs;
}

/** The time by which a breaker counts the step's call, so that a backlog which built up slowly is no spike. */
export function authorisedAt(task: Task, step: Step, now: number): number {
  // A set's calls were all authorised at once, but go out at the pace of its concurrency and its limits.
  return (
    (step.state === 'pending' || isInItem(step) ? undefined : (step.authorisedAt ?? step.approval?.at)) ??
    onTime(task, now)
  );
}

export function idempotencyKey(task: Task, step: Step, phase: Phase): string {
  return `${task.uuid}:${step.id}:${phase}:${step.generation[phase]}`;
}

export function dependenciesOf({ needs, refers }: Step): string[] {
  return [...new Set([...needs, ...refers])];
}

/** A failure's rollback is only put off while a new plan is sought. */
export function rollsBackOnStop({ onStop, authoring }: Task): boolean {
  return onStop === 'rollback' || authoring?.setback?.ending.rollback === true;
}

/** A late result can reopen an earlier plan's step, which then comes first. */
export function isPlanning(task: Task): boolean {
  return task.stage === 'planning' && !task.request && !focusOf(task);
}

export const END_STATUS = {
  completed: 'completed',
  rejected: 'stopped',
  expired: 'stopped',
  cancelled: 'stopped',
  terminated: 'stopped',
  failed: 'failed',
  denied: 'failed',
} as const;

export function statusOf(task: Task): TaskStatus {
  const { stage, request, ending } = task;
  if (stage === 'ended') return END_STATUS[ending?.reason ?? 'completed'];
  if (isPlanning(task)) return 'planning';
  if (request) return ['plan', 'confirm', 'question'].includes(request.kind) ? 'waiting' : 'needs_attention';
  if (stage === 'scheduled' || waitsForLocks(task)) return 'waiting';
  if (task.haltedBy !== null) return 'halted';
  const step = focusOf(task);
  if (step && (phaseOf(step) === 'undo' || (stage === 'ending' && hasTagged(task, step, 'undoing'))))
    return 'rolling_back';
  if (step && !step.set && (step.state === 'waiting' || isAccepted(step) || (isOpen(step) && checkedUntil(step))))
    return 'waiting';
  return step?.state === 'staged' ? 'staged' : 'running';
}

/** It has completed, though a step or an item failed or was denied. */
export function isPartial(task: Task): boolean {
  if (task.stage !== 'ended' || task.ending?.reason !== 'completed') return false;
  return currentSteps(task).some(
    (step) => step.state === 'failed' || step.state === 'denied' || hasTagged(task, step, 'flawed'),
  );
}

/** It has ended, and every effect that it had has been undone. */
export function isUndone(task: Task): boolean {
  if (task.stage !== 'ended') return false;
  const isTakenBack = (step: Step): boolean => step.state === 'undone' || hasTagged(task, step, 'takenBack');
  const isStanding = (step: Step): boolean => (step.set ? hasTagged(task, step, 'stands') : stands(step));
  return task.steps.some(isTakenBack) && !task.steps.some(isStanding);
}

/** The steps of the latest plan. */
export function currentSteps({ steps, authoring }: Task): readonly Step[] {
  return steps.slice(authoring?.first ?? 0);
}

/** It belongs to an earlier plan, and came to nothing. */
export function isSuperseded(task: Task, step: Step): boolean {
  const { index, attempts, result, state } = step;
  const wasDone = result !== undefined || attempts.some(({ outcome }) => outcome !== 'failed');
  return index < (task.authoring?.first ?? 0) && !wasDone && state !== 'done' && !hasTagged(task, step, 'called');
}

export function isInDoubt(task: Task, step: Step, phase: Phase): boolean {
  const { doubt } = task;
  if (!doubt || step.traits.effect === 'read') return false;
  const mayHaveRun = placeOf(step) < doubt.callsBefore;
  // An item that fails is rolled back by the same work that makes the set's calls.
  const isOwnRollback =
    mayHaveRun && itemAround(task, step)?.some((each) => isSetback(each) || each.endedItem) === true;
  const isReached = phase === 'apply' ? mayHaveRun : placeOf(step) >= doubt.undosFrom || isOwnRollback;
  const wasAskedAbout = (attempt: Attempt): boolean =>
    attempt.phase === phase && attempt.isPresumed === true && attempt.claimedAt >= doubt.since;
  return isReached && !step.attempts.some(wasAskedAbout);
}
