// A team's activity as a tool, and their workflow. Each comment gives words of the next line's message.
import { defineConfig, defineRecipe } from 'belayer';
import { activityTool } from 'belayer/tools/temporal';
import { definePlan, runTask, type PlanBuilder } from 'belayer/workflow';
import { z } from 'zod';

const input = z.object({ account: z.string() });
const config = defineConfig({
  tools: [
    activityTool({
      name: 'accounts.close',
      description: 'Close an account',
      effect: 'write',
      input,
      output: z.object({ balance: z.number() }),
      taskQueue: 'accounts',
      activity: 'close',
      undoActivity: 'reopen',
      undoArgs: ({ account }, { balance }) => [account.trim(), balance.toFixed()],
    }),
  ],
  recipes: [defineRecipe({ name: 'leave', input, plan: () => ({ steps: [] }) })],
});

const plan = definePlan((p: PlanBuilder<typeof config>) => {
  // @ts-expect-error '"accounts.cloes"' is not assignable
  p.step('accounts.cloes', { account: 'a' });
  // @ts-expect-error Type 'number' is not assignable
  p.step('accounts.close', { account: 1 });
  return p.step('accounts.close', { account: 'a' }, { id: 'closed' });
});

export async function leave(): Promise<number> {
  const { results } = await runTask({ id: 'a', user: 'ann', plan, results: true });
  await runTask({ id: 'a', user: 'ann', plan: { steps: [{ tool: 'any' }] } });
  await runTask({ id: 'a', user: 'ann', recipe: 'any', input: { any: 1 } });
  await runTask<typeof config>({ id: 'a', user: 'ann', recipe: 'leave', input: { account: 'a' } });
  // @ts-expect-error '"laeve"' is not assignable
  await runTask<typeof config>({ id: 'a', user: 'ann', recipe: 'laeve', input: { account: 'a' } });
  // @ts-expect-error Property 'id' is missing
  await runTask({ user: 'ann', plan });
  // @ts-expect-error 'result' does not exist
  await runTask({ id: 'a', user: 'ann', plan, result: true });
  // @ts-expect-error Property 'blance' does not exist
  console.log(results.closed.blance);
  return results.closed.balance;
}
