// What goes into `transition`, and what comes out.
import type { Actor } from '../actor.ts';
import type { decisionSchema } from '../api/inputs.ts';
import type { Checked, Problem } from '../errors/problem.ts';
import type { Refusal } from '../errors/refusal.ts';
import type { Powers } from '../policy/agents.ts';
import type { Policy } from '../policy/schema.ts';
import type { PolicyState } from '../policy/types.ts';
import type { User } from '../policy/user.ts';
import type { StepCall, Traits } from '../stored/call.ts';
import type { Callback } from '../stored/wait.ts';
import type { Json } from '../values/json.ts';
import type { z } from 'zod';
import type { NewTask } from './intake/create.ts';
import type { Spent } from './planning/forecast.ts';
import type { Seen } from './restore/marks.ts';
import type { Phase } from './moves.ts';
import type { Parent, Stall, Step, Task } from './types.ts';
import type { Request, StepEdit } from '../stored/request.ts';

/** What was found out about a step's call, outside any transaction. With `isTraced`, a set's review has searched untrusted results for its values. */
export type DryRun = { index: number } & (
  | { outcome: 'described'; traits: Traits; call: StepCall; note?: string; isTraced?: boolean }
  /** Its parameters wait for an earlier step. */
  | { outcome: 'unresolved' }
  | { outcome: 'failed' | 'unclassified'; message: string }
);

/** What a recipe or a planner wrote, once it has been checked; or why there is no plan. */
export type Authored =
  | Pick<NewTask, 'description' | 'onFailure' | 'onStop' | 'steps' | 'locks'>
  | { unplanned: string };

/** How a call ended, as the worker that made it saw it. */
export type Ended =
  | { outcome: 'returned'; result?: Json | undefined; note?: string }
  | { outcome: 'accepted'; handle: Json }
  | { outcome: 'not_applied'; retryable: boolean; error: string }
  | { outcome: 'threw' | 'timed_out'; error: string };

export type Reconciliation =
  | { outcome: 'applied'; result?: Json | undefined }
  | { outcome: 'absent' | 'unsure' | 'threw' }
  | { outcome: 'pending'; pauseMs?: number | undefined }
  | { outcome: 'failed' | 'unknown'; message: string };

export interface DecideCommand {
  type: 'decide';
  request: string;
  decision: z.output<typeof decisionSchema>;
  /** For an edit: the patched parameters of each step, checked against its tool. */
  edit?: Checked<StepEdit[]> | undefined;
  /** For `applied`: what is wrong with the result, for the steps that refer to it. */
  misfits?: Problem[] | undefined;
}

export interface CancelCommand {
  type: 'cancel';
  step?: string | undefined;
  rollback?: boolean | undefined;
}

export interface EventCommand {
  type: 'event';
  name: string;
  data?: Json | undefined;
  id?: string | undefined;
  /** What the tools' schemas find wrong with the data, if the step at the position `taker` takes it. */
  misfits?: { taker: number; problems: Problem[] } | undefined;
}

/** From people and services. */
export type OutsideCommand =
  | DecideCommand
  | CancelCommand
  | EventCommand
  /** A POST to the address of the attempt that this names. */
  | { type: 'callback'; claim: Claim; callback: Callback }
  | { type: 'reveal'; request: string }
  | { type: 'release'; step: string }
  | { type: 'undo'; steps?: string[] | undefined }
  /** `heard` is the last version that the terminated run was told of, or 0 if that is not known. */
  | { type: 'terminated'; heard: number }
  /** A workflow that is not Belayer's has the task's id. */
  | { type: 'displaced' }
  /** Another child of the task's parent workflow waits for it, as after a reset or a retry of that parent. */
  | { type: 'join'; follower: Parent['followers'][number] }
  /** Its parent workflow has cancelled it, or has closed with no run to go on. */
  | { type: 'unwanted' }
  /** Does nothing but bring what Temporal has seen of the task. */
  | { type: 'compare' }
  | {
      type: 'signal';
      name: string;
      run: string;
      number: number;
      content: DecideCommand | CancelCommand | EventCommand | Refusal;
    };

/** Names a call. Its dispatch number alone does not, since a ledger that has lost the claim gives that out again. */
export interface Claim {
  index: number;
  phase: Phase;
  claimedAt: number;
}

/** A worker's word on a call that it claimed under `dispatch`. */
export interface CallReport {
  dispatch: number;
  claim: Claim;
  ended: Ended;
}

/** From the task's own activities. */
export type WorkCommand = { dispatch: number } & (
  | { type: 'sync' }
  | { type: 'lost' }
  /** Sent before work that may have broken off before. */
  | { type: 'begin' }
  | ({ type: 'stall' } & Pick<Stall, 'cause' | 'detail'>)
  | { type: 'adopt'; authored: Authored }
  | { type: 'plan'; dryRuns: DryRun[] }
  /** `report` is of the step before, which is recorded in the same commit. */
  | { type: 'prepare'; dryRuns: DryRun[]; report?: CallReport }
  /** `dryRuns` holds each edited step as the open request's edit would make it. */
  | { type: 'check_edit'; dryRuns: DryRun[] }
  /** `dryRuns` is the second check, which an undo and a retry of an unknown try do without. */
  | { type: 'claim'; phase: Phase; dryRuns: DryRun[] }
  | { type: 'save'; data: Json; index?: number }
  | ({ type: 'record' } & CallReport)
  /** `dryRuns` holds each call of a set that awaits its review. */
  | { type: 'review'; dryRuns: DryRun[] }
  /** Records calls of a set and claims those in `turns`, in one commit. `run` is the dispatch that the activity was given. */
  | { type: 'exchange'; run: number; reports: CallReport[]; turns: number[]; dryRuns: DryRun[] }
  | {
      type: 'settle_items';
      askedAt: number;
      answers: { index: number; found: Reconciliation; given?: number | undefined }[];
    }
  /** `given` is the number of the callback that `reconcile` was given. */
  | { type: 'settle'; askedAt: number; found: Reconciliation; given?: number | undefined }
);

export type Command = OutsideCommand | WorkCommand;

/** All that `transition` knows beyond the task, fetched beforehand. */
export interface Prefetched {
  now: number;
  /** Unguessable. New ids are derived from it. */
  entropy: string;
  policy: Policy;
  /** The task's user, for commands that bring calls to be judged. */
  profile: User;
  agent: Powers | null;
  /** By each step's index. */
  policyStates: ReadonlyMap<number, Omit<PolicyState, 'held'>>;
  /** By a limit's key, oldest first, for a plan that is about to be built or begun. */
  spent: ReadonlyMap<string, readonly Spent[]>;
  /** When a restore of the ledger was last noticed or declared; 0 if none was. */
  restoredAt: number;
  /** What the workflow or worker that sends the command knows of the task's past. */
  seen: Seen | undefined;
  /** No other task has one of its locks, or came for one before it. */
  isFirstInLine?: boolean;
  /** The ids of tripped breakers. */
  tripped: readonly string[];
  /** The ids of breakers that one more call would trip. */
  spiking: readonly string[];
  /** The request that a decision names, if it is no longer the open one. */
  closed: Request | undefined;
  /** For a command from outside: the roles to which the task has had a request put. */
  putTo: readonly string[];
}

export type EventName =
  | 'task_submitted'
  | 'plan_written'
  | 'plan_built'
  | 'replan_started'
  | 'request_opened'
  | 'vote_cast'
  | 'edit_proposed'
  | 'item_left_out'
  | 'masks_revealed'
  | 'request_decided'
  | 'request_withdrawn'
  | 'request_expired'
  | 'command_refused'
  | 'step_staged'
  | 'step_released'
  | 'call_denied'
  | 'call_stopped'
  | 'call_claimed'
  | 'call_accepted'
  | 'callback_received'
  | 'call_ended'
  | 'wait_started'
  | 'wait_ended'
  | 'event_received'
  | 'locks_taken'
  | 'undo_requested'
  | 'undo_stopped'
  | 'undo_claimed'
  | 'undo_ended'
  | 'breaker_tripped'
  | 'task_cancelled'
  | 'task_reopened'
  | 'task_ended';

export type ErrorKind =
  | 'not_applied'
  | 'threw'
  | 'timed_out'
  | 'lost'
  | 'absent'
  | 'judged_absent'
  | 'disputed'
  | 'presumed'
  | 'unprepared'
  | 'denied'
  | 'unfinished'
  | 'provider_failed'
  | 'unmet'
  | 'no_event';

/** Something that happened, with the step and the request as they were just after it. */
export interface TaskEvent {
  name: EventName;
  actor: Actor;
  step?: Step;
  request?: Request;
  action?: string;
  result?: 'success' | 'failure' | 'cancelled' | 'unknown';
  error?: ErrorKind;
  refusal?: Refusal;
  breaker?: string;
}

export interface Transition {
  /** The same object if nothing changed. */
  task: Task;
  events: TaskEvent[];
  refusal: Refusal | undefined;
}
