import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { StepView } from '../../core/api/steps.ts';
import { describeComparison } from '../../core/plan/comparison.ts';
import { ASK } from '../../core/tool/ask.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { flagsOf } from '../../core/view/sections/parts.ts';
import { describeExpect, describeStatus, gateOf, KEPT } from '../../core/view/words.ts';
import { TierBadge } from '../parts/badge.tsx';
import { Content, Flags, Unverified } from '../parts/content.tsx';
import { Facts } from '../parts/facts.tsx';
import { GateWords } from '../parts/gate.tsx';
import { Icon, type IconName } from '../parts/icon.tsx';
import type { Tone } from '../parts/notice.tsx';
import { localTime } from '../parts/time.tsx';
import { Value } from '../parts/value.tsx';
import { requestLink, taskLink } from '../route.ts';
import { LiveItems } from '../set/live.tsx';
import { Progress } from '../set/progress.tsx';
import { FEW_STEPS } from './overview.tsx';
import type { TaskProps } from './watch.ts';

type Look = [tone: Tone, icon?: IconName];

const LOOKS: Partial<Record<StepView['status'], Look>> = {
  awaiting_confirmation: ['warn'],
  waiting: ['info', 'clock'],
  staged: ['warn', 'clock'],
  applying: ['info', 'next'],
  done: ['good', 'check'],
  undone: ['info', 'undo'],
  failed: ['bad', 'cross'],
  denied: ['bad', 'cross'],
  unknown: ['bad', 'alert'],
  undo_failed: ['bad', 'alert'],
  rejected: ['plain', 'cross'],
  expired: ['plain', 'cross'],
  cancelled: ['plain', 'cross'],
  skipped: ['plain', 'dash'],
};

function StepDetails({ step }: { step: StepView }): VNode {
  const { when, resolved_parameters: resolved } = step;
  return (
    <div class="stack">
      <Content {...step} parameters={resolved ?? step.parameters} inPlan={resolved === null} />
      <Facts
        facts={[
          ['Consequence', step.consequence],
          ['Undo', step.undo],
          ['Window', step.cancel_window && `${step.cancel_window} to cancel before it runs`],
          ['Known after', step.known_after.join(', ')],
          ['Only if', when && visibleLine(describeComparison(when))],
          ['Fails unless', step.expect && visibleLine(describeExpect(step.expect))],
          ['Kept', step.keep && KEPT],
          ['Needs', step.needs.join(', ')],
          ['Optional', step.optional && 'The plan goes on if this is not done'],
          ['Batch', step.batch.length > 1 && `${step.batch.join(', ')} are confirmed together`],
          ['Why', step.tier >= 3 && step.why],
          ['Rules', step.verdict.rules.join(', ')],
          ['Attempts', step.attempts > 1 && step.attempts],
          ['Follow-up', step.follow_up && <a href={taskLink(step.follow_up)}>Go to its task</a>],
        ]}
      />
      {step.result !== null && !step.set && (
        <figure class="sheet">
          <figcaption>Result</figcaption>
          <div>
            <Value value={step.result} />
          </div>
        </figure>
      )}
      <Unverified reason={step.reason} />
    </div>
  );
}

function lookOf(step: StepView): [words: string, ...Look] {
  const { status, counts, undoing, blocked_by: blocker } = step;
  if (undoing === 'queued' || undoing === 'running') return [describeStatus(step), 'info', 'undo'];
  if (status === 'done' && counts?.failed) return ['Partly done', 'warn', 'alert'];
  return [blocker === null ? describeStatus(step) : `Waits for step ${blocker}`, ...(LOOKS[status] ?? ['plain'])];
}

/** Who let it run. */
function Approval({ step: { approval, edited_by: editors } }: { step: StepView }): VNode | null {
  if (!approval && editors.length === 0) return null;
  return (
    <p class="meta">
      {editors.length > 0 && `Edited by ${editors.join(', ')}. `}
      {approval && (
        <>
          <a href={requestLink(approval.request)}>Approved by {approval.by.join(', ')}</a>, {localTime(approval.at)}
        </>
      )}
    </p>
  );
}

function Step(props: TaskProps & { step: StepView }): VNode {
  const { task, step } = props;
  const [isOpen, setOpen] = useState(false);
  const [words, tone, icon] = lookOf(
    step.status === 'applying' && !step.set && task.status === 'waiting' ? { ...step, status: 'waiting' } : step,
  );
  const isAsk = step.tool === ASK;
  const isAhead = !icon && step.status !== 'awaiting_confirmation';
  return (
    <li>
      <span class={`marker ${tone}`} aria-hidden="true">
        {icon ? <Icon name={icon} /> : step.step}
      </span>
      <div class="step">
        <h3>{visibleLine(step.summary)}</h3>
        <p class="row meta">
          <span>Step {step.step}</span>
          {!isAsk && !step.wait && <TierBadge tier={step.tier} />}
          <strong class={`ink ${tone}`}>{words}</strong>
          {isAhead && !step.wait && (isAsk ? <span>A person answers</span> : <GateWords gate={gateOf(step)} />)}
          {step.amount && <strong>{step.amount}</strong>}
          {step.effect === 'irreversible' && (
            <span class={icon && tone === 'plain' ? undefined : 'ink bad'}>No undo</span>
          )}
          <code>{step.set ? [...new Set(step.set.calls.map(({ tool }) => tool))].join(', ') : step.tool}</code>
        </p>
        <Approval step={step} />
        {step.message && <p class="text">{step.message}</p>}
        {step.set && <Progress {...props} />}
        {flagsOf(step.flags).map((section) => (
          <Flags {...section} />
        ))}
        <LiveItems task={task.id} step={step} />
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>
            Details of <code>{step.id}</code>
          </summary>
          {isOpen && <StepDetails step={step} />}
        </details>
      </div>
    </li>
  );
}

export function Timeline(props: TaskProps): VNode {
  const { status, plan } = props.task;
  const [isOpen, setOpen] = useState(false);
  const list = (): VNode => (
    <ol class="timeline">
      {plan.steps.map((step) => (
        <Step key={step.id} {...props} step={step} />
      ))}
    </ol>
  );
  return (
    <section class="card stack" aria-label="Plan">
      <h2>Plan</h2>
      {plan.steps.length === 0 && (
        <p class="muted">{status === 'planning' ? 'It is being made.' : 'It has no steps.'}</p>
      )}
      {plan.steps.length > FEW_STEPS ? (
        <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
          <summary>All {plan.steps.length} steps</summary>
          {isOpen && list()}
        </details>
      ) : (
        list()
      )}
    </section>
  );
}
