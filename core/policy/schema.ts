import { z } from 'zod';
import { strictObject } from '../errors/problem.ts';
import { hostPatternSchema, tierSchema } from '../tool/define.ts';
import { EFFECTS } from '../tool/types.ts';
import { durationSchema, positiveDurationSchema } from '../values/duration.ts';
import { idSchema, userIdSchema } from '../values/ids.ts';
import { jsonObjectSchema } from '../values/json-schema.ts';
import { amountSchema } from '../values/money.ts';

const list = <Item extends z.ZodType>(item: Item): z.ZodOptional<z.ZodArray<Item>> =>
  z.array(item).min(1, 'An empty list would match nothing.\nAdd an entry, or remove the key.').optional();
const names = list(z.string().min(1));
const fact = z.boolean().optional();

/** One amount, or one for each currency. */
const amounts = z
  .union([z.string().transform((text) => [text]), z.array(z.string()).min(1)], {
    error: 'This is not an amount.\nWrite a number and a currency, such as 50.00 USD, or a list of those.',
  })
  .pipe(z.array(amountSchema))
  .optional();

export const matchSchema = strictObject({
  tools: names.describe('Names, in which * stands for anything'),
  effects: list(z.enum(EFFECTS)),
  categories: names,
  agents: names,
  users: names,
  paths: names.describe("Globs, relative to the pack's root"),
  recipients: names.describe('Addresses, in which * stands for anything'),
  hosts: list(hostPatternSchema).describe('The hosts of the links that are whole parameters, such as *.example.com'),
  parameters: jsonObjectSchema.optional().describe('Dotted names, each with its value or a list of values'),
  amount_over: amounts,
  amount_up_to: amounts,
  external: fact,
  shared: fact,
  bulk: fact,
  permanent: fact,
  contractual: fact,
  discloses_pii: fact,
});
export type Match = z.output<typeof matchSchema>;

const entry = { id: idSchema, off: z.boolean().optional().describe('Removes the default with this id') };
const selection = { tools: names, categories: names };

const demandSchema = strictObject({
  role: z
    .string()
    .nullish()
    .transform((role) => role ?? null),
  owners: z.boolean().optional().describe("One of the `owners` that the call's preview looks up"),
  quorum: z.int().positive().default(1),
  not_requester: z.boolean().default(false),
});

const ruleSchema = strictObject({
  ...entry,
  match: matchSchema.optional(),
  action: z.enum(['allow', 'deny']).optional(),
  reason: z.string().optional().describe('Shown with the verdict'),
  instead: z.string().optional().describe('What a denied caller can do'),
  tier: tierSchema.optional().describe('Raises the tier to at least this'),
  approvers: z
    .union([demandSchema, z.array(demandSchema).min(1)])
    .optional()
    .describe('Who must approve. A list is passed in order, by different people'),
  soft_window: durationSchema.optional(),
  cancel_window: durationSchema.optional(),
  cooling_off: durationSchema.optional(),
});
export type Rule = z.output<typeof ruleSchema>;

const limitSchema = strictObject({
  ...entry,
  ...selection,
  per: z.enum(['call', 'task', 'session', 'user', 'agent', 'global']).default('user'),
  window: positiveDurationSchema.optional().describe('Rolling. Default: for good'),
  max_calls: z.int().nonnegative().optional(),
  max_amount: amountSchema.optional(),
  on_exceed: z
    .enum(['deny', 'escalate', 'wait'])
    .default('deny')
    .describe('`wait` holds a call until the window has room'),
  instead: z.string().optional().describe('What a denied caller can do'),
});
export type Limit = z.output<typeof limitSchema> & {
  /** The name that its use is kept under, which an open ledger gives it. Default: its id. */
  counter?: string | undefined;
};

const breakerSchema = strictObject({
  ...entry,
  ...selection,
  window: positiveDurationSchema.prefault('1m'),
  max_calls: z.int().positive().optional().describe('The call after this many trips it'),
  max_failures: z.int().positive().optional().describe('This many failed or unknown calls trip it'),
});
export type Breaker = z.output<typeof breakerSchema> & {
  /** The name that its state and its counts are kept under, which an open ledger gives it. Default: its id. */
  counter?: string | undefined;
};

export const manifestSchema = strictObject({
  autonomy: z.enum(['read', 'draft', 'write']).default('read').describe('The highest effect that needs no person'),
  tools: z.array(z.string()).default(['*']),
  user: userIdSchema.optional().describe('Whom it acts for. Default: itself'),
  owner: z.string().optional(),
  review_by: z.iso.date('This is not a date.\nWrite one such as 2027-06-30.').optional(),
  risk: z.enum(['low', 'medium', 'high']).optional().describe('Caps the autonomy at write, draft or read'),
  plan_review: z.enum(['require', 'show']).default('require'),
  // It has no default, since the digest of a manifest that was accepted without it must stay the same.
  after_untrusted: z
    .enum(['flag', 'ask'])
    .optional()
    .describe('With `ask`, a person confirms every change once the session has read untrusted content. Default: flag'),
});
export type Manifest = z.output<typeof manifestSchema>;

const thresholdSchema = strictObject({
  typed_from: amountSchema.describe('From this amount a call is tier 4'),
  reauth_over: amountSchema.describe('Above this, the approver re-authenticates and cooling-off applies'),
  categories: names,
});

export const policySchema = strictObject({
  $schema: z.string().optional(),
  soft_window: durationSchema.prefault('5s'),
  cancel_window: durationSchema.prefault('5m'),
  cooling_off: durationSchema.prefault('10m'),
  requests_expire: positiveDurationSchema.prefault('24h'),
  stall_timeout: durationSchema
    .prefault('10m')
    .describe('How long a task waits for a worker that has its tool, or for `users`, before a person is asked'),
  reauth_within: positiveDurationSchema.prefault('5m'),
  undo_period: durationSchema.prefault('7d'),
  history_period: durationSchema
    .optional()
    .describe(
      "How long after a task's end its one-line summaries, amounts, decisions and search words are kept. They never go before the undo period ends. Default: 90d, or 0s in a ledger that began in format 1",
    ),
  audit_retention: durationSchema
    .refine((ms) => ms >= 90 * 24 * 3_600_000, 'Audit records are kept for 90 days at least.\nGive 90d or more.')
    .optional()
    .describe('Older audit records are removed. Default: they are kept for good'),
  repeat_window: durationSchema.prefault('10m'),
  unusual_multiple: z.number().gt(1).default(3),
  max_recipients: z.int().positive().default(10).describe('More distinct recipients make a call tier 4'),
  direct_signals: z
    .boolean()
    .optional()
    .describe(
      'Whether to trust whoever reaches Temporal. If not, signals only cancel and reject. Default: true on loopback, or with an API key or a client certificate',
    ),
  roles: z
    .array(z.string().min(1))
    .optional()
    .describe('Further roles that the identity provider may give, for plans to put questions to'),
  amounts: z.array(thresholdSchema).default([]),
  rules: z.array(ruleSchema).default([]),
  limits: z.array(limitSchema).default([]),
  breakers: z.array(breakerSchema).default([]),
  agents: z.record(idSchema, manifestSchema).default({}),
});
export type PolicyInput = z.input<typeof policySchema>;

/** Durations are milliseconds here, and the defaults have been merged in. `direct_signals` is settled once Temporal's address is known. */
export type Policy = Omit<z.output<typeof policySchema>, 'limits' | 'breakers'> & {
  limits: Limit[];
  breakers: Breaker[];
};
