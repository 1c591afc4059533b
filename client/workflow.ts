// `belayer/workflow`: for a team's own workflows. It runs in their sandbox, on their copy of Temporal's SDK.
import {
  ApplicationFailure,
  ChildWorkflowFailure,
  CancellationScope,
  getExternalWorkflowHandle,
  startChild,
  ParentClosePolicy,
  uuid4,
} from '@temporalio/workflow';
import type { Plan } from '../core/plan/schema.ts';
import { FOLLOWER_TYPE, TASK_QUEUE, type TaskOutcome } from '../core/protocol.ts';
import type { PlanResults } from '../core/typed/builder.ts';
import type { AnyConfig } from '../core/typed/config.ts';
import type { TypedSubmission } from '../core/typed/submission.ts';

export type { PlanBuilder } from '../core/typed/builder.ts';
export { definePlan } from '../core/typed/define-plan.ts';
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
    // Temporal drops the cancel of a child that was started before a reset, but not that of just any workflow.
    const cancel = async (): Promise<unknown> => isOver || getExternalWorkflowHandle(workflowId).cancel();
    scope.cancelRequested.catch(() => CancellationScope.nonCancellable(cancel)).catch(() => {});
    try {
      return await child.result();
    } catch (error) {
      throw error instanceof ChildWorkflowFailure && error.cause instanceof ApplicationFailure ? error.cause : error;
    } finally {
      isOver = true;
    }
  });
}
