// The one table of routes, from which both the handlers and the OpenAPI document are made.
import { z } from 'zod';
import type { Routes } from '../../client/client.ts';
import { auditRecordSchema, auditVerificationSchema } from '../../core/api/audit.ts';
import * as inputs from '../../core/api/inputs.ts';
import { outlookOptionsSchema, outlookSchema } from '../../core/api/outlook.ts';
import * as policyViews from '../../core/api/policy-views.ts';
import { requestSummarySchema, taskSummarySchema, totalSchema } from '../../core/api/summaries.ts';
import { requestViewSchema } from '../../core/api/requests.ts';
import { itemViewSchema } from '../../core/api/sets.ts';
import * as views from '../../core/api/views.ts';
import type { Code } from '../../core/errors/refusal.ts';
import { callSchema, submissionSchema } from '../../core/plan/schema.ts';

interface Route {
  /** The method and the path. Its parameters are written as `{id}`. */
  at: `${'GET' | 'POST'} /v1/${string}`;
  summary: string;
  /** The query of a GET, or the body of a POST. */
  input?: z.ZodObject;
  output: z.ZodType;
  /** Its output with `view=summary`. */
  brief?: z.ZodType;
  /** It also answers as CSV. */
  isTable?: true;
  /** Beyond those that any route can give. */
  refusals?: Code[];
}

function page(item: z.ZodType, more: z.ZodRawShape = {}): z.ZodType {
  const next = z.string().nullable().describe('The `cursor` of the next page, or null on the last');
  return z.object({ items: z.array(item), next, ...more }).meta({ id: `${item.meta()?.id}Page` });
}

const task = views.taskViewSchema;
const items = { input: inputs.itemQuerySchema, output: page(itemViewSchema), isTable: true } as const;

/** Each route calls the method of its name with the path's parameters, then its input, then a signal. */
const ROUTES: Record<keyof Routes, Route> = {
  submit: {
    at: 'POST /v1/tasks',
    summary: 'Submit a task. Answers 201 if it is new, and 200 if its id and content were submitted before',
    input: submissionSchema,
    output: task,
    refusals: ['forbidden', 'id_conflict', 'invalid_plan'],
  },
  call: {
    at: 'POST /v1/calls',
    summary: 'Make one guarded call, as a one-step task with no plan review. Repeating its id goes on waiting',
    input: callSchema,
    output: views.callResultSchema,
    refusals: ['forbidden', 'id_conflict', 'invalid_plan'],
  },
  tasks: {
    at: 'GET /v1/tasks',
    summary: 'List tasks, newest first',
    input: inputs.taskQuerySchema,
    output: page(task),
    brief: page(taskSummarySchema),
  },
  task: {
    at: 'GET /v1/tasks/{id}',
    summary: 'Read a task, or wait for it to change',
    input: inputs.watchSchema,
    output: task,
  },
  events: {
    at: 'GET /v1/events',
    summary: 'Stream tasks as they change, as server-sent events named `task`',
    input: inputs.eventQuerySchema,
    output: task,
    brief: taskSummarySchema,
  },
  outlook: {
    at: 'POST /v1/tasks/{id}/outlook',
    summary: 'Learn which actions on a task are open to the caller, and what each would lead to. It changes nothing',
    input: outlookOptionsSchema,
    output: outlookSchema,
    refusals: ['invalid_decision'],
  },
  cancel: {
    at: 'POST /v1/tasks/{id}/cancel',
    summary: 'Cancel a task. A repeat gets the first outcome',
    input: inputs.cancelSchema,
    output: views.cancelResultSchema,
    refusals: ['forbidden'],
  },
  release: {
    at: 'POST /v1/tasks/{id}/release',
    summary: "End a staged step's cancel window now",
    input: inputs.releaseSchema,
    output: task,
    refusals: ['forbidden', 'not_staged'],
  },
  undo: {
    at: 'POST /v1/tasks/{id}/undo',
    summary: 'Undo steps of a task that has ended',
    input: inputs.undoSchema,
    output: task,
    refusals: ['forbidden', 'not_ended', 'not_undoable'],
  },
  sendEvent: {
    at: 'POST /v1/tasks/{id}/events',
    summary: 'Send a task an event that one of its steps waits for, or will',
    input: inputs.eventSchema,
    output: task,
    refusals: ['forbidden', 'stale', 'invalid_parameters'],
  },
  items: { at: 'GET /v1/tasks/{id}/steps/{step}/items', summary: "List a set's items, as they are now", ...items },
  requests: {
    at: 'GET /v1/requests',
    summary: 'List requests, oldest first',
    input: inputs.requestQuerySchema,
    output: page(requestViewSchema, { total: totalSchema }),
    brief: page(requestSummarySchema, { total: totalSchema }),
    refusals: ['forbidden'],
  },
  request: {
    at: 'GET /v1/requests/{id}',
    summary: 'Read a request',
    input: inputs.readerSchema,
    output: requestViewSchema,
  },
  requestItems: {
    at: 'GET /v1/requests/{id}/items',
    summary: 'List the items that a request about a set shows',
    ...items,
  },
  decide: {
    at: 'POST /v1/requests/{id}/decision',
    summary: 'Decide a request',
    input: inputs.decisionSchema,
    output: task,
    refusals: [
      'forbidden',
      'reauth_required',
      'already_decided',
      'stale',
      'expired',
      'wrong_phrase',
      'invalid_parameters',
      'invalid_decision',
      'invalid_grant',
    ],
  },
  reveal: {
    at: 'POST /v1/requests/{id}/reveal',
    summary: "Reveal what an open request's masks hide",
    input: inputs.delegationSchema,
    output: views.revealedSchema,
    refusals: ['forbidden', 'already_decided', 'stale', 'expired'],
  },
  tools: { at: 'GET /v1/tools', summary: 'List the tools', output: page(views.toolViewSchema) },
  audit: {
    at: 'GET /v1/audit',
    summary: 'List audit records',
    input: inputs.auditFilterSchema,
    output: page(auditRecordSchema),
    refusals: ['forbidden'],
  },
  verifyAudit: {
    at: 'GET /v1/audit/verify',
    summary: 'Look for audit records that were changed or removed',
    input: inputs.verifyFilterSchema,
    output: auditVerificationSchema,
    refusals: ['forbidden'],
  },
  grants: {
    at: 'GET /v1/grants',
    summary: 'List grants, newest first',
    input: inputs.grantFilterSchema,
    output: page(policyViews.grantViewSchema, { may_grant: policyViews.grantableSchema }),
    refusals: ['forbidden'],
  },
  grant: {
    at: 'POST /v1/grants',
    summary: 'Allow calls within a scope, for a time',
    input: inputs.grantSchema,
    output: policyViews.grantViewSchema,
    refusals: ['forbidden', 'invalid_grant', 'id_conflict'],
  },
  revokeGrant: {
    at: 'POST /v1/grants/{id}/revoke',
    summary: 'Revoke a grant',
    input: inputs.delegationSchema,
    output: policyViews.grantViewSchema,
    refusals: ['forbidden'],
  },
  breakers: { at: 'GET /v1/breakers', summary: 'List the breakers', output: page(policyViews.breakerViewSchema) },
  tripBreaker: {
    at: 'POST /v1/breakers/{id}/trip',
    summary: 'Trip a breaker, which halts its tools',
    output: policyViews.breakerViewSchema,
    refusals: ['forbidden'],
  },
  resetBreaker: {
    at: 'POST /v1/breakers/{id}/reset',
    summary: 'Reset a breaker, so that halted tasks go on',
    output: policyViews.breakerViewSchema,
    refusals: ['forbidden'],
  },
  limits: {
    at: 'GET /v1/limits',
    summary: 'List the limits, with how much of each is used',
    input: inputs.limitFilterSchema,
    output: page(policyViews.limitViewSchema),
    refusals: ['forbidden'],
  },
  agents: { at: 'GET /v1/agents', summary: "List the agents' manifests", output: page(policyViews.agentViewSchema) },
  acceptAgent: {
    at: 'POST /v1/agents/{id}/accept',
    summary: 'Let a manifest that widens take effect',
    input: inputs.acceptSchema,
    output: policyViews.agentViewSchema,
    refusals: ['forbidden', 'stale'],
  },
  gateHealth: {
    at: 'GET /v1/gate-health',
    summary: 'Volume, approval rate and time to decide, for each approver and tool',
    input: inputs.gateHealthFilterSchema,
    output: policyViews.gateHealthSchema,
    refusals: ['forbidden'],
  },
};

export interface Operation extends Route {
  name: keyof Routes;
  method: string;
  path: string;
  /** The names of the path's parameters. */
  slots: string[];
}

export const OPERATIONS: Operation[] = Object.entries(ROUTES).map(([name, route]) => {
  const [method = '', path = ''] = route.at.split(' ');
  return { ...route, name: name as keyof Routes, method, path, slots: path.match(/(?<=\{)\w+/g) ?? [] };
});
