// One call is one standalone activity. It belongs to no workflow, so no reset can repeat it.
// Each request has a deadline, since a worker's connection takes no notice of abort signals.
import { getClient } from '@temporalio/activity';
import {
  ActivityExecutionAlreadyStartedError,
  ActivityExecutionFailedError,
  ActivityNotFoundError,
  isGrpcServiceError,
  type ActivityOptions,
} from '@temporalio/client';
import { ApplicationFailure, TimeoutFailure } from '@temporalio/common';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { Reconciled } from '../../../core/tool/types.ts';
import { reasonOf } from '../reason.ts';

/** By gRPC's code, the answers with which Temporal refuses to start an activity, and what to do about each. */
const REFUSALS: Record<number, string> = {
  3: 'Check the task queue, the name, and that the arguments are under 2 MB.',
  7: "Let Belayer's credentials start activities.",
  12: 'It needs standalone activities: server 1.31 or later, with activity.enableStandalone on.',
  16: "Check Belayer's credentials.",
};

/** Starts it, unless its id has been started before. */
export async function start(name: string, options: ActivityOptions, withinMs: number): Promise<void> {
  const client = getClient();
  const once = { retry: { maximumAttempts: 1 }, idReusePolicy: 'REJECT_DUPLICATE' } as const;
  try {
    await client.withDeadline(Date.now() + withinMs, () => client.activity.start(name, { ...options, ...once }));
  } catch (error) {
    if (error instanceof ActivityExecutionAlreadyStartedError) return;
    const { cause } = error as Error;
    const remedy = isGrpcServiceError(cause) && REFUSALS[cause.code];
    if (remedy) throw new NotApplied(`Temporal did not start the activity ${name} (${cause.details}). ${remedy}`);
    throw error;
  }
}

export interface Execution {
  id: string;
  name: string;
  taskQueue: string;
}

/** How it stands now. It throws if Temporal cannot be asked. */
export async function lookUp<Result>(execution: Execution, withinMs: number): Promise<Reconciled<Result>> {
  const client = getClient();
  try {
    const { closeTime } = await client.withDeadline(Date.now() + withinMs, () =>
      client.activity.getHandle(execution.id).describe(),
    );
    return closeTime ? await outcomeOf(execution, withinMs) : { outcome: 'pending' };
  } catch (error) {
    if (!(error instanceof ActivityNotFoundError)) throw error;
    const message = `Temporal has no activity ${execution.id}. It was never started, or its record has been dropped.`;
    return { outcome: 'unknown', message };
  }
}

/** Waits for its end. It throws if that does not come in time. */
export async function outcomeOf<Result>(
  { id, name, taskQueue }: Execution,
  withinMs: number,
): Promise<Reconciled<Result>> {
  const client = getClient();
  try {
    const result = await client.withDeadline(Date.now() + withinMs, () =>
      client.activity.getHandle<Result>(id).result(),
    );
    return { outcome: 'applied', result: result ?? (null as Result) };
  } catch (error) {
    if (!(error instanceof ActivityExecutionFailedError)) throw error;
    const { cause } = error;
    if (cause instanceof ApplicationFailure && cause.type === 'NotApplied')
      return { outcome: 'failed', message: cause.message };
    if (cause instanceof TimeoutFailure && cause.timeoutType === 'SCHEDULE_TO_START') {
      return {
        outcome: 'failed',
        message: `No worker on the task queue ${taskQueue} took the activity ${name} in time. Start one.`,
      };
    }
    const how = cause instanceof TimeoutFailure ? 'timed out, and may still be running.' : `failed: ${reasonOf(cause)}`;
    return { outcome: 'unknown', message: `The activity ${name} (${id}) ${how}` };
  }
}
