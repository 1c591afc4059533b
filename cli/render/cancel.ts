import type { CancelResult, TaskView } from '../../core/api/views.ts';
import type { Hint } from './hint.ts';
import { para, prose, type Line } from './layout.ts';
import { bold, yellow } from './paint.ts';

/** Only the server knows what a cancel stopped, so nothing is added to its words. */
export function cancelledLine({ outcome, message }: CancelResult): Line {
  return para((outcome === 'cancelled' ? bold : yellow)(prose(message)));
}

/** The command that cancels a task. It names the staged step, or the first of a batch, so that the answer is about that. */
export function cancelHint({ id, plan }: TaskView, hint: Hint): string {
  const staged = plan.steps.find(({ status }) => status === 'staged');
  return hint('cancel', id, staged ? ['--step', staged.id] : []);
}
