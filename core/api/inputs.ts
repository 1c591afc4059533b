// What callers send, apart from plans. Bodies ignore unknown fields only where noted.
import { z } from 'zod';
import { strictObject } from '../errors/problem.ts';
import { durationSchema } from '../values/duration.ts';
import { eventNameSchema, grantIdSchema, idSchema, stepIdSchema, userIdSchema } from '../values/ids.ts';
import { jsonObjectSchema, jsonSchema } from '../values/json-schema.ts';
import { requestKindSchema, requestStatusSchema } from './requests.ts';
import { auditSearch, taskSearch } from './search.ts';
import { itemStatusSchema } from './sets.ts';
import { viewSchema } from './summaries.ts';
import { taskStatusSchema } from './views.ts';

const delegation = {
  on_behalf_of: userIdSchema.optional().describe('For a service with the role `delegate`: the user it acts for'),
  authenticated_at: z.iso.datetime({ offset: true }).optional().describe('When that user last authenticated'),
};
export type Delegation = z.output<z.ZodObject<typeof delegation>>;

const actionSchema = z.enum([
  'approve',
  'reject',
  'edit',
  'answer',
  'retry',
  'rollback',
  'keep',
  'applied',
  'not_applied',
  'fixed',
]);
export type Action = z.output<typeof actionSchema>;

const grantTerms = {
  scope: jsonObjectSchema.describe(
    "Keys of a rule's `match`, with paths, recipients, hosts, parameters or amount_up_to",
  ),
  expires_in: z.string().describe('A duration, 30d at most'),
  max_uses: z.int().positive().optional(),
};

export const grantSchema = strictObject({
  id: grantIdSchema
    .optional()
    .describe('Makes a repeat harmless at any time. Without one, the same terms within 10 minutes are one grant'),
  tool: z.string(),
  user: userIdSchema.optional().describe('Whose calls it covers. Default: the caller'),
  ...grantTerms,
  ...delegation,
});
export type GrantOptions = z.input<typeof grantSchema>;

export const delegationSchema = strictObject(delegation);
export const readerSchema = strictObject({ on_behalf_of: delegation.on_behalf_of });
export type Reader = z.input<typeof readerSchema>;

const keysSchema = z.array(z.union([z.string(), z.number()]).transform(String)).min(1);

/** Unknown fields are ignored, a `by` among them: identity comes from authentication alone. */
export const decisionSchema = z
  .object({
    action: actionSchema,
    digest: z.string().optional().describe('Refused as `stale` if the request has another'),
    phrase: z.string().optional().describe('approve, at tier 4'),
    code: z.string().optional().describe('approve: a one-time code, where re-authentication is required'),
    grant: strictObject(grantTerms)
      .optional()
      .describe('approve: also allow such calls from now on. A parameter may be given masked, as the request shows it'),
    reason: z.string().max(10_000).optional().describe('reject'),
    rollback: z.boolean().optional().describe("reject: overrides the plan's `on_stop`"),
    parameters: jsonObjectSchema.optional().describe('edit: a JSON merge patch'),
    step: stepIdSchema.optional().describe('edit: which step'),
    edits: z
      .array(strictObject({ step: stepIdSchema, parameters: jsonObjectSchema.describe('A JSON merge patch') }))
      .min(1)
      .optional()
      .describe('edit: for several steps of a batch, in place of `step` and `parameters`. All are taken, or none'),
    leave_out: keysSchema.optional().describe("edit: the keys of a set's items that are not to run"),
    items: keysSchema
      .optional()
      .describe("applied, not_applied, fixed: the keys of the set's items that it is said of"),
    choice: jsonSchema.optional().describe('answer: one of the options, or its label'),
    answer: jsonSchema.optional().describe("answer: for a form, an object that fits the request's `schema`"),
    result: jsonSchema.optional().describe('applied: what the call would have returned'),
    ...delegation,
  })
  .meta({ id: 'Decision' });
export type Decision = z.input<typeof decisionSchema>;

export const cancelSchema = strictObject({
  step: stepIdSchema.optional().describe('The step that it is meant to stop, which the outcome is then about'),
  rollback: z.boolean().optional().describe("Default: the plan's `on_stop`"),
  ...delegation,
});
export type CancelOptions = z.input<typeof cancelSchema>;

export const releaseSchema = strictObject({
  step: stepIdSchema.describe('Named, so that a repeat cannot release the next step'),
  ...delegation,
});
export type ReleaseOptions = z.input<typeof releaseSchema>;

export const eventSchema = strictObject({
  name: eventNameSchema,
  data: jsonSchema.optional().describe('Becomes `data` in the result of the step that waits for it. 64 KiB at most'),
  id: idSchema.optional().describe('Makes a repeat harmless where a plan waits for the same name more than once'),
  ...delegation,
});
export type EventOptions = z.input<typeof eventSchema>;

export const undoSchema = strictObject({
  steps: z.array(stepIdSchema).min(1).optional().describe('Default: every step that can be undone'),
  ...delegation,
});
export type UndoOptions = z.input<typeof undoSchema>;

const paging = {
  limit: z.coerce.number<number>().int().min(1).max(1000).default(100),
  cursor: z.string().max(400).optional().describe('The `next` of the page before'),
};

export const itemFilterSchema = strictObject({
  status: itemStatusSchema.optional(),
  key: z.string().optional(),
  on_behalf_of: delegation.on_behalf_of,
  ...paging,
});
export type ItemFilter = z.input<typeof itemFilterSchema>;

export const itemQuerySchema = strictObject({
  ...itemFilterSchema.shape,
  format: z.enum(['json', 'csv']).optional().describe('A CSV holds every item from `cursor` on, with a row for each'),
});

const owners = { task: idSchema.optional(), user: userIdSchema.optional(), session: idSchema.optional() };

export const watchSchema = strictObject({
  after: z.coerce.number<number>().int().optional().describe('Wait for a version later than this'),
  until: z.enum(['request', 'end']).optional().describe('Wait for its end or, with `request`, for an open request too'),
  wait: durationSchema.prefault('30s').describe('At most this long, up to 5m'),
});
export type WatchOptions = z.input<typeof watchSchema>;

export const eventFilterSchema = strictObject({ ...owners, status: taskStatusSchema.optional() });
export type EventFilter = z.input<typeof eventFilterSchema>;

export const taskFilterSchema = strictObject({ ...eventFilterSchema.shape, ...taskSearch, ...paging });
export type TaskFilter = z.input<typeof taskFilterSchema>;

/** A query string has only text. */
const flagSchema = z.preprocess(
  (given: boolean | string) => (given === 'true' || given === 'false' ? given === 'true' : given),
  z.boolean({ error: 'This is neither true nor false.\nWrite true, or leave it out.' }),
) as z.ZodType<boolean, boolean>;

export const requestFilterSchema = strictObject({
  ...owners,
  status: requestStatusSchema.optional(),
  kind: requestKindSchema.optional(),
  flagged: flagSchema
    .optional()
    .describe('With `true`, only those with a flag that is an alarm. With `false`, only the others'),
  decidable: flagSchema
    .optional()
    .describe(
      'With `true`, only the open requests that the caller, or the user it acts for, can decide now. A page can then be empty and still have a `next`',
    ),
  on_behalf_of: delegation.on_behalf_of,
  ...paging,
});
export type RequestFilter = z.input<typeof requestFilterSchema>;

const view = (name: string) =>
  viewSchema.optional().describe(`With \`summary\`, each item is a \`${name}\`. Default: full`);
export const eventQuerySchema = strictObject({ ...eventFilterSchema.shape, view: view('TaskSummary') });
export const taskQuerySchema = strictObject({ ...taskFilterSchema.shape, view: view('TaskSummary') });
export const requestQuerySchema = strictObject({ ...requestFilterSchema.shape, view: view('RequestSummary') });

export const grantFilterSchema = strictObject({
  user: userIdSchema.optional(),
  tool: z.string().optional(),
  on_behalf_of: delegation.on_behalf_of,
  ...paging,
});
export type GrantFilter = z.input<typeof grantFilterSchema>;

export const limitFilterSchema = strictObject({
  ...owners,
  user: userIdSchema.optional().describe('Default: the caller'),
  agent: idSchema.optional(),
});
export type LimitFilter = z.input<typeof limitFilterSchema>;

export const gateHealthFilterSchema = strictObject({ window: durationSchema.prefault('30d') });
export type GateHealthFilter = z.input<typeof gateHealthFilterSchema>;

export const verifyFilterSchema = strictObject({ task: idSchema.optional() });
export type VerifyFilter = z.input<typeof verifyFilterSchema>;

export const acceptSchema = strictObject({
  digest: z.string().optional().describe('Refused as `stale` if the waiting manifest has another'),
});
export type AcceptOptions = z.input<typeof acceptSchema>;

export const auditFilterSchema = strictObject({
  ...owners,
  ...auditSearch,
  order: z.enum(['oldest', 'newest']).optional().describe('Which come first. Default: `oldest`'),
  on_behalf_of: delegation.on_behalf_of,
  ...paging,
});
export type AuditFilter = z.input<typeof auditFilterSchema>;
