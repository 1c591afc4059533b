import type { Routes } from '../../client/client.ts';
import type { Call } from '../../core/plan/schema.ts';
import type { TaskView } from '../../core/view/schema.ts';

/** One MCP client's way into Belayer. It has no method that decides a request. */
export interface Caller {
  routes: Pick<Routes, 'tools' | 'call' | 'submit' | 'task' | 'cancel'>;
  /** Known to this caller alone, and the same across restarts. It keys the ids of its calls. */
  secret: string | Uint8Array;
  /** Where people reach the server. */
  url: string;
  terms: Pick<Call, 'user' | 'agent'>;
  /** How long a call waits before it answers `pending`. */
  waitMs: number;
  /** Lists `orders_refund` for `orders.refund`, for hosts that take no dots. */
  plainNames: boolean;
}

/** Within the minute that MCP clients wait by default. */
export const USUAL_WAIT = '25s';

/** The task once `isEnough` holds, or as it is when the wait is over. */
export async function waitUntil(
  { routes, waitMs }: Caller,
  first: TaskView,
  isEnough: (task: TaskView) => boolean,
  signal: AbortSignal,
): Promise<TaskView> {
  const until = performance.now() + waitMs;
  let task = first;
  for (let left = waitMs; left >= 1 && !isEnough(task); left = until - performance.now()) {
    signal.throwIfAborted();
    task = await routes.task(task.id, { after: task.version, wait: `${Math.ceil(left)}ms` }, signal);
  }
  return task;
}
