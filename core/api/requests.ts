// A question put to a person, as the API shows it.
import { z } from 'zod';
import { tierSchema } from '../tool/define.ts';
import { jsonObjectSchema, jsonSchema } from '../values/json-schema.ts';
import { REQUEST_KINDS, REQUEST_STATUSES } from '../values/names.ts';
import { detailsSchema, flagSchema, moneyViewSchema, stepStatusSchema, text, time } from './parts.ts';
import { setReviewSchema } from './sets.ts';
import { stepViewSchema } from './steps.ts';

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
    expect: true,
    keep: true,
    flags: true,
    cancel_window: true,
    verdict: true,
    why: true,
    batch: true,
    message: true,
  })
  .extend({ is_resolved: z.boolean().describe('False while the parameters are as written, references and all') })
  .meta({ id: 'StepTerms' });

export const planTerms = {
  on_failure: z.enum(['rollback', 'ask', 'keep']),
  on_stop: z.enum(['keep', 'rollback']),
  locks: z.array(z.string()).optional(),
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
    edited: z
      .object({ by: z.array(z.string()), was: z.array(z.object({ name: z.string(), value: jsonSchema.optional() })) })
      .optional()
      .describe('Who edited the call, and each parameter that they changed, with the value that it had if it had one'),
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

const approversSchema = z.object({
  role: text,
  quorum: z.int(),
  not_requester: z.boolean(),
  approved_by: z.array(z.string()).describe('Whose approvals were counted for this demand'),
  is_due: z.boolean().describe('It is not met yet, and its turn has come'),
  owners: z.array(z.string()).optional().describe('Only these people count'),
  stage: z
    .object({ of: z.string(), number: z.int() })
    .optional()
    .describe('Its place, from 1, in a list that is passed in order'),
});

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
    instruction: text.describe('What the user asked for in their own words, as they or a service gave it'),
    kind: requestKindSchema,
    status: requestStatusSchema,
    actions: z.array(z.string()).describe('What a decision on it may say'),
    tier: tierSchema,
    digest: z.string(),
    summary: z.string(),
    items: z.array(requestItemSchema).describe('Its steps. A set is one entry, and its own items are paged'),
    set: setReviewSchema.optional().describe("Only in a request about a set's items"),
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
    schema: jsonObjectSchema.optional().describe('For a form: the flat JSON Schema of its answer'),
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
    recommended: z.enum(['review', 'reject']).describe('`reject` if a flag is an alarm, and not only context'),
    created_at: time,
    expires_at: time.nullable(),
    decision: z
      .object({
        action: z.string(),
        by: z.string(),
        via: z.string(),
        at: time,
        reason: z.string().optional().describe('What the person gave with a rejection'),
        answer: z
          .string()
          .optional()
          .describe("In words: the option or the form's values, or the items of a set that it was said of"),
      })
      .nullable(),
    followed: z
      .array(z.string())
      .optional()
      .describe('What has become of its steps and its task, in words. Only where a closed request is read by its id'),
  })
  .meta({ id: 'Request' });
export type RequestView = z.output<typeof requestViewSchema>;
