import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import { BelayerError } from '../../core/refusal.ts';
import type { TaskView } from '../../core/view/schema.ts';
import { onStop } from '../signals.ts';

/** Long enough for a server to restart. */
const PATIENCE = { tries: 30, pauseMs: 1000 };

/** The first later version of a task that passes `matters`; undefined if `signal` aborts first. */
export async function nextChange(
  client: Client,
  from: TaskView,
  signal: AbortSignal,
  matters: (task: TaskView) => boolean = () => true,
): Promise<TaskView | undefined> {
  let { version } = from;
  let failures = 0;
  while (!signal.aborted) {
    try {
      const task = await client.task(from.id, { after: version }, signal);
      if (task.version > version && matters(task)) return task;
      [version, failures] = [task.version, 0];
    } catch (error) {
      if (signal.aborted) break;
      if (!(error instanceof BelayerError) || error.code !== 'unavailable' || ++failures > PATIENCE.tries) throw error;
      await sleep(PATIENCE.pauseMs);
    }
  }
  return undefined;
}

/** The task once its plan is built, or as it is if the wait is interrupted. */
export async function built(client: Client, task: TaskView): Promise<TaskView> {
  if (task.status !== 'planning') return task;
  const stop = onStop();
  try {
    return (await nextChange(client, task, stop.signal, ({ status }) => status !== 'planning')) ?? task;
  } finally {
    stop.release();
  }
}
