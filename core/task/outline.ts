// The little that a list shows of a task.
import type { TaskStatus } from '../api/views.ts';
import { mainOf } from '../values/main-step.ts';
import { focusOf, isPartial, isUndone, statusOf } from './focus.ts';
import { isBusy, isOpen, isUnsure } from './moves.ts';
import { countsOf } from './standing.ts';
import type { Outline, Step, Task } from './types.ts';

/** A task without its steps, but for those that a summary names. */
export interface Glance {
  head: Omit<Task, 'steps' | 'items'>;
  status: TaskStatus;
  outline: Outline;
  current: Step | undefined;
  /** Only for a task with no description, which goes by this step. */
  main: Step | undefined;
}

export function outlineOf(task: Task): Outline {
  const counts = { total: task.steps.length, done: 0, failed: 0, undone: 0, not_run: 0 };
  for (const step of task.steps) {
    const { state } = step;
    // A step whose undo is still to come, or has failed, counts as done, since its effect stands.
    if (state === 'done' || state === 'undo_due' || state === 'undoing' || state === 'undo_failed') counts.done += 1;
    else if (state === 'failed' || state === 'undone') counts[state] += 1;
    else if (!isOpen(step) && !isBusy(step) && !isUnsure(step)) counts.not_run += 1;
  }
  // A step that has failed is no longer worked on, but the task is at it while a person is asked what to do.
  const current = task.request?.steps[0] ?? focusOf(task)?.index ?? null;
  const step = task.steps[current ?? -1];
  return {
    counts,
    current,
    ...(task.description === '' && { main: mainOf(task.steps, ({ verdict }) => verdict.tier)?.index }),
    ...(step?.set && { items: countsOf(task, step) }),
    ...(isPartial(task) && { isPartial: true }),
    ...(isUndone(task) && { isUndone: true }),
  };
}

export function glanceAt(task: Task): Glance {
  const outline = outlineOf(task);
  const current = outline.current === null ? undefined : task.steps[outline.current];
  const main = task.description === '' ? task.steps.at(outline.main ?? -1) : undefined;
  return { head: task, status: statusOf(task), outline, current, main };
}
