// A step as it is shown. Everything that came from a plan or a tool is masked here.
import type { StepView } from '../api/views.ts';
import { whyAlone } from '../task/approval/batch.ts';
import { ownTerms } from '../task/approval/terms.ts';
import { itemOf } from '../task/content/item.ts';
import { blockerOf, knownAfter } from '../task/content/references.ts';
import { maskerOf, remembered } from '../task/content/secrets.ts';
import { isUndoable } from '../task/ending/undo.ts';
import { isSuperseded } from '../task/focus.ts';
import { isBusy, isOpen } from '../task/moves.ts';
import type { Step, Task } from '../task/types.ts';
import { formatMoney } from '../values/money.ts';
import { iso } from '../values/time.ts';
import { stepStatus } from './step-status.ts';

type OwnView = Omit<StepView, 'status' | 'blocked_by' | 'known_after' | 'rollback_available' | 'batch' | 'superseded'>;

const ownView = remembered((step): OwnView => {
  const { call, verdict } = step;
  const hide = maskerOf(step);
  const { summary, details, diff, consequence, undo, parameters } = itemOf(step);
  return {
    step: step.index + 1,
    id: step.id,
    tool: step.tool,
    tier: verdict.tier,
    ...ownTerms(step),
    summary,
    parameters: hide(step.literal ?? step.parameters),
    resolved_parameters: call ? parameters : null,
    edited_from: hide(step.editedFrom),
    min_tier: step.min_tier ?? null,
    amount: call?.facts.amount ? formatMoney(call.facts.amount) : null,
    amount_money: call?.facts.amount ?? null,
    consequence,
    details,
    diff,
    undo,
    runs_at: step.state === 'staged' ? iso(step.runsAt) : null,
    follow_up: step.followUp,
    attempts: step.attempts.filter(({ phase }) => phase === 'apply').length,
    result: hide(step.result ?? null),
  };
});

export function stepView(task: Task, step: Step, batch: string[], undoIsOnOffer: boolean): StepView {
  const own = ownView(step);
  const blocker = step.state === 'pending' ? blockerOf(task, step) : undefined;
  const isToCome = step.traits.undoable && (isOpen(step) || isBusy(step));
  return {
    ...own,
    status: blocker ? `blocked_by_step_${blocker.index + 1}` : stepStatus(step),
    blocked_by: blocker ? blocker.index + 1 : null,
    known_after: step.call ? [] : knownAfter(task, step),
    rollback_available: isToCome || (undoIsOnOffer && isUndoable(step)),
    why: [...own.why, ...whyAlone(task, step)],
    batch,
    superseded: isSuperseded(task, step),
  };
}
