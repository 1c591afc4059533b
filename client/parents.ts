// Whether the workflow that submitted a task still wants it. Only Temporal can say.
import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import type { Standing } from '../core/protocol.ts';
import type { Parent } from '../core/task/types.ts';
import { DEADLINE_MS, unlessMissing } from './runs.ts';

const CLOSING = /^workflowExecution(Completed|Failed|TimedOut|Canceled|Terminated|ContinuedAsNew)EventAttributes$/;
/** How far back a cancel is looked for that the parent's worker has yet to see. */
const [EVENTS_AT_ONCE, MOST_PAGES] = [10, 10];

/** A description would list all of a workflow's children, which is dear for a parent of a thousand tasks. */
async function stateOf(
  client: Client,
  workflowId: string,
  runId?: string,
): Promise<'running' | 'cancelling' | 'closed'> {
  const request = {
    namespace: client.options.namespace,
    execution: { workflowId, runId },
    maximumPageSize: EVENTS_AT_ONCE,
  };
  let nextPageToken: Uint8Array | undefined;
  for (let pages = 0; pages < MOST_PAGES && nextPageToken?.length !== 0; pages += 1) {
    const page = await client.workflowService
      .getWorkflowExecutionHistoryReverse({ ...request, nextPageToken })
      .catch(unlessMissing);
    if (!page) return 'closed';
    for (const event of page.history?.events ?? []) {
      if (Object.keys(event).some((field) => CLOSING.test(field))) return 'closed';
      if (event.workflowExecutionCancelRequestedEventAttributes) return 'cancelling';
      if (event.workflowTaskCompletedEventAttributes) return 'running';
    }
    ({ nextPageToken } = page);
  }
  return 'running';
}

/** A follower that asks after it was cancelled gives its own id as `cancelled`. */
export function standingOf(client: Client, { workflow, followers }: Parent, cancelled?: string): Promise<Standing> {
  const describe = (id: string, run?: string): Promise<WorkflowExecutionDescription | undefined> =>
    client.workflow.getHandle(id, run).describe().catch(unlessMissing);

  async function isWaiting({ id }: Parent['followers'][number]): Promise<boolean> {
    const found = id === cancelled ? undefined : await describe(id);
    return found?.status.name === 'RUNNING' && !found.raw.workflowExtendedInfo?.cancelRequested;
  }

  /** Whether a running run has given up all of these children of its own. */
  async function hasDropped(run: string | undefined, children: Parent['followers']): Promise<boolean | 'closed'> {
    for (const child of children.toReversed()) if (await isWaiting(child)) return false;
    // Its children are also cancelled when it closes, and it may just have done so to go on in a new run.
    return (await stateOf(client, workflow, run)) === 'closed' ? 'closed' : true;
  }

  return client.withDeadline(Date.now() + DEADLINE_MS, async () => {
    const joinedIn = followers.at(-1)?.run;
    const state = await stateOf(client, workflow, joinedIn);
    if (state !== 'closed') {
      const dropped = await hasDropped(
        joinedIn,
        followers.filter(({ run }) => run === joinedIn),
      );
      if (dropped !== 'closed') return dropped ? 'unwanted' : state === 'running' ? 'awaited' : state;
    }
    const [latest, earlier] = await Promise.all([describe(workflow), describe(workflow, joinedIn)]);
    // Temporal finds the latest run before it reads it, and that run can hand over to the next in between.
    if (latest?.status.name !== 'RUNNING')
      return (await describe(workflow))?.runId === latest?.runId ? 'unwanted' : 'passed_on';
    if (earlier && firstRunOf(earlier) !== firstRunOf(latest)) return 'unwanted';
    // A reset hands the children that were started before its point on to the new run.
    const children = new Set(latest.raw.pendingChildren?.map(({ workflowId }) => workflowId));
    const held = followers.filter(({ id, run }) => run === latest.runId || children.has(id));
    if (held.length > 0 && (await hasDropped(latest.runId, held)) === true) return 'unwanted';
    return (await stateOf(client, workflow, latest.runId)) === 'cancelling' ? 'cancelling' : 'passed_on';
  });
}

const firstRunOf = ({ raw }: WorkflowExecutionDescription): unknown => raw.workflowExecutionInfo?.firstRunId;
