// What Temporal remembers of the runs of Belayer's workflows.
import type { Client } from '@temporalio/client';
import { WORKFLOW_TYPE } from '../core/protocol.ts';
import { readMarks, type Mark } from '../core/task/restore/marks.ts';
import type { Keyed } from '../core/values/hash.ts';

export interface Run {
  id: string;
  run: string;
  /** By Temporal's clock. 0 while it is running. */
  closedAt: number;
}

export interface Runs {
  /** Those on Belayer's task queue that match a visibility filter, the latest first. */
  list(filter: string, most: number): Promise<Run[]>;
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

  const list: Runs['list'] = (filter, most) =>
    bounded(async () => {
      const query = `WorkflowType = '${WORKFLOW_TYPE}' AND TaskQueue = ${JSON.stringify(taskQueue)} AND ${filter}`;
      const runs = [];
      for await (const { workflowId, runId, closeTime } of client.workflow.list({ query, pageSize: most })) {
        if (runs.push({ id: workflowId, run: runId, closedAt: closeTime?.getTime() ?? 0 }) === most) break;
      }
      return runs;
    });

  async function marksIn(id: string, run: string): Promise<Mark[]> {
    const { namespace } = client.options;
    const request = { namespace, execution: { workflowId: id, runId: run }, maximumPageSize: LAST_EVENTS };
    const found = await bounded(() => client.workflowService.getWorkflowExecutionHistoryReverse(request)).catch(
      (error: unknown) => {
        // Its retention has just run out.
        if ((error as { code?: unknown }).code !== NOT_FOUND) throw error;
      },
    );
    return readMarks(keyed, id, payloadsIn(found?.history).join(' '));
  }

  return {
    list,
    marksIn,
    async earlierMarks(id, run) {
      const earlier = (await list(`WorkflowId = ${JSON.stringify(id)}`, 2)).find((each) => each.run !== run);
      return earlier ? marksIn(id, earlier.run) : [];
    },
  };
}

/** The text of every payload, in whatever kind of event it stands. */
function payloadsIn(value: unknown): string[] {
  if (value instanceof Uint8Array) return [new TextDecoder().decode(value)];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(payloadsIn) : [];
}
