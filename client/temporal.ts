// Starting and waking workflows. Not part of `belayer/client`, which runs in a browser.
import { WorkflowExecutionAlreadyStartedError, type Client } from '@temporalio/client';
import { LRUCache } from 'lru-cache';
import { WAKE_SIGNAL, WORKFLOW_TYPE, type Joined, type Resume, type Standing } from '../core/protocol.ts';
import type { OutsideCommand } from '../core/task/commands.ts';
import { hasCalled } from '../core/task/ending/abandon.ts';
import { markOf, seenIn, writeMark, type Seen } from '../core/task/restore/marks.ts';
import { versionIn } from '../core/task/stamps.ts';
import type { Task } from '../core/task/types.ts';
import type { Log } from '../core/tool/types.ts';
import type { Keyed } from '../core/values/hash.ts';
import { standingOf } from './parents.ts';
import { DEADLINE_MS, runsOf, unlessMissing, type Runs } from './runs.ts';

export interface Workflows {
  /** Signals the task's workflow, and starts a new run if none is running. Another application's is left alone. */
  wake(task: Task): Promise<void>;
  /** These two do not wait. The ledger has the change already, and the sweep makes up for what gets lost. */
  wakeSoon(task: Task): void;
  startSoon(task: Task): void;
  /** For a follower, which starts a new task's workflow as its own child. */
  startOf(task: Task): NonNullable<Joined['start']>;
  /** Cancels a task that its parent workflow no longer wants. `cancelled` is the id of a follower that was cancelled. */
  heedParent(task: Task, cancelled?: string): Promise<Standing | undefined>;
  /** Has each of the task's followers look at the task and its parent again. */
  wakeFollowers(task: Task): Promise<void>;
  runs: Runs;
  /** With the client of a worker in this process, that worker gets a new task in the answer to its start. */
  useWorker(client: Client | undefined): void;
  /** Resolves once what was begun has ended. */
  settled(): Promise<unknown>;
}

interface WorkflowsOptions {
  client: Client;
  /** The same without interceptors, so that looking around leaves no traces. */
  reader: Client;
  taskQueue: string;
  log: Log;
  keyed: Keyed;
  /** Tells the ledger what was found in Temporal. */
  tell(id: string, command: OutsideCommand, seen?: Seen): Promise<{ task: Task }>;
}

/** A run can close or begin between two calls. If that happens this often in a row, the sweep tries again. */
const MOST_TRIES = 3;

export function createWorkflows(options: WorkflowsOptions): Workflows {
  const { reader, taskQueue, log, keyed } = options;
  let { client } = options;
  const runs = runsOf(reader, taskQueue, keyed);
  /** By task, the run that is known to be its own. A signal always names its run, so it cannot reach a stranger. */
  const known = new LRUCache<string, string>({ max: 10_000 });
  const underWay = new Set<Promise<void>>();
  const bounded = <T>(call: () => Promise<T>): Promise<T> => client.withDeadline(Date.now() + DEADLINE_MS, call);
  const read = <T>(call: () => Promise<T>): Promise<T> => reader.withDeadline(Date.now() + DEADLINE_MS, call);
  const markFor = (task: Task): string => writeMark(keyed, task.id, markOf(task, task.changedAt ?? task.createdAt));
  const firstInput = (task: Task): Resume => ({ resume: true, mark: markFor(task) });

  async function signal(task: Task, run: string | undefined): Promise<boolean> {
    if (run === undefined) return false;
    known.set(task.id, run);
    const sent = bounded(() => client.workflow.getHandle(task.id, run).signal(WAKE_SIGNAL, markFor(task)));
    const isSent = await sent.then(() => true, unlessMissing);
    if (!isSent) known.delete(task.id);
    return isSent ?? false;
  }

  /** False if the id is taken. With `isFirst`, a run that has closed takes it too. */
  async function start(task: Task, input: Resume, isFirst: boolean): Promise<boolean> {
    try {
      const { firstExecutionRunId } = await bounded(() =>
        client.workflow.start(WORKFLOW_TYPE, {
          workflowId: task.id,
          workflowIdReusePolicy: isFirst ? 'REJECT_DUPLICATE' : 'ALLOW_DUPLICATE',
          taskQueue,
          args: [input],
          staticSummary: summaryOf(task),
          requestEagerStart: input.mark !== undefined && client !== options.client,
        }),
      );
      known.set(task.id, firstExecutionRunId);
      return true;
    } catch (error) {
      if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
      throw error;
    }
  }

  async function tryToWake(task: Task): Promise<boolean> {
    const { id } = task;
    if (await signal(task, known.get(id))) return true;
    const last = await read(() => reader.workflow.getHandle(id).describe()).catch(unlessMissing);
    const resume: Resume = { resume: true, told: [markFor(task)] };
    if (!last) return start(task, resume, true);
    const [isRunning, isOnQueue] = [last.status.name === 'RUNNING', last.taskQueue === taskQueue];
    const isTask = last.type === WORKFLOW_TYPE;
    const marks = isTask && !(isRunning && isOnQueue) ? await runs.marksIn(id, last.runId) : [];
    if (isTask && (isOnQueue || marks.length > 0)) {
      if (isRunning) return signal(task, last.runId);
      const heard = Math.max(0, ...marks.map(({ stamp }) => versionIn(stamp)));
      await options.tell(
        id,
        last.status.name === 'TERMINATED' ? { type: 'terminated', heard } : { type: 'compare' },
        seenIn(marks),
      );
    } else if (isRunning || !hasCalled(task)) {
      await options.tell(id, { type: 'displaced' });
      return true;
    }
    return start(task, resume, false);
  }

  async function wake(task: Task): Promise<void> {
    for (let tries = 0; tries < MOST_TRIES; tries += 1) if (await tryToWake(task)) return;
  }

  async function begin(task: Task): Promise<void> {
    if (!(await start(task, firstInput(task), true))) await wake(task);
  }

  async function heedParent(task: Task, cancelled?: string): Promise<Standing | undefined> {
    if (!task.parent || task.ending) return undefined;
    const standing = await standingOf(reader, task.parent, cancelled);
    if (standing === 'unwanted') soon(task, wake((await options.tell(task.id, { type: 'unwanted' })).task));
    return standing;
  }

  function soon({ id }: Task, work: Promise<unknown>): void {
    const tracked = work
      .catch(() => log.warn({ task: id }, 'Temporal was not reached. The sweep will wake the task.'))
      .then(() => void underWay.delete(tracked));
    underWay.add(tracked);
  }

  return {
    wake,
    wakeSoon: (task) => soon(task, wake(task)),
    startSoon: (task) => soon(task, begin(task)),
    startOf: (task) => ({ input: firstInput(task), summary: summaryOf(task) }),
    heedParent,
    async wakeFollowers({ parent }) {
      for (const { id } of parent?.followers ?? [])
        await read(() => reader.workflow.getHandle(id).signal(WAKE_SIGNAL)).catch(unlessMissing);
    },
    runs,
    useWorker(own) {
      client = own ?? options.client;
    },
    settled: () => Promise.all(underWay),
  };
}

/** The description is content, so the tools stand in for it. */
function summaryOf({ steps, user }: Task): string {
  const tools = [...new Set(steps.map(({ tool }) => `\`${tool}\``))];
  const count = steps.length === 1 ? '1 step' : `${steps.length} steps`;
  const full = `${count} for \`${user}\`: ${tools.slice(0, 4).join(', ')}${tools.length > 4 ? ' and more' : ''}`;
  return steps.length === 0 ? `A task for \`${user}\`` : full.length <= 200 ? full : count;
}
