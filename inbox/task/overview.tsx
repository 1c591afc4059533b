// The top of the page of a task that is long, or is being undone: how far it has come, and what has gone wrong. Until the
// failures, it keeps its height whatever the steps do, so that Stop stays under the pointer.
import type { VNode } from 'preact';
import type { StepView } from '../../core/api/steps.ts';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { count } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { describeCounts, describeStatus } from '../../core/view/words.ts';
import { Notice } from '../parts/notice.tsx';
import { Bar, type Shares } from '../set/progress.tsx';
import { Stop } from './stop.tsx';
import type { TaskProps } from './watch.ts';

/** More steps than this are folded away. */
export const FEW_STEPS = 8;
const MOST_FAILURES = 10;

type Statuses = readonly StepView['status'][];
const FAILED: Statuses = ['failed', 'denied'];
const NOT_RUN: Statuses = ['rejected', 'expired', 'cancelled', 'skipped'];
const TROUBLED: Statuses = [...FAILED, 'unknown', 'undo_failed'];
const OVER: Statuses = [...FAILED, ...NOT_RUN, 'done', 'undone', 'undo_failed'];

const isUndoing = ({ plan }: TaskView): boolean =>
  plan.steps.some(({ undoing, status }) => undoing !== null || status === 'undo_failed');

export function hasOverview(task: TaskView): boolean {
  return task.plan.steps.length > FEW_STEPS || (!hasEnded(task) && isUndoing(task));
}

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

function Failures({ steps }: { steps: StepView[] }): VNode | null {
  const troubled = steps.filter(({ status, counts }) => TROUBLED.includes(status) || counts?.failed);
  if (troubled.length === 0) return null;
  return (
    <Notice tone="bad" title={`${count(troubled.length, 'step')} went wrong`}>
      {troubled.slice(0, MOST_FAILURES).map((step) => (
        <p key={step.id} class="text">
          <strong>
            Step {step.step}: {visibleLine(step.summary)}.
          </strong>{' '}
          {step.counts ? describeCounts(step.counts) : describeStatus(step)}. {step.message}
        </p>
      ))}
      {troubled.length > MOST_FAILURES && <p>And {troubled.length - MOST_FAILURES} more, in the plan below.</p>}
    </Notice>
  );
}

function whereItIs(step: StepView | undefined): string {
  if (!step) return 'It is ending';
  const how = step.counts?.total ? describeCounts(step.counts) : describeStatus(step).toLowerCase();
  return `Now at step ${step.step}${step.status === 'pending' ? '' : `: ${how}`}`;
}

export function Overview(props: TaskProps): VNode {
  const { task } = props;
  const { steps } = task.plan;
  const { shares, words, current } = !hasEnded(task) && isUndoing(task) ? tallyOfUndo(steps) : tallyOfRun(steps);
  return (
    <section class="card stack overview" aria-label="Progress">
      <div>
        <h2>{words}</h2>
        <Bar counts={shares} />
        {!hasEnded(task) && (
          <>
            <p class="now muted">{whereItIs(current)}</p>
            <p class="now">{visibleLine(current?.summary ?? 'No step is left.')}</p>
          </>
        )}
      </div>
      <Stop {...props} />
      <Failures steps={steps} />
    </section>
  );
}
