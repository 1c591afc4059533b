// The top of the page of a task that is long, or is being undone: how far it has come, and what has gone wrong. Until the
// failures, it keeps its height whatever the steps do, so that Stop stays under the pointer.
import type { VNode } from 'preact';
import type { StepView } from '../../core/api/steps.ts';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { count } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { isUndoing, overviewOf } from '../../core/view/overview.ts';
import { describeCounts, describeStatus } from '../../core/view/words.ts';
import { Notice } from '../parts/notice.tsx';
import { Countdown } from '../parts/time.tsx';
import { Bar } from '../set/progress.tsx';
import { Stop } from './stop.tsx';
import type { TaskProps } from './watch.ts';

/** More steps than this are folded away. */
export const FEW_STEPS = 8;
const MOST_FAILURES = 10;

export function hasOverview(task: TaskView): boolean {
  return task.plan.steps.length > FEW_STEPS || (!hasEnded(task) && isUndoing(task));
}

function Failures({ troubled }: { troubled: StepView[] }): VNode | null {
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
  const { shares, words, current, troubled } = overviewOf(task);
  return (
    <section class="card stack overview" aria-label="Progress">
      <div>
        <h2>{words}</h2>
        <Bar counts={shares} />
        {!hasEnded(task) && (
          <>
            <p class="now muted">
              {whereItIs(current)}
              {current?.runs_at && [', runs in ', <Countdown until={current.runs_at} />]}
            </p>
            <p class="now">{visibleLine(current?.summary ?? 'No step is left.')}</p>
          </>
        )}
      </div>
      <Stop {...props} />
      <Failures troubled={troubled} />
    </section>
  );
}
