import type { Traits } from '../stored/call.ts';
import type { Charge, Grant, Whole } from '../stored/verdict.ts';
import type { Facts, Flag, Tier } from '../tool/types.ts';
import type { JsonObject } from '../values/json.ts';
import type { Powers } from './agents.ts';
import type { Level, User } from './user.ts';

/** A call as policy sees it. */
export interface ProposedCall {
  tool: Traits;
  parameters: JsonObject;
  /** Null while the parameters wait for an earlier step. Then only what is sure to hold is matched. */
  facts: Facts | null;
  /** False if its dry run fails for now, or a wait comes first, so that what it looks up may be missing. Default true. */
  isPreviewed?: boolean | undefined;
  /** From the tool's `tier` and the step's `min_tier`. */
  floor: Tier;
  /** From a step of a built plan that was submitted again. */
  minWindowMs?: number | undefined;
  /** From the preview and the submission. */
  flags: Flag[];
  /** For a call in a set. */
  whole?: Whole | undefined;
  task: string;
  session: string;
  user: string;
  requestedBy: string;
  profile: User;
  level: Level;
  agent: Powers | null;
  /** Nothing may stand in for a person's yes. */
  mustAsk?: boolean;
}

export interface Usage {
  /** Spent within the window, or reserved, by other calls. */
  used: number;
  /** When enough will have left the window; null if time alone will not do it. */
  roomAt: number | null;
  /** Other users' calls may be among them, so the figure stays out of what the task's user is told. */
  isShared?: boolean;
}

/** What the ledger knows that bears on a call, fetched beforehand. */
export interface PolicyState {
  now: number;
  /** By key. */
  usage: ReadonlyMap<string, Usage>;
  /** What this step has reserved already. */
  held: readonly Charge[];
  /** With the roles that their makers still hold, and with masked parameters compared already. */
  grants: readonly Grant[];
  /** The flags that earlier calls and results give it. */
  flags: readonly Flag[];
  /** Its session has read something that outsiders can write. Looked up only for an agent that must then ask. */
  isAfterUntrusted?: boolean;
}
