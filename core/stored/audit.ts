import type { StoredTier } from './call.ts';

/** An audit record before it has its place in a chain. It holds ids, hashes and fixed words only. */
export interface Entry {
  timestamp: string;
  event: string;
  task_id: string | null;
  user_id: string | null;
  session_id: string | null;
  subject: string | null;
  actor: string;
  actor_verified: boolean;
  on_behalf_of: string | null;
  via: string;
  step_id: string | null;
  tool_name: string | null;
  tier: StoredTier | null;
  rules: string[];
  parameters_hash: string | null;
  confirmation_shown: boolean | null;
  user_confirmed: boolean | null;
  execution_result: 'success' | 'failure' | 'cancelled' | 'unknown' | null;
  rollback_available: boolean | null;
  error_message: string | null;
  request_id: string | null;
  action: string | null;
  digest: string | null;
  flags: string[];
}
