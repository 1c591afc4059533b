// `belayer/workflow`: for a team's own workflows. It runs in their sandbox, on their copy of Temporal's SDK.
import {
  ApplicationFailure,
  CancellationScope,
  ChildWorkflowFailure,
  condition,
  getExternalWorkflowHandle,
  ParentClosePolicy,
  startChild,
  uuid4,
} from '@temporalio/workflow';
import { BelayerError } from '../core/errors/refusal.ts';
import type { Plan } from '../core/plan/schema.ts';
import { FOLLOWER_TYPE, TASK_QUEUE, WAKE_SIGNAL, type TaskOutcome } from '../core/protocol.ts';
import type { PlanResults } from '../core/typed/builder.ts';
import type { AnyConfig } from '../core/typed/config.ts';
import { definePlan as definePlainPlan } from '../core/typed/define-plan.ts';
import type { TypedSubmission } from '../core/typed/submission.ts';

export type { PlanBuilder } from '../core/typed/builder.ts';
export type { TaskOutcome };

export type TaskInput<C extends AnyConfig = AnyConfig> = TypedSubmission<C> & {
  /** The task's id. It must be the same in every run of the workflow, so that a reset or a retry joins the same task. */
  id: string;
  /** Whom the task is for. */
  user: string;
  /** True for what every step returned, or the ids of some steps. The config must allow it. Default false. */
  results?: boolean | string[];
};

export interface RunTaskOptions {
  /** The one that Belayer's workers poll. Default `belayer`. */
  taskQueue?: string;
}

/**
 * Runs a task and waits for its end, however long people take. Unless it completes, this throws a non-retryable
 * `ApplicationFailure` of the type `TaskStopped` or `TaskFailed`. Cancelling the scope cancels the task.
 *
 * The results take their types from a plan that `definePlan` made. `runTask<typeof config>` checks a recipe's input.
 */
export async function runTask<C extends AnyConfig = AnyConfig, P extends Plan = Plan>(
  input: TaskInput<C> & { plan?: P },
  { taskQueue = TASK_QUEUE }: RunTaskOptions = {},
): Promise<TaskOutcome<PlanResults<P>>> {
  const scope = CancellationScope.current();
  if (scope.consideredCancelled) await scope.cancelRequested;
  // No task's id has a tilde. The rest is random, since a child from before a reset may still be running.
  const workflowId = `${input.id}~${uuid4().slice(0, 8)}`;
  return CancellationScope.nonCancellable(async () => {
    const child = await startChild<(input: unknown) => Promise<TaskOutcome<PlanResults<P>>>>(FOLLOWER_TYPE, {
      workflowId,
      taskQueue,
      args: [input],
      parentClosePolicy: ParentClosePolicy.REQUEST_CANCEL,
      staticSummary: `Belayer task ${input.id}`,
    });
    let isOver = false;
    const lost = scope.cancelRequested.catch(async (cancellation: unknown) => {
      if (isOver || (await CancellationScope.nonCancellable(() => cancelChild(workflowId, () => isOver))))
        return child.result();
      throw cancellation;
    });
    try {
      return await Promise.race([child.result(), lost]);
    } catch (error) {
      throw error instanceof ChildWorkflowFailure && error.cause instanceof ApplicationFailure ? error.cause : error;
    } finally {
      isOver = true;
    }
  });
}

/**
 * After a reset, Temporal drops a parent's cancel of a child that an earlier run started, so the child is cancelled by
 * its id, like an unrelated workflow. False if it has closed and this run was not told, which a reset can also cause.
 */
async function cancelChild(workflowId: string, isOver: () => boolean): Promise<boolean> {
  const child = getExternalWorkflowHandle(workflowId);
  try {
    await child.cancel();
    // Temporal takes a cancel of a closed workflow, but refuses a signal.
    await child.signal(WAKE_SIGNAL);
    return true;
  } catch {
    return condition(isOver, '5 seconds');
  }
}

/** As in `belayer/client`. A plan that cannot be written fails the workflow, where any other error would leave it stuck. */
export const definePlan: typeof definePlainPlan = (build, options) => {
  try {
    return definePlainPlan(build, options);
  } catch (error) {
    throw error instanceof BelayerError ? ApplicationFailure.nonRetryable(error.message, error.code) : error;
  }
};
