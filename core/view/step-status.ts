import type { StepStatus } from '../api/parts.ts';
import type { StepView } from '../api/steps.ts';
import { checkedUntil } from '../task/focus.ts';
import { phaseOf, type State } from '../task/moves.ts';
import type { HasSteps } from '../task/pages.ts';
import { callsOf, hasCall, hasTagged, type Tag } from '../task/standing.ts';
import type { Step } from '../task/types.ts';

const SHOWN_AS: Partial<Record<State, StepStatus>> = {
  cleared: 'pending',
  undo_due: 'done',
  undoing: 'done',
  undo_unknown: 'unknown',
};

export function stepStatus({ state }: { state: string }): StepStatus {
  return SHOWN_AS[state as State] ?? (state as StepStatus);
}

/** A set goes by its items as well as by its own state. */
export function statusInPlan(task: HasSteps, step: Step): StepStatus {
  const has = (tag: Tag): boolean => hasTagged(task, step, tag);
  if (!step.set) return step.state === 'cleared' && checkedUntil(step) ? 'waiting' : stepStatus(step);
  if (has('unsure')) return 'unknown';
  if (has('stuck')) return 'undo_failed';
  if (step.state === 'cleared') return 'applying';
  return step.state === 'done' && has('rolledBack') && !has('undoable') && !has('undoing')
    ? 'undone'
    : stepStatus(step);
}

export function undoingOf(task: HasSteps, step: Step): StepView['undoing'] {
  const isUndo = (call: Step): boolean => phaseOf(call) === 'undo';
  if (callsOf(task, step, 'unsure').some(isUndo)) return 'unknown';
  if (callsOf(task, step, 'busy').some(isUndo)) return 'running';
  return hasCall(task, step, 'queued') ? 'queued' : null;
}
