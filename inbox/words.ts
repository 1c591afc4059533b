import type { TaskView } from '../core/api/views.ts';
import { mainOf } from '../core/values/main-step.ts';

export function owners({ user, requested_by: requester }: { user: string; requested_by: string }): string {
  return requester === user ? user : `${user}, requested by ${requester}`;
}

export function titleOf({ id, plan }: TaskView): string {
  return plan.task_description || mainOf(plan.steps, ({ tier }) => tier)?.summary || id;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
