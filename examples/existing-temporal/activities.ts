// The team's activities, as they were before Belayer. The bank is made up: each effect is a line of output.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, heartbeat } from '@temporalio/activity';

export async function listAccounts({ customer }: { customer: string }): Promise<{ accounts: string[] }> {
  return { accounts: ['current', 'savings'].map((kind) => `${customer}-${kind}`) };
}

export async function freezeAccount({ account }: { account: string }): Promise<{ reference: string }> {
  // This type tells Belayer that certainly nothing happened. After any other failure it asks a person.
  if (account === 'court-savings') throw ApplicationFailure.nonRetryable('A court holds this account.', 'NotApplied');
  console.log(`Frozen: ${account}`);
  // The bank takes three seconds to confirm it.
  for (let second = 0; second < 3; second += 1) await sleep(1000).then(() => heartbeat());
  return { reference: `freeze-of-${account}` };
}

export async function thawAccount(reference: string): Promise<void> {
  console.log(`Lifted: ${reference}`);
}
