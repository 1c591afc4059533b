import { refusal, type Refusal } from '../../errors/refusal.ts';
import { stepNamed } from '../focus.ts';
import type { Revision } from '../revision.ts';
import { mayApprove } from './authority.ts';

/** Ends a cancel window early, for the whole batch that shares it. Cooling-off stays. */
export function release(revision: Revision, id: string): Refusal | undefined {
  const { task, actor, now } = revision;
  const named = stepNamed(task, id);
  if (!named) return refusal('not_found', `The task has no step ${id}.`, 'Name its staged step.');
  const sharing = task.steps.filter((step) => step === named || (named.batch !== null && step.batch === named.batch));
  const refused = mayApprove(
    actor,
    sharing.flatMap(({ verdict }) => verdict.approvers),
    task,
  );
  if (refused) return refused;
  if (named.state !== 'staged') {
    return refusal(
      'not_staged',
      `The step ${id} is not in a cancel window.`,
      'Look at the task for its present state.',
    );
  }
  for (const step of sharing.filter(({ state }) => state === 'staged')) {
    const runsAt = Math.min(step.runsAt, Math.max(now, step.coolsAt));
    revision.emit('step_released', { step: revision.update(step, { runsAt }) });
  }
  return undefined;
}
