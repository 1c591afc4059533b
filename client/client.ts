import type { AuditRecord, AuditVerification } from '../core/api/audit.ts';
import type {
  AcceptOptions,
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
  Reader,
  ReleaseOptions,
  RequestFilter,
  TaskFilter,
  UndoOptions,
  VerifyFilter,
  WatchOptions,
} from '../core/api/inputs.ts';
import type { Outlook, OutlookOptions } from '../core/api/outlook.ts';
import type { AgentView, BreakerView, GateHealth, Grantable, GrantView, LimitView } from '../core/api/policy-views.ts';
import type { RequestView } from '../core/api/requests.ts';
import type { ItemView } from '../core/api/sets.ts';
import type { AsSummary, CountedPage, RequestSummary, TaskSummary } from '../core/api/summaries.ts';
import type { CallResult, CancelResult, Page, Revealed, TaskView, ToolView } from '../core/api/views.ts';
import type { Call, Submission } from '../core/plan/schema.ts';
import type { AnyConfig, RecipeName, ToolName, ToolResult } from '../core/typed/config.ts';
import type { TypedCall, TypedCallResult, TypedSubmission } from '../core/typed/submission.ts';

/** One method for each route. A refusal is thrown as a `BelayerError`. */
export interface Routes {
  submit(submission: Submission): Promise<TaskView>;
  /** One guarded call, as a one-step task with no plan review. Repeating its `id` goes on waiting. */
  call(call: Call, signal?: AbortSignal): Promise<CallResult>;
  /** Newest first, each in brief. */
  tasks(filter: TaskFilter & AsSummary): Promise<Page<TaskSummary>>;
  /** Newest first. */
  tasks(filter?: TaskFilter): Promise<Page<TaskView>>;
  task(id: string, options?: WatchOptions, signal?: AbortSignal): Promise<TaskView>;
  /** Tasks as they change from now on, each in brief. */
  events(filter: EventFilter & AsSummary, signal?: AbortSignal): AsyncIterable<TaskSummary>;
  /** Tasks as they change from now on. Versions that follow each other quickly may arrive as one. */
  events(filter?: EventFilter, signal?: AbortSignal): AsyncIterable<TaskView>;
  /** Which actions on the task are open to the caller now, and what each would lead to. It changes nothing. */
  outlook(id: string, options?: OutlookOptions): Promise<Outlook>;
  /** With `step`, the outcome is about that step. Show people the `message`, which says what was stopped and what was not. */
  cancel(id: string, options?: CancelOptions): Promise<CancelResult>;
  release(id: string, options: ReleaseOptions): Promise<TaskView>;
  undo(id: string, options?: UndoOptions): Promise<TaskView>;
  /** Tells a task that something has happened, for a step that waits for it, now or later. A repeat changes nothing. */
  sendEvent(id: string, event: EventOptions): Promise<TaskView>;
  /** The items of the set that is this step, in its order, as they are now. */
  items(id: string, step: string, filter?: ItemFilter): Promise<Page<ItemView>>;
  /** Oldest first, each in brief. */
  requests(filter: RequestFilter & AsSummary): Promise<CountedPage<RequestSummary>>;
  /** Oldest first. */
  requests(filter?: RequestFilter): Promise<CountedPage<RequestView>>;
  request(id: string, options?: Reader): Promise<RequestView>;
  /** The items that a request about a set shows, as they were when it opened. */
  requestItems(id: string, filter?: ItemFilter): Promise<Page<ItemView>>;
  /**
   * An edit or an `applied` that is refused leaves the request open. An edit that no worker checks within 10 seconds
   * stays pending: the task then has the same request, and its `held_up` says so.
   */
  decide(request: string, decision: Decision): Promise<TaskView>;
  /** What the open request's masks hide, for a person who may decide it. It is audited. */
  reveal(request: string, options?: Delegation): Promise<Revealed>;
  tools(): Promise<Page<ToolView>>;
  /** Oldest first, unless `order` says otherwise. */
  audit(filter?: AuditFilter): Promise<Page<AuditRecord>>;
  /** Looks for audit records that were changed or removed. Needs the role `auditor` or `operator`. */
  verifyAudit(filter?: VerifyFilter): Promise<AuditVerification>;
  /** Newest first. */
  grants(filter?: GrantFilter): Promise<Page<GrantView> & { may_grant: Grantable }>;
  grant(options: GrantOptions): Promise<GrantView>;
  revokeGrant(id: string, options?: Delegation): Promise<GrantView>;
  breakers(): Promise<Page<BreakerView>>;
  tripBreaker(id: string): Promise<BreakerView>;
  resetBreaker(id: string): Promise<BreakerView>;
  /** Every limit, with how much of it the given user, session, task or agent has used. */
  limits(filter?: LimitFilter): Promise<Page<LimitView>>;
  agents(): Promise<Page<AgentView>>;
  /** Lets a manifest that widens take effect. */
  acceptAgent(id: string, options?: AcceptOptions): Promise<AgentView>;
  gateHealth(filter?: GateHealthFilter): Promise<GateHealth>;
}

export interface WaitOptions {
  /** A duration, after which a `timeout` error is thrown. Default: no limit. */
  timeout?: string;
  signal?: AbortSignal;
}

export interface Client extends Routes {
  /** The task as it is now, then at each change, until it ends. */
  watch(id: string, options?: WaitOptions): AsyncIterable<TaskView>;
  /** The task once it has ended. */
  waitForEnd(id: string, options?: WaitOptions): Promise<TaskView>;
  /** The task's open request, once it has one; null if it ends first. */
  waitForRequest(id: string, options?: WaitOptions): Promise<RequestView | null>;
}

/** A client whose submissions and calls are checked against a config's type. */
export interface TypedClient<C extends AnyConfig> extends Omit<Client, 'submit' | 'call'> {
  submit<Name extends RecipeName<C>>(submission: TypedSubmission<C, Name>): Promise<TaskView>;
  /** One guarded call, as a one-step task with no plan review. Repeating its `id` goes on waiting. */
  call<Name extends ToolName<C>>(
    call: TypedCall<C, Name>,
    signal?: AbortSignal,
  ): Promise<TypedCallResult<ToolResult<C, Name>>>;
}

/** A plain `Config` says nothing of its tools, so its client is the plain one. */
export type ClientFor<C extends AnyConfig> = AnyConfig extends C ? Client : TypedClient<C>;
