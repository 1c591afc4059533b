// A step as it is shown. Everything that came from a plan or a tool is masked here.
import type { StepView } from '../api/steps.ts';
import { mask } from '../mask/mask.ts';
import { stepsIn } from '../plan/check-step.ts';
import { findExpressions } from '../plan/references.ts';
import { whyAlone } from '../task/approval/batch.ts';
import { ownTerms } from '../task/approval/terms.ts';
import { itemOf } from '../task/content/item.ts';
import { blockerOf, knownAfter } from '../task/content/references.ts';
import { maskerOf } from '../task/content/secrets.ts';
import { isSuperseded } from '../task/focus.ts';
import { isBusy, isOpen } from '../task/moves.ts';
import { remembered } from '../task/pages.ts';
import { hasCall } from '../task/standing.ts';
import type { Step, Task } from '../task/types.ts';
import { distinct, type Json } from '../values/json.ts';
import { formatTotal } from '../values/money.ts';
import { iso } from '../values/time.ts';
import { maskedResultOfSet, setFields, withinBounds } from './set.ts';
import { statusInPlan, undoingOf } from './step-status.ts';

type OwnView = Omit<
  StepView,
  'status' | 'blocked_by' | 'known_after' | 'rollback_available' | 'undoing' | 'batch' | 'superseded'
>;

const ownView = remembered((step: Step): OwnView => {
  const { call, verdict, approval } = step;
  const hide = maskerOf(step);
  const amounts = step.reviewed?.amounts ?? (call?.facts.amount ? [call.facts.amount] : []);
  const { summary, details, diff, consequence, undo, parameters } = itemOf(step);
  return {
    step: step.index + 1,
    id: step.id,
    tool: step.tool,
    tier: verdict.tier,
    ...ownTerms(step),
    summary,
    parameters: step.set ? parameters : hide(step.literal ?? step.parameters),
    resolved_parameters: call ? parameters : null,
    edited_from: hide(step.editedFrom),
    edited_by: step.editedBy ?? [],
    approval: approval && {
      by: distinct(approval.votes.map(({ id }) => id)),
      at: iso(approval.at),
      request: approval.request,
    },
    min_tier: step.min_tier ?? null,
    amount: formatTotal(amounts),
    amount_money: amounts.length === 1 ? (amounts[0] ?? null) : null,
    consequence,
    details,
    diff,
    undo,
    runs_at: step.state === 'staged' ? iso(step.runsAt) : null,
    ...(step.wait && { wait: hide(step.parameters) }),
    follow_up: step.followUp,
    attempts: step.attempts.filter(({ phase }) => phase === 'apply').length,
    result: hide(step.result ?? null),
  };
});

/** By the id of each step from whose result a set takes its list: the fields that are secret in that set. */
const secretInSets = remembered((steps: readonly Step[]) => {
  const fields = new Map<string, string[]>();
  for (const { parameters, traits } of steps.filter(({ set }) => set))
    for (const id of stepsIn(findExpressions(parameters).expressions))
      fields.set(id, [...(fields.get(id) ?? []), ...traits.sensitive]);
  return fields;
});

/** By the id of each such step: its result, cut short, with those fields masked. */
const feedersOf = remembered((steps: readonly Step[]) => {
  const fields = secretInSets(steps);
  return new Map(
    steps
      .filter(({ id }) => fields.has(id))
      .map((step) => [step.id, mask(boundedResult(step), { fields: fields.get(step.id) ?? [], values: [] })]),
  );
});
const boundedResult = remembered((step: Step) => withinBounds(ownView(step).result));

export function stepView(task: Task, step: Step, batch: string[], undoIsOnOffer: boolean): StepView {
  const own = ownView(step);
  const blocker = step.state === 'pending' ? blockerOf(task, step) : undefined;
  const isToCome = (step.set?.steps ?? [step]).some(({ traits }) => traits.undoable) && (isOpen(step) || isBusy(step));
  return {
    ...own,
    status: blocker ? `blocked_by_step_${blocker.index + 1}` : statusInPlan(task, step),
    blocked_by: blocker ? blocker.index + 1 : null,
    known_after: step.call ? [] : knownAfter(task, step),
    rollback_available: isToCome || (undoIsOnOffer && hasCall(task, step, 'undoable')),
    undoing: undoingOf(task, step),
    why: [...own.why, ...whyAlone(task, step)],
    batch,
    superseded: isSuperseded(task, step),
    ...feedersOf(task.steps).get(step.id),
    ...(step.set && setFields(task, step, step.set)),
  };
}

/** The result of a step that is done, masked as in its view, but never cut short. */
export function wholeResult(task: Task, step: Step): Json {
  if (step.set) return maskedResultOfSet(task, step, Infinity);
  const fields = secretInSets(task.steps).get(step.id);
  const { result } = ownView(step);
  return fields ? mask(result, { fields, values: [] }) : result;
}
