import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import type { Refusal } from '../../core/errors/refusal.ts';
import { problemDocument } from './problem.ts';

/** Proxies close a connection that is silent for a minute or so. */
const HEARTBEAT_MS = 15_000;

/** All streams are given a change as the same object, so it is turned into bytes once. */
const frames = new WeakMap<object, Uint8Array>();

function frameOf(task: object): Uint8Array {
  // JSON has no line break in it, so it is one line of data.
  const frame = frames.get(task) ?? Buffer.from(`event: task\ndata: ${JSON.stringify(task)}\n\n`);
  frames.set(task, frame);
  return frame;
}

/** Sends each task as an event named `task`, and a failure as a last event named `problem`. */
export function streamTasks(
  c: Context,
  tasks: AsyncIterable<object>,
  explain: (error: unknown) => Refusal,
  onEnd: () => void,
): Response {
  c.header('x-accel-buffering', 'no');
  return streamSSE(c, async (stream) => {
    const beat = (): void => void stream.write(':\n\n');
    const heartbeat = setInterval(beat, HEARTBEAT_MS);
    beat();
    try {
      for await (const task of tasks) await stream.write(frameOf(task));
    } catch (error) {
      await stream.writeSSE({ event: 'problem', data: JSON.stringify(problemDocument(explain(error))) });
    } finally {
      clearInterval(heartbeat);
      onEnd();
    }
  });
}
