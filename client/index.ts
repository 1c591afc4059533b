import type { AnyConfig } from '../core/typed/config.ts';
import { parseDuration } from '../core/values/duration.ts';
import type { ClientFor } from './client.ts';
import { createTransport, type ConnectOptions } from './transport.ts';
import { withWaits } from './waits.ts';

export type { AuditRecord, AuditVerification } from '../core/api/audit.ts';
export type {
  AcceptOptions,
  Action,
  AuditFilter,
  CancelOptions,
  Decision,
  Delegation,
  EventFilter,
  EventOptions,
  GateHealthFilter,
  GrantFilter,
  GrantOptions,
  ItemFilter,
  LimitFilter,
  ReleaseOptions,
  RequestFilter,
  TaskFilter,
  UndoOptions,
  VerifyFilter,
  WatchOptions,
} from '../core/api/inputs.ts';
export type { Offer, Outlook, OutlookOptions } from '../core/api/outlook.ts';
export type { StepStatus } from '../core/api/parts.ts';
export type { RequestItem, RequestKind, RequestView } from '../core/api/requests.ts';
export type { Counts, ItemCall, ItemStatus, ItemView, SetReview } from '../core/api/sets.ts';
export type { StepView } from '../core/api/steps.ts';
export type { Call, Plan, Submission } from '../core/plan/schema.ts';
export type { Problem } from '../core/errors/problem.ts';
export { BelayerError, type Code, type Refusal } from '../core/errors/refusal.ts';
export type { AgentView, BreakerView, GateHealth, GrantView, LimitView } from '../core/api/policy-views.ts';
export type { RequestSummary, TaskSummary } from '../core/api/summaries.ts';
export {
  hasEnded,
  type CallResult,
  type CancelResult,
  type Page,
  type Report,
  type Revealed,
  type TaskStatus,
  type TaskView,
  type ToolView,
} from '../core/api/views.ts';
export type { PlanBuilder, PlanOptions, PlanResults, SetResult, TypedPlan } from '../core/typed/builder.ts';
export type { AnyConfig, RecipeInput, RecipeName, ToolName, ToolParameters, ToolResult } from '../core/typed/config.ts';
export { definePlan } from '../core/typed/define-plan.ts';
export type { OrRef, Ref, RefTo, Step } from '../core/typed/ref.ts';
export type { TypedCall, TypedCallResult, TypedSubmission } from '../core/typed/submission.ts';
export type { Client, ClientFor, TypedClient, WaitOptions } from './client.ts';
export type { ConnectOptions } from './transport.ts';

const segment = encodeURIComponent;

/** Node's `fetch` gives up after five minutes with no answer, so the longest wait ends just before. */
function withinPatience<Input extends { wait?: string } | undefined>(input: Input): Input {
  const isLong = typeof input?.wait === 'string' && (parseDuration(input.wait) ?? 0) > 290_000;
  return isLong ? { ...input, wait: '290s' } : input;
}

/**
 * A client of a Belayer server, for Node or a browser. Nothing is sent until a method is called.
 * With `connect<typeof config>`, `submit` and `call` are checked against that config's recipes and tools.
 */
export function connect<C extends AnyConfig = AnyConfig>(options: ConnectOptions): ClientFor<C> {
  const http = createTransport(options);
  return withWaits({
    submit: (submission) => http.post('/v1/tasks', submission),
    call: (call, signal) => http.post('/v1/calls', withinPatience(call), signal),
    tasks: (filter?: object) => http.get<never>('/v1/tasks', filter),
    task: (id, watch, signal) => http.get(`/v1/tasks/${segment(id)}`, withinPatience(watch), signal),
    events: (filter?: object, signal?: AbortSignal) => http.stream<never>('/v1/events', filter, signal),
    outlook: (id, body) => http.post(`/v1/tasks/${segment(id)}/outlook`, body),
    cancel: (id, body) => http.post(`/v1/tasks/${segment(id)}/cancel`, body),
    release: (id, body) => http.post(`/v1/tasks/${segment(id)}/release`, body),
    undo: (id, body) => http.post(`/v1/tasks/${segment(id)}/undo`, body),
    sendEvent: (id, event) => http.post(`/v1/tasks/${segment(id)}/events`, event),
    items: (id, step, filter) => http.get(`/v1/tasks/${segment(id)}/steps/${segment(step)}/items`, filter),
    requests: (filter?: object) => http.get<never>('/v1/requests', filter),
    request: (id, options) => http.get(`/v1/requests/${segment(id)}`, options),
    requestItems: (id, filter) => http.get(`/v1/requests/${segment(id)}/items`, filter),
    decide: (id, decision) => http.post(`/v1/requests/${segment(id)}/decision`, decision),
    reveal: (id, body) => http.post(`/v1/requests/${segment(id)}/reveal`, body),
    tools: () => http.get('/v1/tools'),
    audit: (filter) => http.get('/v1/audit', filter),
    verifyAudit: (filter) => http.get('/v1/audit/verify', filter),
    grants: (filter) => http.get('/v1/grants', filter),
    grant: (body) => http.post('/v1/grants', body),
    revokeGrant: (id, body) => http.post(`/v1/grants/${segment(id)}/revoke`, body),
    breakers: () => http.get('/v1/breakers'),
    tripBreaker: (id) => http.post(`/v1/breakers/${segment(id)}/trip`),
    resetBreaker: (id) => http.post(`/v1/breakers/${segment(id)}/reset`),
    limits: (filter) => http.get('/v1/limits', filter),
    agents: () => http.get('/v1/agents'),
    acceptAgent: (id, body) => http.post(`/v1/agents/${segment(id)}/accept`, body),
    gateHealth: (filter) => http.get('/v1/gate-health', filter),
  }) as ClientFor<C>;
}
