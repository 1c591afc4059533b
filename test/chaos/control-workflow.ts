// The control: one activity with Temporal's default retry policy.
import { proxyActivities } from '@temporalio/workflow';

export function plain(task: string, timeoutMs: number): Promise<null> {
  return proxyActivities<{ pay(task: string): Promise<null> }>({ startToCloseTimeout: timeoutMs }).pay(task);
}
