// The control: one activity with Temporal's default retry policy.
import { proxyActivities } from '@temporalio/workflow';

const { pay } = proxyActivities<{ pay(task: string): Promise<null> }>({ startToCloseTimeout: '15s' });

export function plain(task: string): Promise<null> {
  return pay(task);
}
