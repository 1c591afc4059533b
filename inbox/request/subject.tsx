// What a request is about.
import type { VNode } from 'preact';
import type { RequestItem, RequestView, TaskView } from '../../core/api/views.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { Content } from '../parts/content.tsx';
import { Icon, type IconName } from '../parts/icon.tsx';
import { Notice } from '../parts/notice.tsx';
import { PlanTotals, Timeline } from '../task/timeline.tsx';
import { PlanDifference } from './difference.tsx';

function Stake({
  icon,
  label,
  text,
  isGrave,
}: {
  icon: IconName;
  label: string;
  text: string;
  isGrave?: boolean;
}): VNode {
  return (
    <div class={isGrave ? 'grave' : undefined}>
      <dt>
        <Icon name={icon} />
        {label}
      </dt>
      <dd class="text">{text}</dd>
    </div>
  );
}

function Stakes({ item, amount, wait }: { item: RequestItem; amount?: string | null; wait: string | null }): VNode {
  return (
    <dl class="stakes">
      {amount && <Stake icon="gauge" label="Amount" text={amount} />}
      {item.consequence && <Stake icon="next" label="Consequence" text={item.consequence} />}
      <Stake icon="undo" label="Undo" text={item.undo ?? 'Cannot be undone'} isGrave={item.undo === null} />
      {wait && <Stake icon="clock" label="Window" text={`${wait} to cancel once it is approved`} />}
    </dl>
  );
}

/** Set where `why` is the news itself, and so goes first. */
export function headlineOf({ kind, flags, why }: RequestView): string | undefined {
  if (kind === 'plan' || kind === 'question' || why.length === 0) return undefined;
  if (kind !== 'confirm') return 'What went wrong';
  return flags.some(({ code }) => code === 'changed') ? 'What changed, and why it needs a person' : undefined;
}

export function Subject({ request, task }: { request: RequestView; task: TaskView }): VNode | null {
  const { kind, items, question, summary } = request;
  if (kind === 'question') return question && !summary.includes(question) ? <p class="text">{question}</p> : null;
  if (kind === 'plan') {
    return (
      <>
        {request.difference && <PlanDifference difference={request.difference} />}
        <PlanTotals task={task} />
        <Timeline task={task} isUnderReview />
      </>
    );
  }
  return (
    <>
      {headlineOf(request) && (
        <Notice tone={kind === 'confirm' ? 'warn' : 'bad'} title={headlineOf(request)}>
          {request.why.map((line) => (
            <p class="text">{line}</p>
          ))}
        </Notice>
      )}
      {items.map((item) => {
        // The step moves on after an edit, and then no longer speaks for this request.
        const step = request.status === 'open' ? task.plan.steps.find(({ id }) => id === item.step) : undefined;
        return (
          <section class="stack">
            {items.length > 1 && (
              <h2>
                Step {item.position}: {visibleLine(item.summary)}
              </h2>
            )}
            <Stakes item={item} amount={step?.amount} wait={kind === 'confirm' ? request.cancel_window : null} />
            <Content {...item} />
          </section>
        );
      })}
    </>
  );
}
