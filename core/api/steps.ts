// A step of a plan, as the API shows it.
import { z } from 'zod';
import { tierSchema } from '../tool/define.ts';
import { EFFECTS } from '../tool/types.ts';
import { jsonObjectSchema, jsonSchema } from '../values/json-schema.ts';
import { detailsSchema, flagSchema, moneyViewSchema, stepIds, stepStatusSchema, text, time } from './parts.ts';
import { countsSchema, setViewSchema } from './sets.ts';

const confirmationSchema = z.enum(['none', 'soft', 'hard', 'multi_step']);

const comparisonSchema = z.object({
  ref: z.string(),
  equals: jsonSchema.optional(),
  not_equals: jsonSchema.optional(),
  over: z.number().optional(),
  under: z.number().optional(),
});

const AS_WRITTEN = 'For a set, as it was written';

export const stepViewSchema = z
  .object({
    step: z.int().describe('Its place in the plan, from 1'),
    id: z.string(),
    tool: z.string().describe('For a step with no tool, `for_each`, `parallel` or `wait`'),
    effect: z.enum(EFFECTS),
    tier: tierSchema.describe('A floor while `known_after` is not empty'),
    confirmation: confirmationSchema,
    status: stepStatusSchema,
    blocked_by: z.int().nullable().describe('The N of the status `blocked_by_step_N`'),
    summary: z.string(),
    parameters: jsonObjectSchema.describe('As submitted, or as last edited; references stay references'),
    resolved_parameters: jsonObjectSchema.nullable().describe('The real values, once all are known'),
    edited_from: jsonObjectSchema.nullable().describe('The real values before a person edited them'),
    edited_by: z.array(z.string()),
    known_after: stepIds.describe('Steps whose results the parameters still wait for'),
    reason: text,
    needs: stepIds,
    optional: z.boolean(),
    group: text,
    min_tier: tierSchema.nullable(),
    when: comparisonSchema.nullable(),
    expect: comparisonSchema.extend({ within: z.string().optional(), every: z.string().optional() }).optional(),
    keep: z.boolean().optional(),
    wait: jsonObjectSchema.optional().describe('For a wait, as it was written'),
    flags: z.array(flagSchema),
    amount: text,
    amount_money: moneyViewSchema.nullable(),
    consequence: text,
    details: detailsSchema,
    diff: text,
    undo: text.describe('How it is taken back; null if it cannot be'),
    rollback_available: z.boolean().describe('It has an undo that is not used up or out of date'),
    undoing: z
      .enum(['queued', 'running', 'unknown'])
      .nullable()
      .describe('How far its undo has come, until that ends as `undone` or `undo_failed`'),
    approval: z
      .object({ by: z.array(z.string()), at: time, request: z.string() })
      .nullable()
      .describe('The people whose yes lets it run. A follow-up has that of the step which it follows'),
    cancel_window: text.describe('How long it is staged before it runs'),
    runs_at: time.nullable().describe('When the window ends, while it is staged'),
    verdict: z.object({ outcome: z.enum(['allow', 'confirm', 'deny']), rules: z.array(z.string()) }),
    why: z.array(z.string()).describe('The reasons for its tier, and for asking alone within a group'),
    batch: stepIds.describe('The steps that are confirmed together with it, itself included; empty if none'),
    follow_up: text.describe('The id of the task that follows it up'),
    superseded: z.boolean().describe('It came to nothing, and a later plan took its place'),
    attempts: z.int().describe('How many times the call went out'),
    result: jsonSchema,
    message: text,
    counts: countsSchema.optional().describe('Only a set has them. All are 0 until its turn comes'),
    set: setViewSchema.optional(),
    for_each: jsonSchema.optional().describe(`${AS_WRITTEN}. Null if the list is too long to show`),
    key: z.string().optional().describe(AS_WRITTEN),
    concurrency: z.int().optional().describe(AS_WRITTEN),
    max_failures: z.union([z.int(), z.string()]).optional().describe(AS_WRITTEN),
    steps: z.array(jsonObjectSchema).optional().describe(AS_WRITTEN),
    parallel: z.array(jsonObjectSchema).optional().describe(AS_WRITTEN),
    abridged: z
      .boolean()
      .optional()
      .describe(
        "The lists in `result` are cut short, because it is a large set's or feeds one. The set's items have the rest",
      ),
  })
  .meta({ id: 'Step' });
export type StepView = z.output<typeof stepViewSchema>;
