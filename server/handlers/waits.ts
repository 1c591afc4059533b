import type { TaskView } from '../../core/api/views.ts';
import { refuse } from '../../core/errors/refusal.ts';
import type { Task } from '../../core/task/types.ts';
import type { Change } from '../../ledger/tasks/changes.ts';
import { showTask } from '../../ledger/tasks/show.ts';
import { visibleTask, type Caller } from './caller.ts';
import { Feed } from './feed.ts';

const LONGEST_WAIT_MS = 5 * 60_000;

/** The task once it is ready, or as it is when the time is up. */
export async function waitUntil(
  caller: Caller,
  id: string,
  isReady: (task: Task) => boolean,
  ms: number,
  signal?: AbortSignal,
  mayBeReady: (change: Change) => boolean = () => true,
): Promise<TaskView> {
  const feed = new Feed(caller, signal, (change) => change.id === id && mayBeReady(change));
  const timer = setTimeout(feed.close, Math.min(ms, LONGEST_WAIT_MS));
  try {
    let found = await visibleTask(caller, id);
    while (!isReady(found.task) && (await feed.next()) !== undefined) found = await visibleTask(caller, id);
    signal?.throwIfAborted();
    // The time is up, and changes may have been passed over.
    if (!isReady(found.task) && !caller.stopping.aborted) found = await visibleTask(caller, id);
    if (!isReady(found.task) && caller.stopping.aborted)
      refuse('unavailable', 'This Belayer is stopping.', 'The task is kept: ask again.');
    return await showTask(caller.ledger, found);
  } finally {
    clearTimeout(timer);
    feed.close();
  }
}
