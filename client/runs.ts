// What Temporal remembers of the runs of Belayer's workflows.
import { isGrpcServiceError, WorkflowNotFoundError, type Client } from '@temporalio/client';
import { FOLLOWER_TYPE, WORKFLOW_TYPE } from '../core/protocol.ts';
import { readMarks, type Mark } from '../core/task/restore/marks.ts';
import type { Keyed } from '../core/values/hash.ts';
import { textOf } from './payloads.ts';

export interface Run {
  /** The task's. */
  id: string;
  run: string;
  /** By Temporal's clock. 0 while it is running. */
  closedAt: number;
}

export interface Runs {
  /** Those on Belayer's task queue that match a visibility filter, the latest first. */
  list: (filter: string, most: number) => Promise<Run[]>;
  /** The same for followers. One that has yet to join a task is left out. */
  listFollowers: Runs['list'];
  /** The marks in the end of a run's history. */
  marksIn(id: string, run: string): Promise<Mark[]>;
  /** The marks of the id's latest run apart from this one. */
  earlierMarks(id: string, run: string): Promise<Mark[]>;
}

export const DEADLINE_MS = 5000;
const LAST_EVENTS = 100;
const NOT_FOUND = 5;

export function runsOf(client: Client, taskQueue: string, keyed: Keyed): Runs {
  const bounded = <T>(call: () => Promise<T>): Promise<T> => client.withDeadline(Date.now() + DEADLINE_MS, call);

  const listerOf =
    (type: string): Runs['list'] =>
    (filter, most) =>
      bounded(async () => {
        const query = `WorkflowType = '${type}' AND TaskQueue = ${JSON.stringify(taskQueue)} AND ${filter}`;
        const runs = [];
        for await (const { workflowId, runId, closeTime, memo } of client.workflow.list({ query, pageSize: most })) {
          const id: unknown = type === FOLLOWER_TYPE ? memo?.task : workflowId;
          if (typeof id === 'string') runs.push({ id, run: runId, closedAt: closeTime?.getTime() ?? 0 });
          if (runs.length === most) break;
        }
        return runs;
      });
  const list = listerOf(WORKFLOW_TYPE);

  async function marksIn(id: string, run: string): Promise<Mark[]> {
    const { namespace } = client.options;
    const request = { namespace, execution: { workflowId: id, runId: run }, maximumPageSize: LAST_EVENTS };
    const found = await bounded(() => client.workflowService.getWorkflowExecutionHistoryReverse(request)).catch(
      unlessMissing,
    );
    return readMarks(keyed, id, await textOf(client, id, found?.history?.events ?? []));
  }

  return {
    list,
    listFollowers: listerOf(FOLLOWER_TYPE),
    marksIn,
    async earlierMarks(id, run) {
      const earlier = (await list(`WorkflowId = ${JSON.stringify(id)}`, 2)).find((each) => each.run !== run);
      return earlier ? marksIn(id, earlier.run) : [];
    },
  };
}

/** For `catch`: a workflow may never have been, or its retention may have just run out. */
export function unlessMissing(error: unknown): undefined {
  const isMissing = isGrpcServiceError(error)
    ? Number(error.code) === NOT_FOUND
    : error instanceof WorkflowNotFoundError;
  if (!isMissing) throw error;
}
