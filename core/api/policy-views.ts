// The view model of what policy keeps in the ledger.
import { z } from 'zod';
import { jsonObjectSchema } from '../values/json-schema.ts';
import { moneyViewSchema } from './parts.ts';

const time = z.iso.datetime();
const text = z.string().nullable();
const names = z.array(z.string());

export const grantViewSchema = z
  .object({
    id: z.string(),
    tool: z.string(),
    user: z.string(),
    scope: jsonObjectSchema,
    status: z
      .enum(['active', 'suspended', 'used_up', 'expired', 'revoked'])
      .describe('`suspended` while its maker could not approve such a call'),
    uses: z.int().describe('Calls made under it, and calls that hold a use'),
    max_uses: z.int().nullable(),
    granted_by: z.string(),
    created_at: time,
    expires_at: time,
    revoked_by: text,
    may_revoke: z.boolean().describe('Whether it is active or suspended, and the caller may revoke it'),
  })
  .meta({ id: 'Grant' });
export type GrantView = z.output<typeof grantViewSchema>;

export const grantableSchema = z
  .object({ own: names.describe('For their own calls'), others: names.describe("For other users' calls") })
  .describe('The tools for which the caller could make a grant. A rule may still bar one for its scope or its user');
export type Grantable = z.output<typeof grantableSchema>;

export const breakerViewSchema = z
  .object({
    id: z.string(),
    summary: z.string().describe('When it trips, in words'),
    tools: names.describe('The tools that it halts'),
    window: z.string(),
    max_calls: z.int().nullable(),
    max_failures: z.int().nullable(),
    calls: z
      .int()
      .nullable()
      .describe(
        "In the window, since the last reset; null for ledger-restored, or if the caller may not see others' use",
      ),
    failures: z.int().nullable(),
    status: z.enum(['ok', 'tripped']),
    tripped_at: time.nullable(),
    tripped_by: text,
    may_trip: z.boolean().describe('Whether it is not tripped, and the caller may trip it'),
    may_reset: z.boolean().describe('Whether it is tripped, and the caller may reset it'),
  })
  .meta({ id: 'Breaker' });
export type BreakerView = z.output<typeof breakerViewSchema>;

const limitUseSchema = z
  .object({
    owner: text.describe('The user, session, task or agent; null for a global limit'),
    user: text.describe('For a session or a task among `fullest`: the user of its first task'),
    spent: z.string().describe('By calls that have gone out'),
    spent_money: moneyViewSchema.nullable(),
    spent_share: z.number(),
    reserved: z.string().describe('By calls that wait for a person or for their time, and may yet be dropped'),
    reserved_money: moneyViewSchema.nullable(),
    reserved_share: z.number(),
    share: z.number().describe('Both together as a part of the limit, where 1 is all of it'),
  })
  .meta({ id: 'LimitUse' });
export type LimitUse = z.output<typeof limitUseSchema>;

export const limitViewSchema = z
  .object({
    id: z.string(),
    tools: names,
    per: z.enum(['call', 'task', 'session', 'user', 'agent', 'global']),
    window: text,
    max_calls: z.int().nullable(),
    max_amount: text,
    max_amount_money: moneyViewSchema.nullable(),
    on_exceed: z.enum(['deny', 'escalate', 'wait']),
    summary: z.string().describe('The limit in words'),
    owner: text.describe('The user, session, task or agent whose use is shown'),
    used: text.describe(
      "Spent and reserved; null if the filter names nobody whom this limit counts, or it includes others' use that the caller may not see",
    ),
    used_money: moneyViewSchema.nullable().describe('Null also for a limit that counts calls'),
    share: z.number().nullable().describe('`used` as a part of the limit, where 1 is all of it'),
    use: limitUseSchema.nullable().describe('`used`, with what is spent apart from what is reserved'),
    fullest: z
      .array(limitUseSchema)
      .nullable()
      .describe(
        'The 5 that have used most, whatever the filter; null for a limit that is global or per call, and without the role approver, operator or auditor',
      ),
  })
  .meta({ id: 'Limit' });
export type LimitView = z.output<typeof limitViewSchema>;

export const agentViewSchema = z
  .object({
    id: z.string(),
    autonomy: z.enum(['read', 'draft', 'write']).describe('In force now'),
    tools: names.describe('The tools that it may call now'),
    user: z.string(),
    owner: text,
    risk: text,
    plan_review: z.enum(['require', 'show']),
    after_untrusted: z.enum(['flag', 'ask']),
    review_by: text,
    review_overdue: z.boolean(),
    widenings: names.describe('What its manifest asks for that no operator has accepted yet'),
    added_tools: names.describe('The tools that it could call once that is accepted, and cannot call now'),
    may_accept: z.boolean().describe('Whether there are widenings, and the caller may accept them'),
    digest: z.string().describe('Of the configured manifest'),
    accepted_by: text,
  })
  .meta({ id: 'Agent' });
export type AgentView = z.output<typeof agentViewSchema>;

const counts = {
  decisions: z.int().describe('Approvals and rejections. Each person counts once for a request, by their last answer'),
  approved: z.int(),
  edits: z.int().describe('Edits, and answers that left items out of a set. They are not among the decisions'),
};

const gateSchema = z.object({
  name: z.string(),
  ...counts,
  approval_rate: z.number().describe('0 where there are only edits'),
  median_ms: z.number().describe('From the request to its decision or its edit'),
  warning: text.describe('Set where the figures look like rubber-stamping'),
});
export type GateFigures = z.output<typeof gateSchema>;

export const gateHealthSchema = z
  .object({
    since: time,
    approvers: z.array(gateSchema).describe('Of confirmations and plan reviews'),
    tools: z.array(gateSchema).describe('Of confirmations. A batch or a set counts for each of its tools'),
    plans: gateSchema.nullable().describe('Of plan reviews; null if no person has answered one'),
    days: z.array(z.object({ day: z.iso.date(), ...counts })),
  })
  .meta({ id: 'GateHealth' });
export type GateHealth = z.output<typeof gateHealthSchema>;
