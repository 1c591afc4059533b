// What a task waits for, where that is neither a person nor a window.
import type { TaskView } from '../api/views.ts';
import { maskText } from '../mask/mask.ts';
import { settlesBy } from '../task/focus.ts';
import { isUnsure } from '../task/moves.ts';
import { STALL_WORDS } from '../task/next.ts';
import type { Step, Task } from '../task/types.ts';
import { sentence } from '../values/prose.ts';
import { iso } from '../values/time.ts';

/** `step` is the one that the task is at. Without `withDetail` the answer holds ids and fixed words only, and may go to Temporal. */
export function heldUp(
  task: Pick<Task, 'stall' | 'request'>,
  step: Step | undefined,
  withDetail: boolean,
): TaskView['held_up'] {
  const { stall, request } = task;
  if (stall && request?.kind !== 'stalled') {
    const detail = withDetail ? ` ${sentence(maskText(stall.detail))}` : '';
    const message = `It waits for ${STALL_WORDS[stall.cause]}.${detail}`;
    return { message, until: stall.askAt === null ? null : iso(stall.askAt) };
  }
  if (request?.edit)
    return { message: `It waits for a worker to check the edit by ${request.edit.by.id}.`, until: null };
  if (!step || !isUnsure(step) || step.settleAt === null) return null;
  const how =
    step.state === 'unknown' && step.traits.reconciles ? 'The provider is being asked' : 'Its worker may yet report';
  return { message: `It is not known whether the step ${step.id} happened. ${how}.`, until: iso(settlesBy(step)) };
}
