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
] as const;
export type NoticeKind = (typeof NOTICE_KINDS)[number];

/** Something that people should know of. It never holds a way to decide. */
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
  /** Default: all but `announced`. */
  kinds?: readonly NoticeKind[] | undefined;
  /** Only notices for one of these roles. Default: every notice. */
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
