import type { TaskView } from '../api/views.ts';

/** Why a worker refused the last edit of the task's open request. The cause is kept with one of the request's steps. */
export function whyEditRefused({ request, plan }: TaskView): string | undefined {
  const asked = new Set(request?.items.map(({ step }) => step));
  return plan.steps.find(({ id, message }) => asked.has(id) && message !== null)?.message ?? undefined;
}
