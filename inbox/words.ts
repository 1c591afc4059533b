import type { TaskView } from '../core/api/views.ts';

export function owners({ user, requested_by: requester }: { user: string; requested_by: string }): string {
  return requester === user ? user : `${user}, requested by ${requester}`;
}

export function titleOf({ id, plan }: TaskView): string {
  return plan.task_description || plan.steps.at(-1)?.summary || id;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
