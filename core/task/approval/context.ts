// What a request shows around its calls: amounts, a plan's terms, and whose task it is. Its digest covers none of this.
import { maskText } from '../../mask/mask.ts';
import type { RequestKind, Shown, ShownAttempt, ShownItem, ShownPlan, StepTerms } from '../../stored/request.ts';
import { sameJson, valueAt } from '../../values/json.ts';
import { iso } from '../../values/time.ts';
import { itemOf } from '../content/item.ts';
import { knownAfter } from '../content/references.ts';
import { instructionOf, maskerOf } from '../content/secrets.ts';
import { isSuperseded, stepAt } from '../focus.ts';
import type { Step, Task } from '../types.ts';
import { whyAlone } from './batch.ts';
import { batchesOf, ownTerms, planTerms } from './terms.ts';

/**
 * Adds the context to a request that has none: one that is being opened, or one that an earlier release stored. It is
 * taken from the task as it is now.
 */
export function withContext(task: Task, kind: RequestKind, shown: Shown): Shown {
  if (shown.context) return shown;
  const batches = kind === 'plan' ? batchesOf(task) : undefined;
  const steps = shown.items.map(({ position }) => stepAt(task, position - 1));
  const limits = kind === 'confirm' ? steps.flatMap(({ verdict }) => verdict.limitsLeft ?? []) : [];
  return {
    ...shown,
    items: shown.items.map((item) => completed(task, item, batches)),
    context: {
      agent: task.agent,
      task_description: maskText(task.description),
      instruction: instructionOf(task),
      plan: batches ? shownPlanOf(task, batches) : null,
      attempts: steps.flatMap(attemptsOf),
      // In a batch, what is left after the last step that a limit counts.
      limits_left: [...new Map(limits.map((left) => [left.id, left])).values()],
    },
  };
}

type Batches = ReturnType<typeof batchesOf>;

/** With its amount and, in a review, which is where `batches` are given, its terms. */
function completed(task: Task, item: ShownItem, batches: Batches | undefined): ShownItem {
  const step = stepAt(task, item.position - 1);
  const money = step.call?.facts.amount;
  const terms = batches && termsOf(task, step, batches.get(step.batch) ?? []);
  const edited = editOf(step);
  return { ...item, ...(money && { money }), ...(terms && { terms }), ...(edited && { edited }) };
}

function editOf(step: Step): ShownItem['edited'] {
  const { editedFrom: old, editedBy: by = [], call } = step;
  if (old === null || call === null) return undefined;
  const hidden = maskerOf(step)(old);
  const names = Object.keys({ ...old, ...call.parameters });
  const changed = names.filter(
    (name) => !sameJson(valueAt(old, [name]) ?? null, valueAt(call.parameters, [name]) ?? null),
  );
  return { by, was: changed.map((name) => ({ name, value: valueAt(hidden, [name]) })) };
}

function termsOf(task: Task, step: Step, batch: string[]): StepTerms {
  const own = ownTerms(step);
  return {
    ...own,
    is_resolved: step.call !== null,
    known_after: step.call ? [] : knownAfter(task, step),
    why: [...own.why, ...whyAlone(task, step)],
    batch,
  };
}

function shownPlanOf(task: Task, batches: Batches): ShownPlan {
  const earlier = task.steps.slice(0, task.authoring?.first ?? 0).filter((step) => !isSuperseded(task, step));
  return {
    ...planTerms(task),
    start_at: task.startAt === null ? null : iso(task.startAt),
    earlier_steps: earlier.map((step) => ({ ...completed(task, itemOf(step), batches), state: step.state })),
  };
}

export function attemptsOf(step: Step): ShownAttempt[] {
  return step.attempts.map(({ phase, claimedAt, outcome, error }) => ({
    at: iso(claimedAt),
    step: step.id,
    phase,
    outcome,
    error: error === null ? null : maskerOf(step)(error),
  }));
}
