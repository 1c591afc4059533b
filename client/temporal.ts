// Starting and waking workflows. Not part of `belayer/client`, which runs in a browser.
import {
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
  type Client,
  type WorkflowHandle,
  type WorkflowOptions,
} from '@temporalio/client';
import { WAKE_SIGNAL, WORKFLOW_TYPE } from '../core/protocol.ts';
import type { Task } from '../core/task/types.ts';
import type { Log } from '../core/tool/types.ts';

export interface Workflows {
  /** Signals the task's workflow, and starts a new run if none is running. */
  wake(task: Task): Promise<void>;
  /** These two do not wait. The ledger has the change already, and the sweep makes up for what gets lost. */
  wakeSoon(task: Task): void;
  startSoon(task: Task): void;
  terminatedSince(time: number): Promise<{ id: string; run: string }[]>;
  /** With the client of a worker in this process, that worker gets a new task in the answer to its start. */
  useWorker(client: Client | undefined): void;
  /** Resolves once what was begun has ended. */
  settled(): Promise<unknown>;
}

interface WorkflowsOptions {
  client: Client;
  taskQueue: string;
  log: Log;
  /** Called before a run is started in place of one that was terminated. */
  onTerminated(id: string, at: number): Promise<unknown>;
}

const DEADLINE_MS = 5000;
const MOST_TERMINATIONS = 1000;

export function createWorkflows(options: WorkflowsOptions): Workflows {
  const { taskQueue, log } = options;
  let { client } = options;
  const underWay = new Set<Promise<void>>();
  const bounded = <T>(call: () => Promise<T>): Promise<T> => client.withDeadline(Date.now() + DEADLINE_MS, call);
  const runOf = (task: Task): WorkflowOptions & { args: [unknown] } => ({
    workflowId: task.id,
    taskQueue,
    args: [{ resume: true }],
    staticSummary: summaryOf(task),
  });

  async function wake(task: Task): Promise<void> {
    const handle = (): WorkflowHandle => client.workflow.getHandle(task.id);
    if (await bounded(() => handle().signal(WAKE_SIGNAL)).then(() => true, unlessMissing)) return;
    const last = await bounded(() => handle().describe()).catch(unlessMissing);
    if (last?.status.name === 'TERMINATED')
      await options.onTerminated(task.id, last.closeTime?.getTime() ?? Date.now());
    await bounded(() =>
      client.workflow.signalWithStart(WORKFLOW_TYPE, { ...runOf(task), signal: WAKE_SIGNAL, signalArgs: [] }),
    );
  }

  function soon({ id }: Task, work: Promise<unknown>): void {
    const tracked = work
      .catch((error: unknown) => {
        if (!(error instanceof WorkflowExecutionAlreadyStartedError))
          log.warn({ task: id }, 'Temporal was not reached. The sweep will wake the task.');
      })
      .then(() => void underWay.delete(tracked));
    underWay.add(tracked);
  }

  return {
    wake,
    wakeSoon: (task) => soon(task, wake(task)),
    startSoon: (task) =>
      soon(
        task,
        bounded(() =>
          client.workflow.start(WORKFLOW_TYPE, { ...runOf(task), requestEagerStart: client !== options.client }),
        ),
      ),
    useWorker(own) {
      client = own ?? options.client;
    },
    settled: () => Promise.all(underWay),
    terminatedSince: (time) =>
      bounded(async () => {
        const query = `WorkflowType = '${WORKFLOW_TYPE}' AND ExecutionStatus = 'Terminated' AND CloseTime > '${new Date(time).toISOString()}'`;
        const runs = [];
        for await (const found of client.workflow.list({ query })) {
          if (found.taskQueue === taskQueue) runs.push({ id: found.workflowId, run: found.runId });
          if (runs.length === MOST_TERMINATIONS) break;
        }
        return runs;
      }),
  };
}

function unlessMissing(error: unknown): undefined {
  if (!(error instanceof WorkflowNotFoundError)) throw error;
}

/** The description is content, so the tools stand in for it. */
function summaryOf({ steps, user }: Task): string {
  const tools = [...new Set(steps.map(({ tool }) => `\`${tool}\``))];
  const count = steps.length === 1 ? '1 step' : `${steps.length} steps`;
  const full = `${count} for \`${user}\`: ${tools.slice(0, 4).join(', ')}${tools.length > 4 ? ' and more' : ''}`;
  return steps.length === 0 ? `A task for \`${user}\`` : full.length <= 200 ? full : count;
}
