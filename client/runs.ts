// What Temporal remembers of the runs of Belayer's workflows.
import { isGrpcServiceError, WorkflowNotFoundError, type Client } from '@temporalio/client';
import { optionalTsToMs } from '@temporalio/common';
import { WORKFLOW_TYPE } from '../core/protocol.ts';
import { readMarks, type Mark } from '../core/task/restore/marks.ts';
import type { Keyed } from '../core/values/hash.ts';
import { textOf } from './payloads.ts';

export interface Run {
  id: string;
  run: string;
  /** The id of its parent workflow. */
  parent?: string | undefined;
  /** By Temporal's clock. 0 while it is running. */
  closedAt: number;
}

export interface Runs {
  /** Those on Belayer's task queue that match a visibility filter, the latest first. */
  list: (filter: string, most: number) => Promise<Run[]>;
  /** The same, of all workflows in the namespace. */
  listAll: Runs['list'];
  /** The marks in the end of a run's history. */
  marksIn(id: string, run: string): Promise<Mark[]>;
  /** The marks of the id's latest run apart from this one. */
  earlierMarks(id: string, run: string): Promise<Mark[]>;
}

export const DEADLINE_MS = 5000;
const LAST_EVENTS = 100;
const NOT_FOUND = 5;

export function runsOf(client: Client, taskQueue: string, keyed: Keyed): Runs {
  const { namespace } = client.options;
  const bounded = <T>(call: () => Promise<T>): Promise<T> => client.withDeadline(Date.now() + DEADLINE_MS, call);

  /** The client's own `list` decodes memos, which other applications may have encoded in their own ways. */
  const listAll: Runs['list'] = (query, most) =>
    bounded(async () => {
      const runs: Run[] = [];
      let nextPageToken: Uint8Array | undefined;
      do {
        const page = await client.workflowService.listWorkflowExecutions({
          namespace,
          query,
          pageSize: most,
          nextPageToken,
        });
        for (const { execution, parentExecution, closeTime } of page.executions) {
          const [id, run, parent] = [execution?.workflowId ?? '', execution?.runId ?? '', parentExecution?.workflowId];
          runs.push({ id, run, parent: parent ?? undefined, closedAt: optionalTsToMs(closeTime) ?? 0 });
        }
        ({ nextPageToken } = page);
      } while (nextPageToken.length > 0 && runs.length < most);
      return runs.slice(0, most);
    });
  const list: Runs['list'] = (filter, most) =>
    listAll(`WorkflowType = '${WORKFLOW_TYPE}' AND TaskQueue = ${JSON.stringify(taskQueue)} AND ${filter}`, most);

  async function marksIn(id: string, run: string): Promise<Mark[]> {
    const request = { namespace, execution: { workflowId: id, runId: run }, maximumPageSize: LAST_EVENTS };
    const found = await bounded(() => client.workflowService.getWorkflowExecutionHistoryReverse(request)).catch(
      unlessMissing,
    );
    return readMarks(keyed, id, await textOf(client, id, found?.history?.events ?? []));
  }

  return {
    list,
    listAll,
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
