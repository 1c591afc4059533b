import type { Outlook } from '../../core/api/outlook.ts';
import type { StepView } from '../../core/api/steps.ts';
import type { TaskView } from '../../core/api/views.ts';
import type { Hint } from '../render/hint.ts';
import { indent, type Line } from '../render/layout.ts';
import { offerLines } from '../render/offers.ts';
import { advanceOf } from '../render/set.ts';
import { stepLine, windowCommands } from '../render/task.ts';

const isPassing = ({ status, blocked_by }: StepView): boolean =>
  blocked_by !== null || ['pending', 'awaiting_confirmation', 'waiting', 'applying'].includes(status);

/** A smaller set is over too soon for its progress to be worth a line in a log. */
const FEWEST_TO_TELL = 20;

/** How many quarters of a running set have ended. Its end has a line of its own, and so counts as none. */
function quartersOf({ status, counts }: StepView): number {
  if (status !== 'applying' || !counts) return 0;
  const { ended, all } = advanceOf(counts);
  return all < FEWEST_TO_TELL ? 0 : Math.floor((ended / all) * 4) % 4;
}

/**
 * Gives the lines for what has changed since the last version. With `live`, a countdown stands in for `staged`.
 * Otherwise give the `outlook` of a task that is staged, for the commands that act on its window.
 */
export function progress(hint: Hint, live: boolean): (task: TaskView, outlook?: Outlook) => Line[] {
  const shown = new Map<string, StepView['status']>();
  const quarters = new Map<string, number>();
  return (task, outlook) => {
    const { steps } = task.plan;
    const changed = steps.filter(({ id, status }) => shown.get(id) !== status);
    const isFirst = shown.size === 0;
    const forward = changed.flatMap((step): StepView[] => {
      if (step.status !== 'undone' && step.status !== 'undo_failed') return [step];
      // A quick rollback can overtake the news that the step was done.
      const missed = !isFirst && !['done', 'undo_failed', 'unknown'].includes(shown.get(step.id) ?? '');
      return missed ? [{ ...step, status: 'done', message: null }] : [];
    });
    const backward = changed.filter(({ status }) => status === 'undone' || status === 'undo_failed').toReversed();
    for (const step of changed)
      if (!(isPassing(step) && shown.get(step.id) === 'done')) shown.set(step.id, step.status);
    const advanced = live ? [] : steps.filter((step) => quartersOf(step) > (quarters.get(step.id) ?? 0));
    for (const step of advanced) quarters.set(step.id, quartersOf(step));
    const news = [...forward, ...backward]
      .filter((step) => !isPassing(step) && !(live && step.status === 'staged'))
      .flatMap((step) => [
        stepLine(step, steps.length),
        // A batch shares one window.
        ...(outlook && step === steps.findLast(({ status }) => status === 'staged') && step.tier > 2
          ? indent('    ', offerLines(outlook, windowCommands(task, step, hint)))
          : []),
      ]);
    return [...news, ...advanced.map((step) => stepLine(step, steps.length))];
  };
}
