// The two retry policies, and how an activity's failure becomes the run's.
import {
  ActivityFailure,
  ApplicationFailure,
  proxyActivities,
  proxyLocalActivities,
  scheduleLocalActivity,
} from '@temporalio/workflow';
import {
  HEARTBEAT_MS,
  type Activities,
  type FollowerActivities,
  type Reply,
  type Turn,
  type Work,
  type WorkKind,
} from '../core/protocol.ts';

/** Touches only the ledger, where a repeat changes nothing, so it is retried until the ledger is back. */
export function bookkeeping(summary: string): Pick<Activities, 'open' | 'sync' | 'signal'> & FollowerActivities {
  return proxyLocalActivities<Activities & FollowerActivities>({
    summary,
    startToCloseTimeout: '2 minutes',
    retry: { initialInterval: '200 ms', maximumInterval: '10 seconds' },
    localRetryThreshold: '2 seconds',
  });
}

/** May call a tool, so Temporal never retries it. Where a retry is safe, the ledger hands out a new dispatch. */
export function once(
  { kind, local, anyWorker, timeoutMs, label }: { kind: WorkKind } & Work,
  turn: Turn,
): Promise<Reply> {
  const summary = label.slice(0, 200);
  const options = { summary, startToCloseTimeout: timeoutMs, retry: { maximumAttempts: 1 } };
  if (local) return scheduleLocalActivity<Reply>(summary, [turn, kind], options);
  const regular = { ...options, heartbeatTimeout: 4 * HEARTBEAT_MS, allowEagerDispatch: !anyWorker };
  return proxyActivities<Activities>(regular)[kind](turn);
}

/** So that the run's own failure names the problem. */
export function failWithCause(error: unknown): never {
  throw error instanceof ActivityFailure && error.cause instanceof ApplicationFailure ? error.cause : error;
}
