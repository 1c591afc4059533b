// A task as it changes, with what the viewer can do to it.
import type { Outlook } from '../../core/api/outlook.ts';
import type { TaskView } from '../../core/api/views.ts';
import { client } from '../session.ts';

export interface Watched {
  task: TaskView;
  outlook: Outlook;
}

export interface TaskProps extends Watched {
  reload: () => void;
}

/** All that an outlook rests on. A running set changes its task many times a second, and none of this. */
function basisOf({ status, request, held_up: held, halted_by, undo_until, plan }: TaskView): string {
  const steps = plan.steps.map((step) => [step.status, !step.undoing, step.runs_at, step.rollback_available]);
  return JSON.stringify([
    status,
    request?.id,
    request?.status,
    request?.votes,
    held?.kind,
    halted_by,
    undo_until,
    steps,
  ]);
}

/** Gives a function that fetches the task, and its outlook if that may have changed. */
export function watcherOf(id: string): () => Promise<Watched> {
  let last: { basis: string; outlook: Outlook } | undefined;
  return async () => {
    const task = await client.task(id);
    const basis = basisOf(task);
    if (last?.basis !== basis) last = { basis, outlook: await client.outlook(id) };
    const { outlook } = last;
    // A form must never show the offers of one request under another.
    return { outlook, task: outlook.request === (task.request?.id ?? null) ? task : await client.task(id) };
  };
}
