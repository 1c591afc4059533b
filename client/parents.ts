// Whether the workflow that submitted a task still wants it. Only Temporal can say.
import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import type { Standing } from '../core/protocol.ts';
import type { Parent } from '../core/task/types.ts';
import { DEADLINE_MS, unlessMissing } from './runs.ts';

const CLOSING = /^workflowExecution(Completed|Failed|TimedOut|Canceled|Terminated|ContinuedAsNew)EventAttributes$/;

/** `cancelled` names a follower that is known to be so. */
export function standingOf(client: Client, { workflow, followers }: Parent, cancelled?: string): Promise<Standing> {
  const describe = (id: string, run?: string): Promise<WorkflowExecutionDescription | undefined> =>
    client.workflow.getHandle(id, run).describe().catch(unlessMissing);

  async function among(some: Parent['followers']): Promise<Standing> {
    for (const { id } of some.toReversed()) {
      const found = id === cancelled ? undefined : await describe(id);
      if (found?.status.name === 'RUNNING' && !found.raw.workflowExtendedInfo?.cancelRequested) return 'awaited';
    }
    return 'unwanted';
  }

  /** A description lists all of a workflow's children, which would be dear for a parent of a thousand tasks. */
  async function isRunning(runId: string | undefined): Promise<boolean> {
    const found = await client.workflowService
      .getWorkflowExecutionHistoryReverse({
        namespace: client.options.namespace,
        execution: { workflowId: workflow, runId },
        maximumPageSize: 1,
      })
      .catch(unlessMissing);
    return found !== undefined && !Object.keys(found.history?.events?.[0] ?? {}).some((field) => CLOSING.test(field));
  }

  return client.withDeadline(Date.now() + DEADLINE_MS, async () => {
    const joinedIn = followers.at(-1)?.run;
    if (await isRunning(joinedIn)) return among(followers.filter(({ run }) => run === joinedIn));
    const [latest, earlier] = await Promise.all([describe(workflow), describe(workflow, joinedIn)]);
    if (latest?.status.name !== 'RUNNING') return 'unwanted';
    // A reset hands the children that were started before its point on to the new run.
    const children = new Set(latest.raw.pendingChildren?.map(({ workflowId }) => workflowId));
    const held = followers.filter(({ id, run }) => run === latest.runId || children.has(id));
    if (held.length > 0) return (await among(held)) === 'awaited' ? 'passed_on' : 'unwanted';
    const isAnother = earlier !== undefined && firstRunOf(earlier) !== firstRunOf(latest);
    return isAnother ? 'unwanted' : 'passed_on';
  });
}

const firstRunOf = ({ raw }: WorkflowExecutionDescription): unknown => raw.workflowExecutionInfo?.firstRunId;
