// The two retry policies.
import { proxyActivities, proxyLocalActivities } from '@temporalio/workflow';
import { HEARTBEAT_MS, type Activities, type Work } from '../core/protocol.ts';

/** Touches only the ledger, where a repeat changes nothing, so it is retried until the ledger is back. */
export function bookkeeping(summary: string): Pick<Activities, 'open' | 'sync' | 'signal'> {
  return proxyLocalActivities<Activities>({
    summary,
    startToCloseTimeout: '1 minute',
    retry: { initialInterval: '200 ms', maximumInterval: '10 seconds' },
    localRetryThreshold: '2 seconds',
  });
}

/** May call a tool, so Temporal never retries it. Where a retry is safe, the ledger hands out a new dispatch. */
export function once({ local, timeoutMs, label }: Work): Activities {
  const options = { summary: label.slice(0, 200), startToCloseTimeout: timeoutMs, retry: { maximumAttempts: 1 } };
  return local
    ? proxyLocalActivities<Activities>(options)
    : proxyActivities<Activities>({ ...options, heartbeatTimeout: 4 * HEARTBEAT_MS });
}
