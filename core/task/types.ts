// A task as the ledger stores it. Times are milliseconds by the ledger's clock. Values are never changed in place.
import type { StepCall, StoredFlag, StoredTier, Traits } from '../stored/call.ts';
import type { Expectation, Request, ShownRow, StoredComparison, Vote } from '../stored/request.ts';
import type { ListEntry, Reviewed } from '../stored/set.ts';
import type { Charge, Verdict, Whole } from '../stored/verdict.ts';
import type { Arrival, Callback, Locks } from '../stored/wait.ts';
import type { Json, JsonObject } from '../values/json.ts';
import type { Phase, State } from './moves.ts';

/** One claim: the call may have gone out, once. */
export interface Attempt {
  phase: Phase;
  generation: number;
  /** The dispatch that claimed it, by which it is known. */
  dispatch: number;
  /** In a set, one activity makes many claims. This is the dispatch under which that activity was handed out. */
  run?: number;
  claimedAt: number;
  /** For a call that was accepted, by when it should have finished. */
  deadline: number;
  /** When it was first found to be over. */
  endedAt: number | null;
  charges: Charge[];
  outcome: 'pending' | 'done' | 'failed' | 'unknown';
  /** Whose word the outcome is. Null while nothing has been heard. */
  source: 'tool' | 'reconcile' | 'person' | null;
  /** The tool threw `NotApplied`, which alone gives a limit's room back. */
  notApplied: boolean;
  retryable: boolean;
  error: string | null;
  /** The time at which a breaker counts it. Default: `claimedAt`. */
  authorisedAt?: number;
  /** The breakers that do not count it toward `max_calls`, since they have counted its approved set already. */
  uncountedBy?: string[];
  /** The provider has the call, and finishes it later. The tool said so when it returned, or its `reconcile` did. */
  accepted?: { at: number; by: 'tool' | 'reconcile' };
  /** The provider said that it had the call, and that the call ended with no effect. That is more than not finding it. */
  failedAtProvider?: true;
  /**
   * Its late result contradicted how it had been judged, so a person has the last word on it. This is how many attempts
   * the step had by then.
   */
  disputedAfter?: number;
  /** Nobody is known to have claimed it. It stands for a claim that a restore may have lost. */
  isPresumed?: true;
}

export interface Approval {
  votes: Vote[];
  tier: StoredTier;
  at: number;
  request: string;
  digest: string;
  /** For a set: when its window and the limits that pace it should have let its last call go. It holds until then. */
  until?: number;
}

/** What the plan says of a step. */
export interface PlannedStep {
  id: string;
  tool: string;
  /** As written, with its references. */
  parameters: JsonObject;
  reason?: string | null | undefined;
  needs: string[];
  /** The steps whose results its parameters or its `when` read. */
  refers: string[];
  optional: boolean;
  group?: string | null | undefined;
  min_tier?: StoredTier | null | undefined;
  /** The window that it showed in the built plan that it came from. */
  minWindowMs?: number | undefined;
  flags: StoredFlag[];
  when?: StoredComparison | null | undefined;
  expect?: Expectation | undefined;
  keep?: boolean | undefined;
  /** Only a wait has this. Its `tool` is `wait`, and its terms are its parameters. */
  wait?: { event: string | null } | undefined;
  /** Only a set has this. Its `tool` is `for_each` or `parallel`, and its list is its one parameter. */
  set?: PlannedSet | undefined;
}

export interface PlannedSet {
  key: string | null;
  concurrency: number;
  /** A count, or a share such as `10%`. */
  maxFailures: number | string;
  steps: (PlannedStep & { traits: Traits })[];
}

/** The steps of one item of a set, in order. */
export type Item = readonly [Step, ...Step[]];
/** By the position of each set whose turn has come, its items, in pages. See pages.ts. */
export type Items = Readonly<Record<number, readonly (readonly Item[])[]>>;

export interface Step extends PlannedStep {
  /** Its position in the plan, from 0. For a step of an item, see `indexIn` in pages.ts. */
  index: number;
  /** The task's version when this step last changed. */
  version: number;
  traits: Traits;
  state: State;
  /** Plain data that stands in for `parameters`: a single call's, or the outcome of an edit. */
  literal: JsonObject | null;
  /** Its call's parameters before a person first edited them. */
  editedFrom: JsonObject | null;
  editedBy?: string[] | undefined;
  /** Set if a recipe or a planner wrote it. See `signatureOf`. */
  signature: string | null;
  /** What editors typed. */
  typed: string[];
  /** Sensitive values of the call that `literal` was made from, by an edit or as a follow-up. */
  secrets?: string[] | undefined;
  call: StepCall | null;
  verdict: Verdict;
  /** No grant or rule may stand in for a person: it was edited, retried, or changed after its confirmation. */
  mustAsk: boolean;
  /** Why it is asked for again. */
  changes: string[];
  /** A request for it was opened. */
  asked: boolean;
  approval: Approval | null;
  /** The id of its batch's first step. */
  batch: string | null;
  /** Not before this: the end of its window, of a back-off or of a wait. 0 for the wait for an event with no timeout. */
  runsAt: number;
  /** Not before this, even if it is released. */
  coolsAt: number;
  /** When it was authorised, or would have been if a worker had been free to judge it. */
  authorisedAt?: number;
  /** Only a person advances these. */
  generation: Record<Phase, number>;
  attempts: Attempt[];
  /** While its call is accepted, or its outcome unknown: when to ask the tool. Null once only a person can say. */
  settleAt: number | null;
  /** A late result contradicts how this phase was settled. */
  disputed: Phase | null;
  /** A person chose to leave it standing when its undo failed. */
  kept: boolean;
  saved?: Json | undefined;
  /** What its latest call or undo gave to `accepted`. */
  handle?: Json | undefined;
  /** The latest that came for that attempt, oldest first. */
  callbacks?: Callback[] | undefined;
  /** How many came, how many of those `reconcile` has been given, and how often in a row it has thrown since. */
  heard?: { came: number; given: number; throws?: number } | undefined;
  /** Missing if it was settled as done without one. */
  result?: Json | undefined;
  followUp: string | null;
  message: string | null;
  instead: string | null;
  /** A limit had no room at its claim, and should have at this time. */
  paced?: { limit: string; until: number } | undefined;
  reviewed?: Reviewed | undefined;
  entry?: ListEntry | undefined;
  /** In an item: what its set came to at the review. */
  whole?: Whole | undefined;
  /** In an item: its call could not be known at the review, and is worked out at its turn. */
  isLate?: boolean | undefined;
  /** In an item: it was to run, but the item or the set was stopped first. */
  wasStopped?: boolean | undefined;
  /**
   * In an item: other steps were skipped or undone because this one failed. If a late result then shows that it was made,
   * the item is still not whole, so it stays failed until a person retries it.
   */
  endedItem?: boolean | undefined;
}

export interface Ending {
  reason: 'completed' | 'rejected' | 'expired' | 'cancelled' | 'terminated' | 'failed' | 'denied';
  /** The position of the step that caused it. */
  step: number | null;
  by: string | null;
  /** A person's reason. */
  note: string | null;
  rollback: boolean;
  /** Why no plan could be written or built to go on with. */
  unplanned?: string;
}

/** How a task that was not given a plan comes by one. A new plan's steps are added after those that it replaces. */
export interface Authoring {
  source: { goal: string } | { recipe: string; input: JsonObject };
  timeoutMs: number;
  replansLeft: number;
  /** A plan has yet to be written. */
  isOwed: boolean;
  /** The position of the latest plan's first step. */
  first: number;
  /** The signatures of the plans that were rejected whole. */
  rejected: string[];
  /** From a setback until a new plan is approved. */
  setback: {
    cause: Ending;
    /** How the task ends if no new plan is found. */
    ending: Ending;
    /** The positions of the plan that is being replaced. */
    from: number;
    to: number;
  } | null;
}

/** Why the work that is due cannot be done for now. It is no failure of the step, which is tried again. */
export interface Stall {
  cause: 'lacking' | 'user' | 'busy' | 'crashes' | 'workflow_id';
  /** It may quote an error, so it is content. */
  detail: string;
  since: number;
  retryAt: number;
  /** When a person is asked. Null if only waiting can help. */
  askAt: number | null;
}

/** What may have happened to a task in the commits that a restore of the ledger lost. */
export interface Doubt {
  /** When the restore was noticed or declared. */
  since: number;
  /** The steps before this position may have been called. */
  callsBefore: number;
  /** The steps from this position on may have been undone. */
  undosFrom: number;
  /** Temporal saw those undos begin, so they are asked about even if nobody asks for them again. */
  sawUndos: boolean;
  /** The time of the latest state of this very task that Temporal has shown to be lost. 0 if it has shown none. */
  lostUntil: number;
}

/** Worked out from a task's steps and stored beside them, so that a list need not read them. */
export interface Outline {
  counts: { total: number; done: number; failed: number; undone: number; not_run: number };
  /** The position of the step that the task is at. */
  current: number | null;
  /** The position of the step by which a task with no description goes. Default: the last. */
  main?: number | undefined;
  /** Of that step's items, if it is a set. */
  items?: Record<ShownRow['status'] | 'total', number>;
  isPartial?: boolean;
  isUndone?: boolean;
}

/** The Temporal workflow that a task was submitted from, with `runTask`. */
export interface Parent {
  workflow: string;
  /** Its children that have joined the task, the latest last. `run` is the parent's run that started one. */
  followers: { id: string; run: string }[];
}

export interface Task {
  id: string;
  /** Random, and the root of every idempotency key. */
  uuid: string;
  version: number;
  /** Of its latest versions, oldest first. A restore can make a version's number come twice, but not its stamp. */
  stamps?: string[];
  /** For a task with a set: the stamps of some older versions. See `lastInCommon`. */
  milestones?: string[];
  changedAt?: number;
  /** Numbers the work that may be done now. Work that was handed out under another number is refused. */
  dispatch: number;
  stage: 'planning' | 'review' | 'scheduled' | 'running' | 'ending' | 'ended';
  /** Of the submission, to tell a repeat from a conflict. */
  fingerprint: string;
  user: string;
  session: string;
  requestedBy: string;
  agent: string | null;
  level: 'cautious' | 'default' | 'streamlined' | null;
  /** The submitter skipped the plan's review. */
  apply: boolean;
  /** A model wrote its plan: it came from a goal, or over MCP. */
  byModel: boolean;
  authoring: Authoring | null;
  /** Only a person can pass its review. */
  needsReviewer: boolean;
  description: string;
  /** What the user asked for, in their own words. */
  instruction?: string | undefined;
  onFailure: 'rollback' | 'ask' | 'keep';
  onStop: 'keep' | 'rollback';
  /** The task whose follow-up this is, and the approval under which that was shown. */
  follows: { task: string; approval: Approval | null } | null;
  parent?: Parent | undefined;
  createdAt: number;
  /** The version in which it was last reopened or terminated. A run that never heard of that one is an earlier run. */
  openedIn?: number;
  startAt: number | null;
  endedAt: number | null;
  undoUntil: number | null;
  steps: readonly Step[];
  items?: Items | undefined;
  /** The open one. */
  request: Request | null;
  locks?: Locks | undefined;
  /** An object of its own, so that the list can be stored apart. */
  received?: { events: Arrival[] } | undefined;
  haltedBy: string | null;
  stall?: Stall | undefined;
  /** How often the work that is due was begun late, or again, without being finished. */
  starts?: number | undefined;
  /** How long it has waited for a worker or a breaker since a person last decided. */
  lateMs?: number | undefined;
  doubt?: Doubt | undefined;
  /** What the limits are expected to do to its plan, for the review. */
  forecast?: string[];
  ending: Ending | null;
  /** What the first cancel was told. */
  cancel: 'cancelled' | 'too_late' | null;
  /** When its content was first erased, and the version that the last erasure made. */
  erasure?: { at: number; version: number };
  /** The last Temporal signal, and why it was refused. */
  signal: {
    run: string;
    number: number;
    refused: { signal: string; code: string; message: string; remedy: string } | null;
  } | null;
}
