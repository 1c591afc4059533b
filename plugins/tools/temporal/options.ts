import { z } from 'zod';
import { check, problem } from '../../../core/errors/problem.ts';
import { BelayerError, invalid } from '../../../core/errors/refusal.ts';
import { functionSchema } from '../../../core/tool/define.ts';
import type { Tool } from '../../../core/tool/types.ts';
import { positiveDurationSchema } from '../../../core/values/duration.ts';

export interface ActivityFields<Input, Result> {
  /** The one that the activity's workers poll, in Belayer's namespace. */
  taskQueue: string;
  /** The activity's name, as its worker registers it. */
  activity: string;
  /** The activity that takes it back, in place of `undo`. */
  undoActivity?: string;
  /** The activity's arguments. Default: the parameters, as the only one. */
  args?(parameters: Input): unknown[];
  /** Those of `undoActivity`. Default: the parameters, and then the result. */
  undoArgs?(parameters: Input, result: Result): unknown[];
  /** If no worker takes it within this, it has failed. Default: `5m`, or its time limit if that is shorter. */
  startWithin?: string;
  /** For an activity that heartbeats: its worker counts as dead after this long without a beat. Default: none. */
  heartbeatTimeout?: string;
}

/** The activity's time limit is `finishWithin`, or else `timeout`, or else an hour. Its result's type is that of `output`. */
export type ActivityToolOptions<Input, Name extends string, Given, Result> = ActivityFields<Input, NoInfer<Result>> &
  Omit<Tool<Input, NoInfer<Result>, Name, Given, Result>, 'apply'>;

const [MINUTE_MS, HOUR_MS] = [60_000, 3_600_000];
/** For each request to Temporal. */
const REQUEST_MS = 10_000;

const nameSchema = z.string().min(1, 'This is empty.\nGive a name.');
const fieldsSchema = z.object({
  taskQueue: nameSchema,
  activity: nameSchema,
  undoActivity: nameSchema.optional(),
  args: functionSchema.optional(),
  undoArgs: functionSchema.optional(),
  startWithin: positiveDurationSchema.optional(),
  heartbeatTimeout: positiveDurationSchema.optional(),
  finishWithin: positiveDurationSchema.optional(),
  timeout: positiveDurationSchema.optional(),
});

type Times = Record<'scheduleToStartTimeout' | 'startToCloseTimeout', number> & { heartbeatTimeout?: number };

/** Checks the fields that are not `defineTool`'s, and gives the activity's timeouts. */
export function timesOf(options: {
  name: string;
  undo?: unknown;
  undoActivity?: unknown;
}): Times & { requestMs: number } {
  const checked = check(fieldsSchema, options);
  const problems = [
    ...(checked.ok ? [] : checked.problems),
    ...('apply' in options
      ? [problem(['apply'], 'The activity is what applies it.', 'Remove this, or use defineTool.')]
      : []),
    ...(options.undo && options.undoActivity
      ? [problem(['undo'], 'There is an undoActivity too.', 'Keep one of them.')]
      : []),
  ];
  if (!checked.ok || problems.length > 0)
    throw new BelayerError(invalid('invalid_config', `The tool ${options.name}`, problems));
  const { finishWithin, timeout, startWithin, heartbeatTimeout } = checked.value;
  const limit = finishWithin ?? timeout ?? HOUR_MS;
  return {
    startToCloseTimeout: limit,
    scheduleToStartTimeout: startWithin ?? Math.min(5 * MINUTE_MS, limit),
    heartbeatTimeout,
    requestMs: Math.min(timeout ?? REQUEST_MS, REQUEST_MS),
  };
}

/** The fields that go to `defineTool`. Belayer gives up after Temporal, which knows whether a worker took the activity. */
export function toolFields<Options extends object>(
  options: Options,
  times: Times,
): Omit<Options, keyof ActivityFields<never, never>> {
  const rest = Object.entries(options).filter(([name]) => name === 'timeout' || !(name in fieldsSchema.shape));
  const finishWithin = `${times.scheduleToStartTimeout + times.startToCloseTimeout + MINUTE_MS}ms`;
  return { ...Object.fromEntries(rest), finishWithin } as Options;
}
