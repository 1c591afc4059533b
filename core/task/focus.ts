// Questions about a task that change nothing.
import type { TaskStatus } from '../api/views.ts';
import { isBusy, isOpen, isUnsure, phaseOf, type Phase } from './moves.ts';
import type { Attempt, Step, Task } from './types.ts';

/** How long past its deadline a worker gets to record a call. */
export const RECORDING_MS = 2000;

export function stepAt(task: Pick<Task, 'steps'>, index: number): Step {
  const step = task.steps[index];
  if (!step) throw new Error(`The task has no step ${index + 1}.`);
  return step;
}

export function stepNamed(task: Task, id: string): Step | undefined {
  return task.steps.find((step) => step.id === id);
}

/** The step that is being worked on. Nothing runs or is undone past a call that is under way or unknown. */
export function focusOf({ steps, stage }: Task): Step | undefined {
  const unsettled = steps.find(isBusy) ?? steps.find(isUnsure);
  if (unsettled) return unsettled;
  if (stage === 'ending') return steps.findLast(({ state }) => state === 'undo_due');
  return stage === 'running' ? steps.find(isOpen) : undefined;
}

/** The attempts that share the step's present idempotency key. */
export function triesOf(step: Step, phase: Phase = phaseOf(step)): Attempt[] {
  return step.attempts.filter((attempt) => attempt.phase === phase && attempt.generation === step.generation[phase]);
}

export function claimedBy(task: Task, dispatch: number): { step: Step; attempt: Attempt } | undefined {
  for (const step of task.steps) {
    const attempt = step.attempts.find((each) => each.dispatch === dispatch);
    if (attempt) return { step, attempt };
  }
  return undefined;
}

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
  return (step.state === 'pending' ? undefined : (step.authorisedAt ?? step.approval?.at)) ?? onTime(task, now);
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

const END_STATUS = {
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
  if (stage === 'scheduled') return 'waiting';
  if (task.haltedBy !== null) return 'halted';
  const step = focusOf(task);
  if (step && phaseOf(step) === 'undo') return 'rolling_back';
  return step?.state === 'staged' ? 'staged' : 'running';
}

/** The steps of the latest plan. */
export function currentSteps({ steps, authoring }: Task): readonly Step[] {
  return steps.slice(authoring?.first ?? 0);
}

/** It belongs to an earlier plan, and came to nothing. */
export function isSuperseded({ authoring }: Task, { index, attempts, result }: Step): boolean {
  const wasDone = result !== undefined || attempts.some(({ outcome }) => outcome !== 'failed');
  return index < (authoring?.first ?? 0) && !wasDone;
}

export function isInDoubt({ doubt }: Task, step: Step, phase: Phase): boolean {
  if (!doubt || step.traits.effect === 'read') return false;
  const isReached = phase === 'apply' ? step.index < doubt.callsBefore : step.index >= doubt.undosFrom;
  const wasAskedAbout = (attempt: Attempt): boolean =>
    attempt.phase === phase && attempt.isPresumed === true && attempt.claimedAt >= doubt.since;
  return isReached && !step.attempts.some(wasAskedAbout);
}
