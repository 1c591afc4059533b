import type { TaskView } from '../../core/api/views.ts';
import { planOfTask } from '../../core/view/sections/plan.ts';
import { blocks, heading, para, type Line } from './layout.ts';
import { dim } from './paint.ts';
import { blocksOf } from './sections.ts';

/** The plan of a task that is not under review. A review is a request, and holds its plan. */
export function planLines(task: TaskView): Line[] {
  return blocks(
    [heading(task.plan.task_description || 'Plan'), para(dim(`Task ${task.id}, for ${task.user}`))],
    ...blocksOf([{ kind: 'plan', plan: () => planOfTask(task) }]),
  );
}
