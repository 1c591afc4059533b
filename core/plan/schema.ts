import { z } from 'zod';
import { strictObject } from '../errors/problem.ts';
import { levelSchema } from '../policy/user.ts';
import { flagInputSchema, tierSchema } from '../tool/define.ts';
import { durationSchema, durationTextSchema } from '../values/duration.ts';
import { idSchema, stepIdSchema, taskIdSchema, userIdSchema } from '../values/ids.ts';
import { jsonObjectSchema, jsonSchema } from '../values/json-schema.ts';
import { MAX_AT_ONCE } from './bounds.ts';
import { COMPARATORS, type Comparison } from './comparison.ts';
import { findExpressions } from './references.ts';

const comparison = {
  ref: z.string(),
  equals: jsonSchema.optional(),
  not_equals: jsonSchema.optional(),
  over: z.number().optional(),
  under: z.number().optional(),
};
const comparesOnce = (given: Comparison): boolean =>
  COMPARATORS.filter((name) => given[name] !== undefined).length === 1;
const ONE_COMPARISON = 'This needs exactly one comparison.\nGive one of equals, not_equals, over and under.';
const comparesPlainly = ({ equals, not_equals: other }: Comparison): boolean =>
  findExpressions(equals ?? other ?? null).expressions.length === 0;
const PLAIN_VALUE =
  'A comparison takes a plain value, not a reference.\nGive the earlier result to a read as a parameter, and compare what that read says of it.';

const expectSchema = strictObject({
  ...comparison,
  within: durationTextSchema.optional().describe('The read is repeated until it holds, for this long at most'),
  every: durationTextSchema.optional().describe('With `within`: the pause between reads. Default: 10s'),
})
  .refine(comparesOnce, ONE_COMPARISON)
  .refine(comparesPlainly, PLAIN_VALUE)
  .refine(
    ({ within, every }) => within !== undefined || every === undefined,
    'It would never be repeated.\nAdd within, or remove every.',
  );

const toolStep = {
  id: stepIdSchema.optional().describe('Default: step_N, counting from 1'),
  tool: z.string(),
  parameters: jsonObjectSchema.default({}).describe('May hold { $ref: step.path } and { $text: "… {{step.path}}" }'),
  reason: z.string().nullish().describe('Shown to the approver, marked as unverified'),
  needs: z.array(stepIdSchema).default([]).describe('Earlier steps that must be done'),
  optional: z.boolean().default(false).describe('The plan goes on if this step is not done'),
  min_tier: tierSchema.nullish(),
  flags: z.array(flagInputSchema).default([]),
  when: strictObject(comparison)
    .refine(comparesOnce, ONE_COMPARISON)
    .refine(comparesPlainly, PLAIN_VALUE)
    .nullish()
    .describe('The step is skipped unless it holds'),
  expect: expectSchema.optional().describe('On a read: the step fails unless this holds of its result'),
  keep: z.boolean().optional().describe('A rollback leaves it standing, with its undo on offer'),
};

const innerStepsSchema = z
  .array(strictObject(toolStep).meta({ id: 'SetStep' }))
  .min(1, 'A set needs a step.\nAdd one, such as { tool: email.send, parameters: … }.')
  .max(MAX_AT_ONCE, `A set holds ${MAX_AT_ONCE} steps at most.\nSplit it, or use for_each for many calls of one tool.`);

const NOT_A_BUDGET = 'This is neither a count nor a share.\nWrite a whole number such as 5, or a share such as "10%".';

/** A field that came after the first release has no default, since defaults are part of a submission's fingerprint. */
export const stepSchema = strictObject({
  ...toolStep,
  tool: z.string().optional().describe('A tool, or `ask`. A step has one of `tool`, `for_each`, `parallel` and `wait`'),
  wait: jsonObjectSchema.optional().describe('One of { for: 30d }, { until: TIME } and { event: NAME, timeout: 14d }'),
  group: z.string().nullish(),
  for_each: jsonSchema
    .optional()
    .describe('A list, or { $ref: step.path } to one. `steps` run for each entry, which they know as `item`'),
  steps: innerStepsSchema.optional().describe('With for_each: what is done for each item, in order'),
  key: z
    .string()
    .min(1)
    .optional()
    .describe('With for_each: the field that names an item. Default: its position, from 1'),
  concurrency: z
    .int()
    .min(1)
    .max(MAX_AT_ONCE)
    .optional()
    .describe('With for_each: how many items are under way at once. Default: 1'),
  max_failures: z
    .union(
      [z.int(NOT_A_BUDGET).nonnegative(NOT_A_BUDGET), z.string().regex(/^(100|\d{1,2}(\.\d+)?)%$/, NOT_A_BUDGET)],
      { error: NOT_A_BUDGET },
    )
    .optional()
    .describe('How many items of a set may fail before the set does, such as 5 or "10%". Default: 0'),
  parallel: innerStepsSchema.optional().describe('Steps that are reviewed together and begun at once'),
}).meta({ id: 'PlanStep' });

export const planSchema = strictObject({
  $schema: z.string().optional(),
  task_description: z.string().default(''),
  on_failure: z.enum(['rollback', 'ask', 'keep']).default('rollback'),
  on_stop: z.enum(['keep', 'rollback']).default('keep'),
  locks: z
    .array(
      z
        .string()
        .min(1)
        .max(200)
        .refine(
          (name) => !name.includes('{{'),
          "A lock's name is never filled in.\nWrite it out, or have a recipe build it.",
        ),
    )
    .max(32)
    .optional()
    .describe('Names such as deploy:api. Tasks that share one run one at a time, in the order in which they came'),
  steps: z.array(stepSchema).min(1, 'A plan needs a step.\nAdd one, such as { tool: email.send, parameters: … }.'),
}).meta({ id: 'Plan' });
export type Plan = z.input<typeof planSchema>;

const ownership = {
  id: taskIdSchema.optional().describe('Makes a repeat harmless. Default: a random id'),
  user: userIdSchema.optional().describe('Whom the task is for. Default: the caller'),
  session: idSchema.optional().describe("Default: the task's id"),
  agent: idSchema.optional().describe('Lets a service submit for an agent'),
  instruction: z
    .string()
    .max(20_000, 'The instruction is over the limit of 20,000 characters.\nGive only what the user asked for.')
    .optional()
    .describe("The user's own words, whose values are not flagged. Never from an agent. Default: a person's `goal`"),
};

export const submissionSchema = strictObject({
  ...ownership,
  apply: z.boolean().default(false).describe("Skips the plan's review, and never a step's confirmation"),
  start_at: z.iso.datetime({ offset: true }).optional().describe('The plan is built now; no step runs before this'),
  confirmation_level: levelSchema.optional().describe("Default: the user's own. An agent can only tighten it"),
  plan: planSchema.optional().describe('Give one of `plan`, `recipe` and `goal`'),
  recipe: z.string().optional().describe('The name of a recipe in the config'),
  input: jsonObjectSchema.optional().describe("The recipe's input"),
  goal: z
    .string()
    .regex(/\S/, 'The goal is empty.\nSay what should be done.')
    .max(20_000, 'The goal is over the limit of 20,000 characters.\nShorten it.')
    .optional()
    .describe("What should be done, in words, for the config's planner"),
}).meta({ id: 'Submission' });
export type Submission = z.input<typeof submissionSchema>;

export const callSchema = strictObject({
  ...ownership,
  tool: z.string(),
  parameters: jsonObjectSchema.default({}).describe('Plain data: $ref and $text mean nothing here'),
  reason: z.string().optional(),
  wait: durationSchema.prefault('30s').describe('How long to wait for the outcome, up to 5m'),
}).meta({ id: 'Call' });
export type Call = z.input<typeof callSchema>;
