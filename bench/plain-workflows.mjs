// The reference task as one would write it on Temporal alone: five regular activities and a signal, with no guards.
import { condition, defineSignal, proxyActivities, setHandler } from '@temporalio/workflow';

const { step } = proxyActivities({ startToCloseTimeout: '30s' });

export async function reference(id) {
  let isApproved = false;
  setHandler(defineSignal('approve'), () => void (isApproved = true));
  for (const name of ['read', 'read', 'read', 'write']) await step(`${name} ${id}`);
  await condition(() => isApproved);
  await step(`effect ${id}`);
}

export async function reads(id, count) {
  for (let i = 0; i < count; i += 1) await step(`read ${id}`);
}
