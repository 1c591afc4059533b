import type { Routes } from '../../client/client.ts';
import type { TaskView } from '../../core/api/views.ts';
import type { Call } from '../../core/plan/schema.ts';
import { linkTo } from '../../core/view/link.ts';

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
  /** Lists `orders_refund` for `orders.refund`, since some hosts refuse every tool if one name has a dot. */
  plainNames: boolean;
}

/** Within the minute that MCP clients wait by default. */
export const USUAL_WAIT = '25s';

/** One call from the client, for as long as it is being answered. */
export interface Exchange {
  signal: AbortSignal;
  /** Tells the client what its call waits for. Undefined unless the client asked for progress. */
  progress: ((message: string) => void) | undefined;
}

const PROGRESS_EVERY_MS = 2000;

/** The task once `isEnough` holds, or as it is when the wait is over. */
export async function waitUntil(
  { routes, waitMs, url }: Caller,
  first: TaskView,
  isEnough: (task: TaskView) => boolean,
  { signal, progress }: Exchange,
): Promise<TaskView> {
  if (waitMs < 1 || isEnough(first)) return first;
  const until = performance.now() + waitMs;
  let task = first;
  const report = (): void => progress?.(`${stateOf(task)} ${linkTo(url, 'tasks', task.id)}`);
  report();
  const reporting = setInterval(report, PROGRESS_EVERY_MS);
  try {
    for (let left = waitMs; left >= 1 && !isEnough(task); left = until - performance.now()) {
      signal.throwIfAborted();
      task = await routes.task(task.id, { after: task.version, wait: `${Math.ceil(left)}ms` }, signal);
    }
    return task;
  } finally {
    clearInterval(reporting);
  }
}

function stateOf({ request, held_up, status }: TaskView): string {
  return request ? 'It waits for a person.' : (held_up?.message ?? `It is ${status.replaceAll('_', ' ')}.`);
}
