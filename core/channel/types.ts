import type { Tier } from '../tool/types.ts';

export const NOTICE_KINDS = [
  'request',
  'attention',
  'reminder',
  'escalation',
  'staged',
  'announced',
  'flagged',
  'breaker',
  'ended',
] as const;
export type NoticeKind = (typeof NOTICE_KINDS)[number];

/** How a task stood when it ended. It holds ids, numbers and fixed words, and no content. */
export interface TaskEnd {
  status: 'completed' | 'stopped' | 'failed';
  /** As in the task's report. */
  reason: 'completed' | 'rejected' | 'expired' | 'cancelled' | 'terminated' | 'failed' | 'denied';
  /** It has completed, though a step or an item failed or was denied. */
  partial: boolean;
  /** The task's version. An undo or a late result can make a task end again, and the later end has the higher one. */
  version: number;
  /** Of the plan's steps. A set counts as one. */
  counts: { total: number; done: number; failed: number; undone: number; not_run: number };
  user: string;
  session: string;
  requested_by: string;
  /** The task whose follow-up this is. */
  follows: string | null;
}

/** Something that people or a service should know of. It never holds a way to decide. */
export interface Notice {
  /** The same at every try, so that a receiver can drop a repeat. */
  id: string;
  kind: NoticeKind;
  /** Fixed words and ids only. */
  title: string;
  /** From the plan or a tool: masked, on one line, with control characters spelt out. Escape it for any markup. */
  summary: string;
  /** Likewise. */
  warnings: string[];
  /** Whom it is for. */
  audience: { users: string[]; roles: string[] };
  task: string | null;
  request: string | null;
  breaker: string | null;
  tier: Tier | null;
  created_at: string;
  expires_at: string | null;
  /** When a cancel window ends. */
  runs_at: string | null;
  /** Null unless its kind is `ended`. */
  end: TaskEnd | null;
  /** Its page in the inbox. Null if the worker knows no public address. */
  url: string | null;
  /** All of it as plain text. */
  text: string;
}

export interface ChannelContext {
  /** Aborts when the time for this try is up. */
  signal: AbortSignal;
}

/** Which notices a channel gets. */
export interface ChannelFilter {
  /** Default: all but `announced` and `ended`. */
  kinds?: readonly NoticeKind[] | undefined;
  /** Only notices for one of these roles. It does not narrow `ended`, which is for no role. Default: every notice. */
  roles?: readonly string[] | undefined;
}

export interface Channel extends ChannelFilter {
  /** Unique in the config. Waiting notices are stored under it. */
  name: string;
  /**
   * Called for several notices at once. Throw to have one tried again. Of an error only its `code` is logged, since its
   * message could hold content.
   */
  send(notice: Notice, context: ChannelContext): Promise<void>;
  /** Throws if the channel could not deliver, saying why. It tells nobody anything. */
  check?(context: ChannelContext): Promise<void>;
}
