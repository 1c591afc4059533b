import { activityInfo } from '@temporalio/activity';
import type { Logger } from 'pino';
import { SYSTEM, type Actor } from '../core/actor.ts';
import type { Reply, Turn, WorkKind } from '../core/protocol.ts';
import { BelayerError } from '../core/refusal.ts';
import type { Command } from '../core/task/commands.ts';
import { NO_TASK } from '../core/task/decide.ts';
import { next } from '../core/task/next.ts';
import type { Task } from '../core/task/types.ts';
import { progressOf } from '../core/view/progress.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { run, type Outcome, type RunOptions } from '../ledger/run.ts';
import { readTask } from '../ledger/tasks.ts';

export interface Dependencies {
  ledger: Ledger;
  log: Logger;
  publicUrl: string | undefined;
  searchable: boolean;
  wake(task: Task): void;
  /** Aborts when the worker begins to stop. */
  stopping: AbortSignal;
  /** Aborts once the worker has stopped. */
  stopped: AbortSignal;
}

/** One run of an activity, for one task. */
export interface Context extends Dependencies, Turn {
  id: string;
  startedAt: number;
}

export function contextOf(dependencies: Dependencies, turn: Turn): Context {
  const id = activityInfo().workflowExecution?.workflowId ?? '';
  return { ...dependencies, seen: turn.seen, dispatch: turn.dispatch, id, startedAt: performance.now() };
}

export function command(
  { ledger, id }: Context,
  given: Command,
  options?: RunOptions,
  actor: Actor = SYSTEM,
): Promise<Outcome> {
  return run(ledger, id, given, actor, options);
}

export function reply(context: Context, { task, now }: Pick<Outcome, 'task' | 'now'>): Reply {
  const { ledger, seen, publicUrl, searchable, startedAt, stopping } = context;
  const directive = next(task, now);
  return {
    // Local work would keep a stopping worker at it. Regular work is left to another.
    directive: stopping.aborted && 'local' in directive ? { ...directive, local: false } : directive,
    progress: progressOf(task, seen, ledger.settings.policy, publicUrl),
    searchable,
    tookMs: Math.round(performance.now() - startedAt),
  };
}

export async function sync(context: Context, lost: boolean = false): Promise<Reply> {
  return reply(context, await command(context, { type: lost ? 'lost' : 'sync', dispatch: context.dispatch }));
}

export async function taskOf({ ledger, id }: Context): Promise<Pick<Outcome, 'task' | 'now'>> {
  const { task, now } = await readTask(ledger, id);
  if (!task) throw new BelayerError(NO_TASK);
  return { task, now };
}

/** Spares tools a stale directive, which is answered with the current one. The ledger checks again when it counts. */
export async function ifDue(
  context: Context,
  kind: WorkKind,
  work: (task: Task, now: number) => Promise<Reply>,
): Promise<Reply> {
  const { task, now } = await taskOf(context);
  return task.dispatch === context.dispatch && next(task, now).kind === kind ? work(task, now) : sync(context);
}
