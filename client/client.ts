import type { AuditRecord } from '../core/audit/schema.ts';
import type {
  AuditFilter,
  CancelOptions,
  Decision,
  EventFilter,
  ReleaseOptions,
  RequestFilter,
  TaskFilter,
  UndoOptions,
  WatchOptions,
} from '../core/inputs.ts';
import type { Call, Submission } from '../core/plan/schema.ts';
import type { CallResult, CancelResult, Page, RequestView, TaskView, ToolView } from '../core/view/schema.ts';

/** One method for each route. A refusal is thrown as a `BelayerError`. */
export interface Routes {
  submit(submission: Submission): Promise<TaskView>;
  /** One guarded call, as a one-step task with no plan review. Repeating its `id` goes on waiting. */
  call(call: Call, signal?: AbortSignal): Promise<CallResult>;
  /** Newest first. */
  tasks(filter?: TaskFilter): Promise<Page<TaskView>>;
  task(id: string, options?: WatchOptions, signal?: AbortSignal): Promise<TaskView>;
  /** Tasks as they change from now on. Versions that follow each other quickly may arrive as one. */
  events(filter?: EventFilter, signal?: AbortSignal): AsyncIterable<TaskView>;
  cancel(id: string, options?: CancelOptions): Promise<CancelResult>;
  release(id: string, options: ReleaseOptions): Promise<TaskView>;
  undo(id: string, options?: UndoOptions): Promise<TaskView>;
  /** Oldest first. */
  requests(filter?: RequestFilter): Promise<Page<RequestView>>;
  request(id: string): Promise<RequestView>;
  decide(request: string, decision: Decision): Promise<TaskView>;
  tools(): Promise<Page<ToolView>>;
  /** Oldest first. */
  audit(filter?: AuditFilter): Promise<Page<AuditRecord>>;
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
