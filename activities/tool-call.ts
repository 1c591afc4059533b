// Running a tool's function: its context, and its time limit.
import { idempotencyKey } from '../core/task/focus.ts';
import { phaseOf } from '../core/task/moves.ts';
import type { Step, Task } from '../core/task/types.ts';
import type { ToolContext } from '../core/tool/types.ts';
import { formatDuration } from '../core/values/duration.ts';
import type { Context } from './context.ts';

export class TimedOut extends Error {
  override readonly name = 'TimeoutError';
}

type Bare = Omit<ToolContext, 'signal'>;

export function toolContext({ log }: Context, task: Task, step: Step): Bare {
  let own: ToolContext['log'] | undefined;
  const method =
    (level: keyof ToolContext['log']): ToolContext['log']['info'] =>
    (fields, message) =>
      (own ??= log.child({ task: task.id, step: step.id, tool: step.tool }))[level](fields, message);
  return {
    task: task.id,
    step: step.id,
    user: task.user,
    session: task.session,
    idempotencyKey: idempotencyKey(task, step, phaseOf(step)),
    precondition: structuredClone(step.call?.precondition),
    saved: structuredClone(step.saved),
    log: { debug: method('debug'), info: method('info'), warn: method('warn'), error: method('error') },
    save: () => Promise.reject(new Error('Only apply and undo can save.')),
  };
}

/** Throws `TimedOut` at the limit whether or not the work heeds its signal. */
export async function withinTime<T>(
  ms: number,
  work: (signal: AbortSignal) => T | Promise<T>,
  shownMs: number = ms,
): Promise<T> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => {
        const error = new TimedOut(`There was no answer within ${formatDuration(shownMs)}.`);
        reject(error);
        controller.abort(error);
      },
      Math.min(ms, 2 ** 31 - 1),
    );
  });
  try {
    return await Promise.race([timeUp, (async () => work(controller.signal))()]);
  } finally {
    clearTimeout(timer);
  }
}
