// The one view model: what the API returns is all that a terminal, a page or a message can show.
import { z } from 'zod';
import { tierSchema } from '../tool/define.ts';
import { EFFECTS } from '../tool/types.ts';
import { jsonObjectSchema, jsonSchema } from '../values/json-schema.ts';
import { END_STATUSES, TASK_STATUSES } from '../values/names.ts';
import { stepIds, text, time } from './parts.ts';
import { planTerms, requestViewSchema } from './requests.ts';
import { stepViewSchema } from './steps.ts';

export const taskStatusSchema = z.enum(TASK_STATUSES);
export type TaskStatus = z.output<typeof taskStatusSchema>;

export const reportSchema = z
  .object({
    reason: z.enum(['completed', 'rejected', 'expired', 'cancelled', 'terminated', 'failed', 'denied']),
    partial: z.boolean().describe('It completed, though a step or an item failed or was denied'),
    all_undone: z.boolean().describe('It had effects, and every one has been undone'),
    message: z.string(),
    instead: text.describe('What the service or the agent that submitted it can do now'),
    stands: stepIds,
    undone: stepIds,
    read: stepIds,
    failed: stepIds,
    not_run: stepIds,
  })
  .meta({ id: 'Report' });
export type Report = z.output<typeof reportSchema>;

export const taskViewSchema = z
  .object({
    id: z.string(),
    version: z.int(),
    status: taskStatusSchema,
    user: z.string(),
    session: z.string(),
    requested_by: z.string(),
    agent: text,
    goal: text,
    instruction: text.describe("The user's own words"),
    created_at: time,
    start_at: time.nullable(),
    halted_by: text.describe('The breaker that holds it'),
    held_up: z
      .object({
        kind: z
          .enum(['time', 'event', 'check', 'call', 'lock', 'limit', 'outcome', 'worker'])
          .describe('`call` is one that was accepted, and `outcome` one that is unknown'),
        message: z.string(),
        until: time
          .nullable()
          .describe('When the wait ends at the latest: the task then goes on, fails, or asks a person'),
        event: z.string().optional().describe('The name of the event'),
        holder: z
          .string()
          .optional()
          .describe('The task that has the lock. Only where one task is read, by someone who may see both'),
      })
      .nullable()
      .describe('What it waits for, where that is neither a person nor a window'),
    follows: text.describe('The task whose follow-up this is'),
    ended_at: time.nullable(),
    undo_until: time.nullable().describe('Set while an ended task has something to undo'),
    erased_at: time.nullable().describe('When its parameters, previews and results were erased'),
    plan: z.object({
      plan_id: z.string(),
      task_description: z.string(),
      ...planTerms,
      steps: z.array(stepViewSchema),
    }),
    request: requestViewSchema.nullable(),
    report: reportSchema.nullable(),
  })
  .meta({ id: 'Task' });
export type TaskView = z.output<typeof taskViewSchema>;

export const callResultSchema = z
  .object({
    status: z.enum(['done', 'pending', 'refused', 'unknown']),
    task: taskViewSchema,
    result: jsonSchema,
    message: text,
    instead: text,
  })
  .meta({ id: 'CallResult' });
export type CallResult = z.output<typeof callResultSchema>;

export const revealedSchema = z
  .object({
    items: z
      .array(z.object({ step: z.string(), label: z.string(), value: z.string() }))
      .describe('Each part of the request that a mask can be lifted from, in full'),
  })
  .meta({ id: 'Revealed' });
export type Revealed = z.output<typeof revealedSchema>;

export const cancelResultSchema = z
  .object({
    outcome: z.enum(['cancelled', 'too_late']),
    message: z.string().describe('What was stopped, and what was not'),
    task: taskViewSchema,
  })
  .meta({ id: 'CancelResult' });
export type CancelResult = z.output<typeof cancelResultSchema>;

export const toolViewSchema = z
  .object({
    name: z.string(),
    description: z.string(),
    input_schema: jsonObjectSchema,
    output_schema: jsonObjectSchema.nullable(),
    annotations: z.object({ readOnlyHint: z.boolean(), destructiveHint: z.boolean(), idempotentHint: z.boolean() }),
    effect: z.enum(EFFECTS),
    side_effect_tier: tierSchema.describe('The lowest tier that a call can have'),
    confirmation_required: z.boolean(),
    rollback_available: z.boolean(),
    cost_estimate: text,
    rate_limit: z.object({ max: z.int(), per: z.string() }).nullable(),
  })
  .meta({ id: 'Tool' });
export type ToolView = z.output<typeof toolViewSchema>;

export interface Page<Item> {
  items: Item[];
  /** The `cursor` of the next page, or null on the last. */
  next: string | null;
}

export function hasEnded(task: Pick<TaskView, 'status'>): boolean {
  return END_STATUSES.some((status) => status === task.status);
}
