import type { StepStatus } from '../api/views.ts';
import type { State } from '../task/moves.ts';

const SHOWN_AS: Partial<Record<State, StepStatus>> = {
  cleared: 'pending',
  undo_due: 'done',
  undoing: 'done',
  undo_unknown: 'unknown',
};

export function stepStatus({ state }: { state: string }): StepStatus {
  return SHOWN_AS[state as State] ?? (state as StepStatus);
}
