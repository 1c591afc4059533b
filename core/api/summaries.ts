// What lists and events give with `view=summary`. A summary does not grow with its task's steps or content.
import { z } from 'zod';
import { requestKindSchema, requestViewSchema } from './requests.ts';
import { stepViewSchema } from './steps.ts';
import { taskViewSchema, type Page } from './views.ts';

export const viewSchema = z.enum(['full', 'summary']);

/** Added to a filter, it asks for summaries. */
export interface AsSummary {
  view: 'summary';
}

const task = taskViewSchema.shape;
const step = stepViewSchema.shape;
const CUT = 'At most 500 characters';

export const taskSummarySchema = z
  .object({
    id: task.id,
    version: task.version,
    status: task.status,
    user: task.user,
    session: task.session,
    requested_by: task.requested_by,
    agent: task.agent,
    title: z.string().describe(`Its description or, with none, the summary of its riskiest step. ${CUT}`),
    created_at: task.created_at,
    ended_at: task.ended_at,
    halted_by: task.halted_by,
    held_up: task.held_up,
    counts: z
      .object({ total: z.int(), done: z.int(), failed: z.int(), undone: z.int(), not_run: z.int() })
      .describe('Of its steps. Those that are still to come, under way or unknown are in `total` alone'),
    partial: z.boolean().describe('It completed, though a step or an item failed or was denied'),
    all_undone: z.boolean().describe('It had effects, and every one has been undone'),
    current: z
      .object({
        step: step.step,
        id: step.id,
        tool: step.tool,
        tier: step.tier,
        status: step.status,
        summary: z.string().describe(CUT),
        runs_at: step.runs_at,
        flags: step.flags,
        counts: step.counts,
      })
      .nullable()
      .describe('The step that is being run, undone or asked about'),
    request: z.object({ id: z.string(), kind: requestKindSchema }).nullable().describe('The open one'),
  })
  .meta({ id: 'TaskSummary' });
export type TaskSummary = z.output<typeof taskSummarySchema>;

export const requestSummarySchema = requestViewSchema
  .pick({ id: true, task: true, user: true, requested_by: true, kind: true, status: true, tier: true })
  .extend({
    summary: z.string().describe(CUT),
    amount: z.string().nullable().describe("What the calls of a confirmation come to. A set's `summary` says that"),
    flags: requestViewSchema.shape.flags,
    phase: requestViewSchema.shape.phase,
    votes: requestViewSchema.shape.votes,
    approvals: z
      .object({ counted: z.int(), needed: z.int() })
      .nullable()
      .describe('For a confirmation whose approvers a rule names: summed over all that the rules demand'),
    obstacle: z
      .string()
      .nullable()
      .describe('Why an open request does not need the caller, or the user it acts for, such as a later turn'),
    decision: requestViewSchema.shape.decision,
    created_at: requestViewSchema.shape.created_at,
    expires_at: requestViewSchema.shape.expires_at,
  })
  .meta({ id: 'RequestSummary' });
export type RequestSummary = z.output<typeof requestSummarySchema>;

export const totalSchema = z
  .int()
  .optional()
  .describe(
    'On the first page of open requests: how many fit the filter in all. With `decidable`, it is left out if more than 1,000 would have to be looked at',
  );

export interface CountedPage<Item> extends Page<Item> {
  /** On the first page of open requests: how many fit the filter in all. With `decidable`, only if at most 1,000 are open. */
  total?: number | undefined;
}
