import { activityInfo } from '@temporalio/activity';
import type { Logger } from 'pino';
import { SYSTEM, type Actor } from '../core/actor.ts';
import type { Directive, Joined, Reply, Standing, Turn } from '../core/protocol.ts';
import type { Command } from '../core/task/commands.ts';
import { stepAt, stepNamed } from '../core/task/focus.ts';
import { next } from '../core/task/next.ts';
import { itemAround, itemsOf } from '../core/task/pages.ts';
import { markOf, readMarks, writeMark, type Mark, type Seen } from '../core/task/restore/marks.ts';
import type { Step, Task } from '../core/task/types.ts';
import { progressOf } from '../core/view/progress.ts';
import { loadLarge } from '../ledger/large/load.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { run, type Outcome, type RunOptions } from '../ledger/run.ts';
import { readTask } from '../ledger/tasks/store.ts';
import type { Capacity } from './capacity.ts';

export interface Dependencies {
  ledger: Ledger;
  log: Logger;
  publicUrl: string | undefined;
  /** Whether the namespace has the search attributes yet. */
  searchable: () => boolean;
  capacity: Capacity;
  /** By task, the slow work that has outlived its local activity. */
  handedOver: Map<string, Promise<Reply>>;
  /** Work that may have killed a worker takes turns. This resolves when the next may begin. */
  suspects: { turn: Promise<unknown> };
  wake(task: Task): void;
  wakeNow(task: Task): Promise<void>;
  startOf(task: Task): NonNullable<Joined['start']>;
  /** Cancels a task that its parent workflow no longer wants. */
  heedParent: (task: Task, cancelled?: string) => Promise<Standing | undefined>;
  /** The latest marks in the history of one of the task's runs. */
  marksIn: (id: string, run: string) => Promise<Mark[]>;
  /** The marks that the task's runs before this one have left in Temporal. */
  earlierMarks(id: string, run: string): Promise<Mark[]>;
  /** Aborts when the worker begins to stop. */
  stopping: AbortSignal;
  /** Aborts once the worker has stopped. */
  stopped: AbortSignal;
}

/** One run of an activity, for one task. */
export interface Context extends Dependencies, Pick<Turn, 'seen' | 'dispatch'> {
  id: string;
  /** The id of its workflow's run. */
  runId: string;
  startedAt: number;
  isLocal: boolean;
  /** In whose name slots are taken. Default: the task's. */
  holder?: string;
  /** Each command brings it up to date, so that the next one finds out if the ledger has lost that command. */
  marks: Seen;
  /** When its work was handed out, by the ledger's clock, and up to when its wakes are known, by `performance.now()`. */
  handed?: { task: Task; at: number; heardAt: number } | undefined;
}

export function contextOf(dependencies: Dependencies, { seen, dispatch, mark, told = [] }: Turn): Context {
  const { workflowExecution, isLocal } = activityInfo();
  const id = workflowExecution?.workflowId ?? '';
  const read = (text: string = ''): Mark[] => readMarks(dependencies.ledger.keyed, id, text);
  const marks = { own: read(mark)[0], told: read(told.join(' ')), isFirstRun: false };
  return {
    ...dependencies,
    seen,
    dispatch,
    id,
    runId: workflowExecution?.runId ?? '',
    startedAt: performance.now(),
    isLocal,
    marks,
  };
}

export async function command(
  { ledger, id, marks }: Context,
  given: Command,
  options?: RunOptions,
  actor: Actor = SYSTEM,
): Promise<Outcome> {
  const seen = { ...marks };
  const outcome = await run(ledger, id, given, actor, { ...options, seen });
  // Marks that were heard of meanwhile are kept for the next command.
  const told = marks.told.filter((mark) => !seen.told.includes(mark));
  Object.assign(marks, { own: markOf(outcome.task, outcome.now), told, isFirstRun: true } satisfies Seen);
  return outcome;
}

export type Found = Pick<Outcome, 'task' | 'now'>;

export function reply(context: Context, { task, now }: Found, directive: Directive = next(task, now)): Reply {
  const { ledger, id, seen, publicUrl, searchable, startedAt, stopping, handedOver } = context;
  // Local work would keep a stopping worker at it, or run beside the work that was handed over.
  const mustQueue = 'local' in directive && (stopping.aborted || handedOver.has(id));
  return {
    directive: mustQueue ? { ...directive, local: false } : directive,
    progress: progressOf(task, seen, ledger.settings.policy, publicUrl),
    mark: writeMark(ledger.keyed, id, markOf(task, now, directive)),
    searchable: searchable(),
    tookMs: Math.round(performance.now() - startedAt),
  };
}

export async function sync(context: Context, lost: boolean = false): Promise<Reply> {
  return reply(context, await command(context, { type: lost ? 'lost' : 'sync', dispatch: context.dispatch }));
}

/** Loads the large values of a step, and of all that it can refer to, before a tool's code is given them. */
export function loadFor({ ledger }: Context, task: Task, step: Step): Promise<void> {
  const sources = step.refers
    .flatMap((id) => stepNamed(task, id) ?? [])
    .flatMap((source) => [source, ...itemsOf(task, source).flat()]);
  return loadLarge(ledger, [...(itemAround(task, step) ?? [stepAt(task, step.index)]), ...sources]);
}

/** If the ledger lacks the task, the command throws, once it has noted whether that shows a restore. */
export async function taskOf(context: Context): Promise<Found> {
  const { task, now } = await readTask(context.ledger, context.id);
  return task ? { task, now } : command(context, { type: 'compare' });
}
