import type { StoredTier } from './call.ts';

/** A notice while it waits to be sent. `Notice` in core/channel/types.ts says what each field means. */
export interface Composed {
  kind: 'request' | 'attention' | 'reminder' | 'escalation' | 'staged' | 'announced' | 'flagged' | 'breaker' | 'ended';
  title: string;
  summary: string;
  warnings: string[];
  audience: { users: string[]; roles: string[] };
  task: string | null;
  request: string | null;
  breaker: string | null;
  tier: StoredTier | null;
  created_at: string;
  expires_at: string | null;
  runs_at: string | null;
  end?: StoredEnd;
}

/** `TaskEnd` in core/channel/types.ts says what each field means. */
export interface StoredEnd {
  status: 'completed' | 'stopped' | 'failed';
  reason: 'completed' | 'rejected' | 'expired' | 'cancelled' | 'terminated' | 'failed' | 'denied';
  partial: boolean;
  version: number;
  counts: { total: number; done: number; failed: number; undone: number; not_run: number };
  user: string;
  session: string;
  requested_by: string;
  follows: string | null;
}
