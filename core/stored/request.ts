// A question put to a person.
import type { Actor } from '../actor.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { StoredFlag, StoredMoney, StoredTier, Traits } from './call.ts';
import type { Approvers, Confirmation, LimitLeft, Verdict, Voter } from './verdict.ts';

export type RequestKind = 'plan' | 'confirm' | 'question' | 'failure' | 'unknown_outcome' | 'undo_failed' | 'stalled';

export type Action =
  | 'approve'
  | 'reject'
  | 'edit'
  | 'answer'
  | 'retry'
  | 'rollback'
  | 'keep'
  | 'applied'
  | 'not_applied'
  | 'fixed';

export interface Vote extends Voter {
  verified: boolean;
  /** They had just authenticated again, whether or not the request demanded it. */
  reauthenticated?: boolean;
}

/** It has one of the four comparisons. */
export interface StoredComparison {
  ref: string;
  equals?: Json | undefined;
  not_equals?: Json | undefined;
  over?: number | undefined;
  under?: number | undefined;
}

/** What a read must give. The durations are as they were written. */
export interface Expectation extends StoredComparison {
  within?: string | undefined;
  every?: string | undefined;
}

/** The terms on which a step runs, as a plan's review shows them. */
export interface StepTerms {
  effect: Traits['effect'];
  confirmation: Confirmation;
  /** False while its parameters are as they were written, references and all. */
  is_resolved: boolean;
  known_after: string[];
  reason: string | null;
  needs: string[];
  optional: boolean;
  group: string | null;
  when: StoredComparison | null;
  expect?: Expectation;
  keep?: boolean;
  flags: StoredFlag[];
  cancel_window: string | null;
  verdict: Pick<Verdict, 'outcome' | 'rules'>;
  why: string[];
  batch: string[];
  message: string | null;
}

/** One step's call, as a request shows it. */
export interface ShownItem {
  step: string;
  /** Its place in the plan, from 1. */
  position: number;
  tool: string;
  tier: StoredTier;
  summary: string;
  parameters: JsonObject;
  details: { label: string; value: string }[];
  diff: string | null;
  consequence: string | null;
  undo: string | null;
  /** This and `terms` come with the request's `context`, after its digest has been taken. */
  money?: StoredMoney;
  terms?: StepTerms;
  /**
   * This too comes with the request's `context`. It holds who edited the call, and the masked earlier value of each
   * parameter that they changed. There is no `value` if the parameter had none.
   */
  edited?: { by: string[]; was: { name: string; value?: Json }[] };
}

/** What a plan's review shows of the plan as a whole. */
export interface ShownPlan {
  on_failure: 'rollback' | 'ask' | 'keep';
  on_stop: 'keep' | 'rollback';
  locks?: string[];
  total_confirmations_needed: number;
  estimated_cost: string | null;
  estimated_cost_money: StoredMoney[];
  start_at: string | null;
  /** The steps that ran under the plans that it replaces. */
  earlier_steps: (ShownItem & { state: string })[];
}

export interface ShownAttempt {
  at: string;
  step: string;
  phase: 'apply' | 'undo';
  outcome: 'pending' | 'done' | 'failed' | 'unknown';
  error: string | null;
}

/** What a request shows around its calls. */
export interface ShownContext {
  agent: string | null;
  task_description: string;
  instruction?: string | null;
  plan: ShownPlan | null;
  attempts: ShownAttempt[];
  limits_left: LimitLeft[];
}

/** A new plan beside the one that it replaces. */
export interface ShownDifference {
  cause: string;
  steps: {
    change: 'added' | 'changed' | 'unchanged' | 'dropped';
    step: string;
    replaces: string | null;
    tool: string;
    tier: StoredTier;
    summary: string;
    changes: string[];
  }[];
}

/** One item of a set, masked. `itemViewSchema` in core/api/sets.ts says what each field means. */
export interface ShownRow {
  key: string;
  position: number;
  status: 'pending' | 'running' | 'unknown' | 'done' | 'failed' | 'left_out' | 'stopped' | 'undone';
  item: Json;
  flags: StoredFlag[];
  message: string | null;
  calls: (Omit<ShownItem, 'position' | 'terms'> & {
    id: string;
    state: string;
    is_resolved: boolean;
    follow_up: string | null;
    result: Json;
    message: string | null;
  })[];
}

/** What a request shows of a set as a whole. `setReviewSchema` in core/api/sets.ts says what each field means. */
export interface ShownSet {
  step: string;
  count: number;
  total: number;
  left_out: number;
  cannot_run: number;
  must_leave_out: boolean;
  max_failures: number;
  concurrency: number;
  tools: { tool: string; calls: number; tier: StoredTier; undoable: boolean }[];
  amounts_money: StoredMoney[];
  largest: { key: string; amount: string }[];
  recipients: number;
  later: string[];
  odd: { key: string; summary: string; notes: string[] }[];
  odd_count: number;
  example: ShownRow | null;
  /** How long limits are expected to hold its calls back. */
  paceMs: number;
}

/** What a request shows, masked, and fixed when it opens. */
export interface Shown {
  task: string;
  user: string;
  requested_by: string;
  /** The first is the one that lets things go on. */
  actions: Action[];
  tier: StoredTier;
  digest: string;
  summary: string;
  /** What the calls of a confirmation come to, for lists. A set's summary says that itself. */
  amounts?: StoredMoney[];
  items: ShownItem[];
  difference: ShownDifference | null;
  total_steps: number;
  why: string[];
  if_later_failure: string | null;
  earlier_attempts: string[];
  requester_reason: string | null;
  limits: string[];
  question: string | null;
  options: Json[] | null;
  schema?: JsonObject;
  labels: string[] | null;
  default: Json;
  phrase: string | null;
  reauth_required: boolean;
  approvers: Approvers[];
  cancel_window: string | null;
  flags: StoredFlag[];
  recommended: 'review' | 'reject';
  /** These two are only in a request about a set's items. */
  set?: ShownSet;
  rows?: ShownRow[];
  /** A request from an earlier release has none, and neither has one that was erased. */
  context?: ShownContext;
}

/** New parameters for one step. */
export interface StepEdit {
  index: number;
  parameters: JsonObject;
  /** The values that the editor typed. */
  typed: string[];
}

/** It replaces its request only once a worker has found that all of its new parameters can be used. */
export interface Edit {
  /** In the order of the plan. */
  steps: StepEdit[];
  by: Actor;
}

/** What came with a decision, masked. */
export interface Said {
  /** Why it was rejected. */
  reason?: string | undefined;
  /** In words: the option or the form's values, or the items of a set that it was said of. */
  answer?: string | undefined;
}

export interface Request {
  id: string;
  kind: RequestKind;
  status: 'open' | 'decided' | 'stale' | 'expired';
  /** The positions of the steps that it is about. */
  steps: number[];
  phase: 'apply' | 'undo' | null;
  shown: Shown;
  votes: Vote[];
  createdAt: number;
  expiresAt: number | null;
  decision: ({ action: Action; by: string; via: string; at: number } & Said) | null;
  /** While a worker checks it, the request cannot be approved. */
  edit?: Edit | undefined;
}
