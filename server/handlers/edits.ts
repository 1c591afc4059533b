// The answer to an edit, which waits for a worker to check it.
import type { TaskView } from '../../core/api/views.ts';
import { BelayerError } from '../../core/errors/refusal.ts';
import { EDIT_REFUSED } from '../../core/task/approval/check-edit.ts';
import { stepAt } from '../../core/task/focus.ts';
import type { Task } from '../../core/task/types.ts';
import { sentence } from '../../core/values/prose.ts';
import { whyEditRefused } from '../../core/view/edit-refusal.ts';
import { showTask } from '../../ledger/tasks/show.ts';
import type { Caller } from './caller.ts';
import { waitUntil } from './waits.ts';

/** An edit is answered with the new request or with its refusal, if a worker checks it in this time. */
const EDIT_WAIT_MS = 10_000;

export async function afterEdit(caller: Caller, task: Task, now: number): Promise<TaskView> {
  const isChecked = ({ request, stage }: Task): boolean => (request ? !request.edit : stage !== 'running');
  const view = await waitUntil(caller, task.id, isChecked, EDIT_WAIT_MS).catch(() =>
    showTask(caller.ledger, { task, now }),
  );
  if (view.request?.id !== task.request?.id || view.held_up !== null) return view;
  const cause = sentence(whyEditRefused(view) ?? EDIT_REFUSED.message);
  throw new BelayerError({ ...EDIT_REFUSED, message: `${cause} The request is still open.` });
}

/** The task once a worker has reviewed the rest of the set, or as it is if that takes long. */
export function afterLeavingOut(caller: Caller, task: Task, position: number, now: number): Promise<TaskView> {
  const isReviewed = (later: Task): boolean => stepAt(later, position).state !== 'pending';
  return waitUntil(caller, task.id, isReviewed, EDIT_WAIT_MS).catch(() => showTask(caller.ledger, { task, now }));
}
