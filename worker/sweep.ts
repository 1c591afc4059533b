// The one safety net: a lost start, a lost wake, a reset and a breaker's reset all leave a task overdue.
import type { Logger } from 'pino';
import type { Runs } from '../client/runs.ts';
import type { Workflows } from '../client/temporal.ts';
import type { Task } from '../core/task/types.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { takeOverdue } from '../ledger/tasks/due.ts';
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
  const withTask = (act: (task: Task) => Promise<unknown> | false) => async (id: string) => {
    const task = (await readUnlessDamaged(ledger, id))?.task;
    if (task) await act(task);
  };
  const loop = { name: 'The sweep', log, signal };

  /** Acts once on each run that is cut off with one of these statuses. */
  function watch(list: Runs['list'], statuses: string, act: (id: string) => Promise<void>): Promise<void> {
    let since = 0;
    let handled = new Set<string>();
    return repeat(loop, TERMINATIONS_EVERY_MS, async () => {
      const filter = `ExecutionStatus IN (${statuses}) AND CloseTime > '${new Date(since).toISOString()}'`;
      const runs = await list(filter, MOST_TERMINATIONS);
      for (const { id, run } of runs) if (!handled.has(run)) await act(id);
      // Only Temporal's own times are compared, so this worker's clock does not matter.
      since = Math.max(since, ...runs.map(({ closedAt }) => closedAt - LISTING_LAG_MS));
      handled = new Set(runs.map(({ run }) => run));
      return false;
    });
  }

  const { list, listFollowers } = workflows.runs;
  await Promise.all([
    repeat(loop, EVERY_MS, async () => {
      const ids = await takeOverdue(ledger, AT_ONCE);
      await Promise.all(ids.map(withTask((task) => workflows.wake(task))));
      return ids.length === AT_ONCE;
    }),
    watch(
      list,
      "'Terminated'",
      withTask((task) => task.stage !== 'ended' && workflows.wake(task)),
    ),
    watch(
      listFollowers,
      "'Terminated', 'TimedOut'",
      withTask((task) => workflows.heedParent(task)),
    ),
  ]);
}
