// The one safety net: a lost start, a lost wake, a reset and a breaker's reset all leave a task overdue.
import type { Logger } from 'pino';
import type { Run, Runs } from '../client/runs.ts';
import type { Workflows } from '../client/temporal.ts';
import type { Task } from '../core/task/types.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { takeOverdue } from '../ledger/tasks/due.ts';
import { liveTasksOf } from '../ledger/tasks/parents.ts';
import { readUnlessDamaged } from '../ledger/tasks/store.ts';
import { repeat } from './repeat.ts';

const EVERY_MS = 500;
const AT_ONCE = 50;
/** A terminated workflow says nothing, so Temporal is asked. */
const TERMINATIONS_EVERY_MS = 3000;
const MOST_TERMINATIONS = 1000;
/** Temporal lists a termination some time after it happened. */
const LISTING_LAG_MS = 60_000;

export async function sweep(ledger: Ledger, workflows: Workflows, log: Logger, signal: AbortSignal): Promise<void> {
  const loop = { name: 'The sweep', log, signal };

  async function withTask(id: string, act: (task: Task) => Promise<unknown> | false): Promise<void> {
    const task = (await readUnlessDamaged(ledger, id))?.task;
    if (task) await act(task);
  }

  /** Acts once on each run that `list` shows to have been cut off. */
  function watch(list: Runs['list'], act: (runs: Run[]) => Promise<void>): Promise<void> {
    let since = 0;
    let handled = new Set<string>();
    return repeat(loop, TERMINATIONS_EVERY_MS, async () => {
      const filter = `ExecutionStatus IN ('Terminated', 'TimedOut') AND CloseTime > '${new Date(since).toISOString()}'`;
      const runs = await list(filter, MOST_TERMINATIONS);
      await act(runs.filter(({ run }) => !handled.has(run)));
      // Only Temporal's own times are compared, so this worker's clock does not matter.
      since = Math.max(since, ...runs.map(({ closedAt }) => closedAt - LISTING_LAG_MS));
      handled = new Set(runs.map(({ run }) => run));
      return false;
    });
  }

  async function wakeTasks(runs: Run[]): Promise<void> {
    for (const { id } of runs) await withTask(id, (task) => task.stage !== 'ended' && workflows.wake(task));
  }

  /** A run that was cut off may be a task's parent, as in a reset, or its follower. */
  async function heedParents(runs: Run[]): Promise<void> {
    const parents = runs.flatMap(({ id, parent }) => (parent ? [id, parent] : [id]));
    for (const id of await liveTasksOf(ledger, parents))
      await withTask(
        id,
        async (task) => (await workflows.heedParent(task)) !== 'awaited' && workflows.wakeFollowers(task),
      );
  }

  const listIfAwaited: Runs['list'] = async (...query) =>
    (await liveTasksOf(ledger, 'any')).length > 0 ? workflows.runs.listAll(...query) : [];

  await Promise.all([
    repeat(loop, EVERY_MS, async () => {
      const ids = await takeOverdue(ledger, AT_ONCE);
      await Promise.all(ids.map((id) => withTask(id, (task) => workflows.wake(task))));
      return ids.length === AT_ONCE;
    }),
    watch(workflows.runs.list, wakeTasks),
    watch(listIfAwaited, heedParents),
  ]);
}
