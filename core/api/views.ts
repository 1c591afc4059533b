// The one view model: what the API returns is all that a terminal, a page or a message can show.
import { z } from 'zod';
import { tierSchema } from '../tool/define.ts';
import { EFFECTS } from '../tool/types.ts';
import { jsonObjectSchema, jsonSchema } from '../values/json-schema.ts';
import { END_STATUSES, REQUEST_KINDS, REQUEST_STATUSES, TASK_STATUSES } from '../values/names.ts';

const time = z.iso.datetime();
const stepIds = z.array(z.string());
const text = z.string().nullable();

export const taskStatusSchema = z.enum(TASK_STATUSES);
export type TaskStatus = z.output<typeof taskStatusSchema>;

const stepStatusSchema = z.union([
  z.enum([
    'pending',
    'awaiting_confirmation',
    'staged',
    'applying',
    'done',
    'failed',
    'unknown',
    'rejected',
    'denied',
    'expired',
    'cancelled',
    'skipped',
    'undone',
    'undo_failed',
  ]),
  z.templateLiteral(['blocked_by_step_', z.number()]),
]);
export type StepStatus = z.output<typeof stepStatusSchema>;

const confirmationSchema = z.enum(['none', 'soft', 'hard', 'multi_step']);

const flagSchema = z.object({ code: z.string(), message: z.string() }).meta({ id: 'Flag' });
export const moneyViewSchema = z
  .object({
    minor: z.number().describe("A whole number of the currency's smallest unit: 4800 is 48.00 USD, and 500 is 500 JPY"),
    currency: z.string().describe('Its ISO 4217 code'),
  })
  .meta({ id: 'Money' });
const detailsSchema = z.array(z.object({ label: z.string(), value: z.string() }));

export const stepViewSchema = z
  .object({
    step: z.int().describe('Its place in the plan, from 1'),
    id: z.string(),
    tool: z.string(),
    effect: z.enum(EFFECTS),
    tier: tierSchema.describe('A floor while `known_after` is not empty'),
    confirmation: confirmationSchema,
    status: stepStatusSchema,
    blocked_by: z.int().nullable().describe('The N of the status `blocked_by_step_N`'),
    summary: z.string(),
    parameters: jsonObjectSchema.describe('As submitted, or as last edited; references stay references'),
    resolved_parameters: jsonObjectSchema.nullable().describe('The real values, once all are known'),
    edited_from: jsonObjectSchema.nullable().describe('The real values before a person edited them'),
    known_after: stepIds.describe('Steps whose results the parameters still wait for'),
    reason: text,
    needs: stepIds,
    optional: z.boolean(),
    group: text,
    min_tier: tierSchema.nullable(),
    when: z.object({ ref: z.string(), equals: jsonSchema }).nullable(),
    flags: z.array(flagSchema),
    amount: text,
    amount_money: moneyViewSchema.nullable(),
    consequence: text,
    details: detailsSchema,
    diff: text,
    undo: text.describe('How it is taken back; null if it cannot be'),
    rollback_available: z.boolean().describe('It has an undo that is not used up or out of date'),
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
  })
  .meta({ id: 'Step' });
export type StepView = z.output<typeof stepViewSchema>;

export const requestKindSchema = z.enum(REQUEST_KINDS);
export type RequestKind = z.output<typeof requestKindSchema>;

export const requestStatusSchema = z.enum(REQUEST_STATUSES);

const stepTermsSchema = stepViewSchema
  .pick({
    effect: true,
    confirmation: true,
    known_after: true,
    reason: true,
    needs: true,
    optional: true,
    group: true,
    when: true,
    flags: true,
    cancel_window: true,
    verdict: true,
    why: true,
    batch: true,
    message: true,
  })
  .extend({ is_resolved: z.boolean().describe('False while the parameters are as written, references and all') })
  .meta({ id: 'StepTerms' });

const planTerms = {
  on_failure: z.enum(['rollback', 'ask', 'keep']),
  on_stop: z.enum(['keep', 'rollback']),
  total_confirmations_needed: z.int(),
  estimated_cost: text,
  estimated_cost_money: z.array(moneyViewSchema).describe('One total for each currency'),
};

const attemptSchema = z
  .object({
    at: time,
    step: z.string(),
    phase: z.enum(['apply', 'undo']),
    outcome: z.enum(['pending', 'done', 'failed', 'unknown']),
    error: text,
  })
  .meta({ id: 'Attempt' });

const limitLeftSchema = z
  .object({
    id: z.string(),
    max_amount_money: moneyViewSchema.nullable(),
    left_money: moneyViewSchema.nullable().describe("Null for a limit per call, or one that includes others' use"),
    left_calls: z.int().nullable().describe('The same, for a limit that counts calls'),
  })
  .meta({ id: 'LimitLeft' });

const requestItemSchema = z
  .object({
    step: z.string(),
    position: z.int().describe('Its place in the plan, from 1'),
    tool: z.string(),
    tier: tierSchema,
    summary: z.string(),
    parameters: jsonObjectSchema,
    details: detailsSchema,
    diff: text,
    consequence: text,
    undo: text,
    amount: text,
    amount_money: moneyViewSchema.nullable(),
    terms: stepTermsSchema.nullable().describe('In the review of a plan: the terms on which the step runs'),
  })
  .meta({ id: 'RequestItem' });
export type RequestItem = z.output<typeof requestItemSchema>;

const reviewedPlanSchema = z
  .object({
    ...planTerms,
    start_at: time.nullable(),
    earlier_steps: z
      .array(requestItemSchema.extend({ status: stepStatusSchema }).meta({ id: 'EarlierStep' }))
      .describe('The steps that ran under the plans that it replaces'),
  })
  .meta({ id: 'ReviewedPlan' });

const approversSchema = z.object({ role: text, quorum: z.int(), not_requester: z.boolean() });

const differenceSchema = z
  .object({
    cause: z.string().describe('What set the earlier plan back'),
    steps: z.array(
      z.object({
        change: z.enum(['added', 'changed', 'unchanged', 'dropped']),
        step: z.string(),
        replaces: text.describe('The step of the earlier plan whose place it takes'),
        tool: z.string(),
        tier: tierSchema,
        summary: z.string(),
        changes: z.array(z.string()),
      }),
    ),
  })
  .meta({ id: 'Difference' });
export type Difference = z.output<typeof differenceSchema>;

export const requestViewSchema = z
  .object({
    id: z.string(),
    task: z.string(),
    user: z.string(),
    requested_by: z.string(),
    agent: text,
    task_description: z.string(),
    kind: requestKindSchema,
    status: requestStatusSchema,
    actions: z.array(z.string()).describe('What a decision on it may say'),
    tier: tierSchema,
    digest: z.string(),
    summary: z.string(),
    items: z.array(requestItemSchema),
    plan: reviewedPlanSchema.nullable().describe('In the review of a plan: the plan as a whole'),
    difference: differenceSchema.nullable().describe('For a plan that replaces another: how they differ'),
    total_steps: z.int(),
    why: z.array(z.string()).describe('Why it needs a person'),
    if_later_failure: text.describe('What stands if a later step fails'),
    earlier_attempts: z.array(z.string()),
    attempts: z.array(attemptSchema).describe('`earlier_attempts` as data'),
    requester_reason: text.describe("The requester's own words: unverified"),
    limits: z.array(z.string()).describe('What is left of each limit'),
    limits_left: z.array(limitLeftSchema).describe('`limits` as data'),
    question: text,
    options: z.array(jsonSchema).nullable(),
    labels: z.array(z.string()).nullable().describe('One for each option'),
    default: jsonSchema.describe('The option to preselect, or null'),
    phase: z.enum(['apply', 'undo']).nullable().describe('Which call an unknown outcome is about'),
    text: z.string().describe('The whole prompt, ready to send to a chat'),
    phrase: text.describe('What the approver must type'),
    reauth_required: z.boolean().describe('The approver must have authenticated in the last 5 minutes'),
    approvers: z.array(approversSchema).describe('What the rules demand of those who approve'),
    votes: z.array(z.string()).describe('Who has approved so far, where a quorum is needed'),
    cancel_window: text.describe('How long the step is staged once approved'),
    flags: z.array(flagSchema),
    recommended: z.enum(['review', 'reject']),
    created_at: time,
    expires_at: time.nullable(),
    decision: z.object({ action: z.string(), by: z.string(), via: z.string(), at: time }).nullable(),
  })
  .meta({ id: 'Request' });
export type RequestView = z.output<typeof requestViewSchema>;

export const reportSchema = z
  .object({
    reason: z.enum(['completed', 'rejected', 'expired', 'cancelled', 'terminated', 'failed', 'denied']),
    message: z.string(),
    instead: text.describe('What can be done now'),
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
    created_at: time,
    start_at: time.nullable(),
    halted_by: text.describe('The breaker that holds it'),
    held_up: z
      .object({ message: z.string(), until: time.nullable().describe('When a person is asked, at the latest') })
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
