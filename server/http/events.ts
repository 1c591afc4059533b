import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { TaskView } from '../../core/api/views.ts';
import type { Refusal } from '../../core/errors/refusal.ts';
import { problemDocument } from './problem.ts';

/** Proxies close a connection that is silent for a minute or so. */
const HEARTBEAT_MS = 15_000;

/** Sends each task as an event named `task`, and a failure as a last event named `problem`. */
export function streamTasks(
  c: Context,
  tasks: AsyncIterable<TaskView>,
  explain: (error: unknown) => Refusal,
  onEnd: () => void,
): Response {
  c.header('x-accel-buffering', 'no');
  return streamSSE(c, async (stream) => {
    const beat = (): void => void stream.write(':\n\n');
    const heartbeat = setInterval(beat, HEARTBEAT_MS);
    beat();
    try {
      for await (const task of tasks) await stream.writeSSE({ event: 'task', data: JSON.stringify(task) });
    } catch (error) {
      await stream.writeSSE({ event: 'problem', data: JSON.stringify(problemDocument(explain(error))) });
    } finally {
      clearInterval(heartbeat);
      onEnd();
    }
  });
}
