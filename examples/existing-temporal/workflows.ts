// The team's workflow, on their own worker.
import { definePlan, runTask, type PlanBuilder } from 'belayer/workflow';
import type config from './belayer.config.ts';

/** Freezes all of a customer's accounts, once a person has agreed, and gives the bank's references. */
export async function suspectFraud(caseId: string, customer: string): Promise<string[]> {
  const plan = definePlan(
    (p: PlanBuilder<typeof config>) => {
      const found = p.step('accounts.list', { customer }, { id: 'found' });
      return p.forEach(found.accounts, { id: 'frozen' }, (account) =>
        p.step('accounts.freeze', { account }, { id: 'freeze' }),
      );
    },
    { task_description: `Freeze the accounts of ${customer}`, on_stop: 'rollback' },
  );
  const { results } = await runTask({ id: `freeze-${caseId}`, user: 'fraud-desk', apply: true, plan, results: true });
  return results.frozen.done.map((item) => item.results.freeze.reference);
}
