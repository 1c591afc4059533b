import { vi } from 'vitest';
import type { Client, TaskView } from '../../client/index.ts';
import type { Decision } from '../../core/api/inputs.ts';
import type { Plan } from '../../index.ts';

export const statuses = ({ plan }: TaskView) => plan.steps.map(({ status }) => status);

export const until = <T>(check: () => T | Promise<T>) => vi.waitUntil(check, { timeout: 60_000, interval: 50 });

/** The code that a call is refused with, or `ok`. */
export const codeOf = (call: Promise<unknown>) =>
  call.then(
    () => 'ok',
    (error: { code: string }) => error.code,
  );

/** Shorthand for tasks that uma submits and ann decides. */
export function driving(as: (principal: string) => Client) {
  const asked = async (id: string) => (await as('ann').waitForRequest(id))!;
  return {
    asked,
    begin: (id: string, steps: Plan['steps'], more: Omit<Plan, 'steps'> = {}) =>
      as('uma').submit({ id, apply: true, plan: { steps, ...more } }),
    answer: async (id: string, action: Decision['action'], more: Omit<Decision, 'action'> = {}) =>
      as('ann').decide((await asked(id)).id, { action, ...more }),
    ended: (id: string) => as('ann').waitForEnd(id),
    reaches: (id: string, status: string) => until(async () => (await as('ann').task(id)).status === status),
  };
}
