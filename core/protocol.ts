// All that the workflow and the rest of Belayer agree on. It is bundled into the sandbox, so it imports nothing.
// These values are kept in Temporal's history: ids, numbers and fixed words, never a task's content. The one exception
// is `TaskOutcome.results`, which only a follower and its parent see.

export const WORKFLOW_TYPE = 'task';
/** A follower is a child of a team's own workflow. It submits or joins a task, and closes when that task ends. */
export const FOLLOWER_TYPE = 'runTask';
export const TASK_QUEUE = 'belayer';
export const WAKE_SIGNAL = 'wake';
export const PROGRESS_QUERY = 'progress';

/** A regular activity counts as lost after four missed beats. */
export const HEARTBEAT_MS = 2000;

export const SEARCH_ATTRIBUTES = { BelayerStatus: 'KEYWORD', BelayerUser: 'KEYWORD', BelayerTier: 'INT' } as const;

/** One run of an activity. */
export interface Work {
  /** The ledger refuses work whose number is no longer the task's. */
  dispatch: number;
  timeoutMs: number;
  /** It may run inside the workflow task, where a repeat is possible and harmless. */
  local: boolean;
  /** It goes through the task queue, and not straight back to the worker that was asked last. */
  anyWorker?: boolean;
  label: string;
}

/** A pause that any signal cuts short. */
export interface Pause {
  /** Null to wait for a signal alone. */
  ms: number | null;
  label: string;
}

export type WorkKind = 'plan' | 'prepare' | 'apply' | 'settle' | 'undo';

export type Directive =
  | ({ kind: WorkKind } & Work)
  | ({ kind: 'await' | 'stage' } & Pause)
  /** `followers` are the workflows to wake first. */
  | { kind: 'finish'; failed: boolean; label: string; followers?: string[] };

export interface StepProgress {
  step: number;
  id: string;
  tool: string;
  tier: number;
  status: string;
  /** For a set: how many of its items have each status, and their `total`. */
  counts?: Record<string, number>;
}

/** What the `progress` query answers. */
export interface Progress {
  version: number;
  status: string;
  user: string;
  /** In a reply, only those that changed after the version that the workflow had seen. */
  steps: StepProgress[];
  /** The open request's id. */
  request: string | null;
  waiting_for: {
    kind: string;
    steps: string[];
    actions: string[];
    needs_phrase: boolean;
    is_form?: boolean;
    /** False if a rule or the policy keeps a Temporal signal from approving it. */
    by_signal: boolean;
    expires_at: string | null;
  } | null;
  /** When the cancel window ends. */
  runs_at: string | null;
  /** What it waits for, where that is neither a person nor a window. */
  held_up?: string | null;
  /** The name of the event that it waits for. */
  event?: string;
  /** Why the last signal was refused. */
  refused: { signal: string; code: string; message: string; remedy: string } | null;
  /** It completed, though a step or an item failed or was denied. */
  partial?: boolean;
  /** The task's page in the inbox. */
  link: string | null;
}

/** Every activity answers with what to do next. */
export interface Reply {
  directive: Directive;
  progress: Progress;
  /** Of the task's state. The workflow hands it back, so that a ledger which has lost that state is found out. */
  mark?: string;
  /** The namespace has the search attributes. */
  searchable: boolean;
  tookMs: number;
}

export interface RawSignal {
  name: string;
  payload?: unknown;
  /** With the run's id, this lets the ledger count it once. */
  number: number;
  run: string;
}

/** Stands in for a payload that is not JSON. */
export const UNREADABLE = 'belayer:unreadable';
/** Each stands in for a payload that is JSON, but is past a limit or has a number that cannot be held exactly. */
export const REFUSED = { depth: 'belayer:too-deep', values: 'belayer:too-wide', number: 'belayer:inexact' } as const;
/** The name under which Temporal's own Cancel is recorded. */
export const TEMPORAL_CANCEL = 'belayer:cancel';

/** Every activity's argument. */
export interface Turn {
  /** The newest version of the task that the workflow has been told of. */
  seen: number;
  dispatch: number;
  /** The mark that came with that version. */
  mark?: string | undefined;
  /** The marks that wakes have brought since the last activity. */
  told?: string[] | undefined;
}

/** The input of a run for a task that the ledger has. */
export interface Resume extends Pick<Turn, 'mark' | 'told'> {
  resume: true;
}

/** A run of a workflow that has started a follower, as Temporal names it. */
export interface ParentRun {
  workflowId: string;
  runId: string;
}

/** What a follower returns. */
export interface TaskOutcome<Results = Record<string, unknown>> {
  status: 'completed';
  /** It completed, though an optional step or an item of a set failed or was denied. */
  partial: boolean;
  /** By step id, for the steps that are done. Empty unless they were asked for. */
  results: Results;
}

/** The task that a follower follows, and which results it wants: all, none, or those of some steps. */
export interface Following {
  id: string;
  results: boolean | string[];
}

export interface Joined extends Following {
  /** The task's page in the inbox. */
  link: string | null;
  /** If the task is new: how to start its workflow. */
  start?: { input: Resume; summary: string };
}

/** Whether a task's parent workflow still wants it. */
export type Standing =
  /** A follower that is not cancelled waits for the task. */
  | 'awaited'
  /**
   * The parent goes on in a new run, after a reset, a retry or a continue-as-new, and that run has no follower of its
   * own. Temporal tells an earlier run's child nothing of how the new run closes.
   */
  | 'passed_on'
  /** The parent has been cancelled, and its worker has yet to say whether that reaches the task. */
  | 'cancelling'
  | 'unwanted';

export type News =
  | { kind: 'completed'; outcome: TaskOutcome }
  /** The follower fails with this type and message. */
  | { kind: 'failure'; type: 'TaskStopped' | 'TaskFailed' | 'ResultsUnavailable'; message: string; details: object }
  /** It has no standing once it is ending. */
  | { kind: 'live'; standing?: Standing | undefined };

export interface FollowerActivities {
  /** Stores the task, unless the same parent has stored it before. */
  join(input: unknown, parent: ParentRun | undefined): Promise<Joined>;
  /** Cancels the task if its parent no longer wants it, and says how it stands. */
  follow(following: Following, parent: ParentRun, asked: { isCancelled: boolean; mustWake: boolean }): Promise<News>;
}

export interface Activities extends Record<WorkKind, (turn: Turn) => Promise<Reply>> {
  /** Local work, under any name: the Temporal UI shows a local activity's name but not its summary. */
  default(turn: Turn, kind: WorkKind): Promise<Reply>;
  /** Stores a task that a plain Temporal client started, and builds its plan if that is quick. */
  open(input: unknown, turn?: Turn): Promise<Reply>;
  /** Asks what to do. With `lost`, the work of that dispatch is known to have broken off. */
  sync(turn: Turn, lost?: boolean): Promise<Reply>;
  signal(turn: Turn, signal: RawSignal): Promise<Reply>;
}
