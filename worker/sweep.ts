// The one safety net: a lost start, a lost wake, a reset and a breaker's reset all leave a task overdue.
import type { Logger } from 'pino';
import type { Workflows } from '../client/temporal.ts';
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
  async function wake(id: string, onlyIfLive: boolean): Promise<void> {
    const task = (await readUnlessDamaged(ledger, id))?.task;
    if (task && !(onlyIfLive && task.stage === 'ended')) await workflows.wake(task);
  }

  const loop = { name: 'The sweep', log, signal };
  let since = 0;
  let handled = new Set<string>();
  await Promise.all([
    repeat(loop, EVERY_MS, async () => {
      const ids = await takeOverdue(ledger, AT_ONCE);
      await Promise.all(ids.map((id) => wake(id, false)));
      return ids.length === AT_ONCE;
    }),
    repeat(loop, TERMINATIONS_EVERY_MS, async () => {
      const filter = `ExecutionStatus = 'Terminated' AND CloseTime > '${new Date(since).toISOString()}'`;
      const runs = await workflows.runs.list(filter, MOST_TERMINATIONS);
      for (const { id, run } of runs) if (!handled.has(run)) await wake(id, true);
      // Only Temporal's own times are compared, so this worker's clock does not matter.
      since = Math.max(since, ...runs.map(({ closedAt }) => closedAt - LISTING_LAG_MS));
      handled = new Set(runs.map(({ run }) => run));
      return false;
    }),
  ]);
}
