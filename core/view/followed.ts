// What has become of a closed request's steps, and of its task.
import type { Request } from '../stored/request.ts';
import { maskedSummary } from '../task/content/item.ts';
import { maskerOf } from '../task/content/secrets.ts';
import { isPartial, isUndone, statusOf, stepAt } from '../task/focus.ts';
import { countsOf } from '../task/standing.ts';
import type { Step, Task } from '../task/types.ts';
import { sentence, shortened } from '../values/prose.ts';
import { statusInPlan, undoingOf } from './step-status.ts';
import { describeCounts, describeStatus, describeTask } from './words.ts';

function fateOf(task: Task, step: Step): string {
  const status = statusInPlan(task, step);
  const words = describeStatus({ status, undoing: undoingOf(task, step) }).toLowerCase();
  const hasCause = ['failed', 'denied', 'undo_failed'].includes(status) && !task.erasure;
  const more = step.set ? describeCounts(countsOf(task, step)) : hasCause && maskerOf(step)(step.message);
  return sentence(
    `Step ${step.index + 1} (${shortened(maskedSummary(step), 100)}): ${words}${more ? `. ${shortened(more, 300)}` : ''}`,
  );
}

export function followed(task: Task, { steps, decision }: Request): string[] {
  const words = describeTask({ status: statusOf(task), partial: isPartial(task), all_undone: isUndone(task) });
  // The step went on with other values, so its fate is not that of what this request shows.
  const replaced = decision?.action === 'edit' ? ['Nothing ran as this request shows it. After the edit:'] : [];
  return [...replaced, ...steps.map((index) => fateOf(task, stepAt(task, index))), `The task: ${words.toLowerCase()}.`];
}
