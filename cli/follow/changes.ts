import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../client/client.ts';
import type { TaskView } from '../../core/api/views.ts';
import { BelayerError } from '../../core/errors/refusal.ts';
import { print } from '../process/output.ts';
import { onStop } from '../process/signals.ts';
import { heldUpLines } from '../render/task.ts';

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

/** The task once its plan is built, or as it is if the wait is interrupted. What holds it up goes to standard error. */
export async function built(client: Client, task: TaskView): Promise<TaskView> {
  if (task.status !== 'planning') return task;
  const stop = onStop();
  let said: string | undefined;
  const isOver = (later: TaskView): boolean => {
    if (later.status !== 'planning') return true;
    if (later.held_up?.message !== said) print(heldUpLines(later), process.stderr);
    said = later.held_up?.message;
    return false;
  };
  try {
    isOver(task);
    return (await nextChange(client, task, stop.signal, isOver)) ?? task;
  } finally {
    stop.release();
  }
}
