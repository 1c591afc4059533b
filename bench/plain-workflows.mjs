// The reference task as one would write it on Temporal alone: five regular activities and a signal, with no guards.
import { condition, defineSignal, proxyActivities, setHandler } from '@temporalio/workflow';

const { provide } = proxyActivities({ startToCloseTimeout: '30s', retry: { maximumAttempts: 1 } });
const { step } = proxyActivities({ startToCloseTimeout: '30s' });

export async function reference(id) {
  let isApproved = false;
  setHandler(defineSignal('approve'), () => void (isApproved = true));
  for (const name of ['read', 'read', 'read', 'write']) await step(`${name} ${id}`);
  await condition(() => isApproved);
  await step(`effect ${id}`);
}

export async function job(calls, atOnce, providerMs) {
  let [isApproved, begun] = [false, 0];
  setHandler(defineSignal('approve'), () => void (isApproved = true));
  await condition(() => isApproved);
  const lane = async () => {
    while ((begun += 1) <= calls) await provide(providerMs);
  };
  await Promise.all(Array.from({ length: atOnce }, lane));
}

export async function reads(id, count) {
  for (let i = 0; i < count; i += 1) await step(`read ${id}`);
}
