import type { WatchOptions } from '../core/api/inputs.ts';
import { hasEnded, type TaskView } from '../core/api/views.ts';
import { check } from '../core/errors/problem.ts';
import { BelayerError, orRefuse, refusal } from '../core/errors/refusal.ts';
import { durationSchema } from '../core/values/duration.ts';
import type { Client, Routes, WaitOptions } from './client.ts';

/** Long enough for a server to restart. */
const PATIENCE_MS = 30_000;
const LONGEST_PAUSE_MS = 1000;
/** A longer timer overflows, and fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Adds the methods that wait, which need nothing but `task`. */
export function withWaits(routes: Routes): Client {
  return {
    ...routes,
    watch: (id, options) => versionsUntil(routes, id, undefined, options),
    waitForEnd: (id, options) => lastOf(versionsUntil(routes, id, 'end', options)),
    waitForRequest: async (id, options) => (await lastOf(versionsUntil(routes, id, 'request', options))).request,
  };
}

async function lastOf(versions: AsyncGenerator<TaskView, TaskView>): Promise<TaskView> {
  for (;;) {
    const { done, value } = await versions.next();
    if (done) return value;
  }
}

/** With `until`, the server leaves out the versions on the way there. */
async function* versionsUntil(
  routes: Routes,
  id: string,
  until: WatchOptions['until'],
  options: WaitOptions = {},
): AsyncGenerator<TaskView, TaskView> {
  const deadline = deadlineFor(id, options.timeout);
  const signal = options.signal ? AbortSignal.any([options.signal, deadline.signal]) : deadline.signal;
  try {
    // The first read is not repeated, so that a wrong address fails at once.
    let task = await routes.task(id, {}, signal);
    yield task;
    while (!hasEnded(task) && !(until === 'request' && task.request)) {
      const later = await nextVersion(routes, id, { after: task.version, until }, signal);
      if (later.version > task.version) yield (task = later);
    }
    return task;
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    deadline.clear();
  }
}

async function nextVersion(routes: Routes, id: string, watch: WatchOptions, signal: AbortSignal): Promise<TaskView> {
  let pausedMs = 0;
  for (;;) {
    signal.throwIfAborted();
    try {
      return await routes.task(id, { ...watch, wait: '30s' }, signal);
    } catch (error) {
      const isPassing = error instanceof BelayerError && error.code === 'unavailable' && pausedMs < PATIENCE_MS;
      if (!isPassing) throw error;
    }
    const pauseMs = Math.min(pausedMs + 50, LONGEST_PAUSE_MS);
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
    pausedMs += pauseMs;
  }
}

function deadlineFor(id: string, timeout: string | undefined): { signal: AbortSignal; clear(): void } {
  const controller = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const expire = (): void => {
    const remedy = 'The task goes on: wait again, or cancel it.';
    controller.abort(new BelayerError(refusal('timeout', `The wait for task ${id} ran out after ${timeout}.`, remedy)));
  };
  const arm = (ms: number): void => {
    const then = ms > LONGEST_TIMER_MS ? () => arm(ms - LONGEST_TIMER_MS) : expire;
    timer = setTimeout(then, Math.min(ms, LONGEST_TIMER_MS));
  };
  if (timeout !== undefined) arm(orRefuse(check(durationSchema, timeout, ['timeout']), 'bad_request', 'The wait'));
  return { signal: controller.signal, clear: () => clearTimeout(timer) };
}
