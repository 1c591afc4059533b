// A team's own Temporal activity as a tool.
import { randomUUID } from 'node:crypto';
import { accepted, type Accepted } from '../../../core/tool/accepted.ts';
import { defineTool } from '../../../core/tool/define.ts';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { Reconciled, Tool, ToolContext } from '../../../core/tool/types.ts';
import { reasonOf } from '../reason.ts';
import { lookUp, outcomeOf, start, type Execution } from './execution.ts';
import { timesOf, toolFields, type ActivityToolOptions } from './options.ts';

export type { ActivityToolOptions };

/** An activity that ends within this needs no polling. */
const QUICK_MS = 1000;

/** The activity is started once, after the claim, with one attempt. No Belayer worker is held while it runs. */
export function activityTool<Input, const Name extends string = string, Given = unknown, Result = unknown>(
  options: ActivityToolOptions<Input, Name, Given, Result>,
): Tool<Input, Result, Name, Given, Result> {
  const { taskQueue, activity, undoActivity } = options;
  const { requestMs, ...times } = timesOf(options);
  const own = toolFields(options, times);
  const isRead = own.effect === 'read';

  /** The task's id comes first, so that an operator can find its activities. */
  const executionOf = ({ task, idempotencyKey, phase }: ToolContext): Execution => ({
    id: `${task}:${idempotencyKey}`,
    name: (phase === 'undo' && undoActivity) || activity,
    taskQueue,
  });
  const begin = ({ id, name }: Execution, args: () => unknown[], { task, step }: ToolContext): Promise<void> =>
    start(
      name,
      { id, taskQueue, args: worked(args), summary: `Step \`${step}\` of \`${task}\``.slice(0, 200), ...times },
      requestMs,
    );

  async function apply(parameters: Input, context: ToolContext): Promise<Result | Accepted> {
    const execution = executionOf(context);
    // A check repeats a read under one key, and each of those must run. Its id comes back to `reconcile` as the handle.
    if (isRead) execution.id += `:${randomUUID().slice(0, 8)}`;
    await begin(execution, () => options.args?.(parameters) ?? [parameters], context);
    const found = await outcomeOf<Result>(execution, QUICK_MS).catch(() => undefined);
    if (found?.outcome === 'applied') return found.result as Result;
    if (found?.outcome === 'failed') throw new NotApplied(found.message);
    return accepted(execution.id);
  }

  /** It does not wait, since `reconcile` is asked about an undo only once that is known to be accepted. */
  async function undo(parameters: Input, result: Result, context: ToolContext): Promise<Accepted> {
    const execution = executionOf(context);
    await begin(execution, () => options.undoArgs?.(parameters, result) ?? [parameters, result], context);
    return accepted(execution.id);
  }

  /** Where Temporal cannot say what came of it, the tool's own `reconcile` may. */
  async function reconcile(parameters: Input, context: ToolContext): Promise<Reconciled<Result>> {
    if (context.phase === 'undo' && !undoActivity) return own.reconcile?.(parameters, context) ?? { outcome: 'unsure' };
    const execution = executionOf(context);
    if (isRead && typeof context.handle === 'string') execution.id = context.handle;
    const found = await lookUp<Result>(execution, requestMs);
    // Asked about an undo, a `reconcile` that looks only for the call would report that call as the undo's success.
    if (found.outcome !== 'unknown' || context.phase === 'undo') return found;
    const second = await own.reconcile?.(parameters, context);
    return second && second.outcome !== 'absent' && second.outcome !== 'unsure' ? second : found;
  }

  return defineTool({ ...own, apply, reconcile, ...(undoActivity !== undefined && { undo }) });
}

/** Nothing has been started yet, so an error here leaves no doubt. */
function worked(args: () => unknown[]): unknown[] {
  try {
    return args();
  } catch (error) {
    throw new NotApplied(`The activity's arguments could not be worked out: ${reasonOf(error)}`);
  }
}
