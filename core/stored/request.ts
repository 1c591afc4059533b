// A question put to a person.
import type { Actor } from '../actor.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { StoredFlag, StoredTier } from './call.ts';
import type { Approvers, Voter } from './verdict.ts';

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
  labels: string[] | null;
  default: Json;
  phrase: string | null;
  reauth_required: boolean;
  approvers: Approvers[];
  cancel_window: string | null;
  flags: StoredFlag[];
  recommended: 'review' | 'reject';
}

/** New parameters for a step. They replace its request only once a worker has found that they can be used. */
export interface Edit {
  index: number;
  parameters: JsonObject;
  /** The values that the editor typed. */
  typed: string[];
  by: Actor;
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
  decision: { action: Action; by: string; via: string; at: number } | null;
  /** While a worker checks it, the request cannot be approved. */
  edit?: Edit | undefined;
}
