// How far a task has come, in a line, for one that has too many steps to take in at a glance.
import type { Counts } from '../api/sets.ts';
import type { StepView } from '../api/steps.ts';
import { hasEnded, type TaskView } from '../api/views.ts';
import { count } from '../values/prose.ts';

type Statuses = readonly StepView['status'][];
const FAILED: Statuses = ['failed', 'denied'];
const NOT_RUN: Statuses = ['rejected', 'expired', 'cancelled', 'skipped'];
const TROUBLED: Statuses = [...FAILED, 'unknown', 'undo_failed'];
const OVER: Statuses = [...FAILED, ...NOT_RUN, 'done', 'undone', 'undo_failed'];

export const isUndoing = ({ plan }: TaskView): boolean =>
  plan.steps.some(({ undoing, status }) => undoing !== null || status === 'undo_failed');

export type Shares = Partial<Counts> & Pick<Counts, 'total'>;

interface Tally {
  shares: Shares;
  words: string;
  current: StepView | undefined;
}

const among = (steps: StepView[], statuses: Statuses): number =>
  steps.filter(({ status }) => statuses.includes(status)).length;
const besides = (counts: Record<string, number>): string =>
  Object.entries(counts)
    .map(([words, amount]) => (amount > 0 ? `, ${amount} ${words}` : ''))
    .join('');

function tallyOfRun(steps: StepView[]): Tally {
  const [done, undone] = [among(steps, ['done', 'undo_failed']), among(steps, ['undone'])];
  const [failed, stopped] = [among(steps, FAILED), among(steps, NOT_RUN)];
  return {
    shares: { total: steps.length, done, undone, failed, stopped },
    words: `${done} of ${count(steps.length, 'step')} done${besides({ failed, undone, 'not run': stopped })}`,
    current: steps.find(({ status }) => !OVER.includes(status)),
  };
}

function tallyOfUndo(steps: StepView[]): Tally {
  const [undone, failed] = [among(steps, ['undone']), among(steps, ['undo_failed'])];
  const waiting = steps.filter(({ undoing, status }) => undoing !== null && status !== 'undo_failed');
  const total = undone + failed + waiting.length;
  return {
    shares: { total, undone, failed },
    words: `${undone} of ${count(total, 'step')} undone${besides({ failed })}`,
    current: steps.findLast(({ status }) => status === 'undo_failed') ?? waiting.at(-1),
  };
}

export function overviewOf(task: TaskView): Tally & { troubled: StepView[] } {
  const { steps } = task.plan;
  return {
    ...(!hasEnded(task) && isUndoing(task) ? tallyOfUndo(steps) : tallyOfRun(steps)),
    troubled: steps.filter(({ status, counts }) => TROUBLED.includes(status) || counts?.failed),
  };
}
