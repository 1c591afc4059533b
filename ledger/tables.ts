// Times are milliseconds. Columns of the type Sealed hold content, and all others only ids, hashes and fixed words.
import type { Generated } from 'kysely';
import type { Sealed } from './crypto/codec.ts';

interface Owned {
  user_id: string;
  session_id: string;
  requested_by: string;
}

export interface Tables {
  meta: { name: string; value: string };
  tasks: Owned & {
    seq: Generated<number>;
    id: string;
    version: number;
    /** See core/task/stamps.ts. Null in a row that format 1 wrote. */
    stamp: string | null;
    status: string;
    /** Of the step whose turn it is. */
    tool: string | null;
    created_at: number;
    updated_at: number;
    ended_at: number | null;
    /** When its workflow should have been heard from. */
    due_at: number | null;
    /** When it should have made progress. Null while only a person can move it on. */
    progress_by: number | null;
    /** When its content is to be erased. */
    erase_at: number | null;
    /** 1 from the erasure of its content until that of its history. */
    keeps_history: Generated<number>;
    /** The id of the Temporal workflow that submitted it with `runTask`. */
    parent: string | null;
    /** The task without its steps. */
    head: Sealed;
  };
  steps: {
    task: string;
    position: number;
    version: number;
    /** The session, if the step has a result or an error that outsiders could have written. */
    untrusted_in: string | null;
    /** For a step with any result or error, the task's stamp when this row was written. Null in a row that format 1 wrote. */
    output_stamp: string | null;
    body: Sealed;
  };
  /** The terms by which each task is found, as keyed hashes. `seq` is the task's. See search/index-task.ts. */
  task_words: { word: number; seq: number };
  /** The tools that each task's steps use. */
  task_tools: { tool: string; seq: number };
  /** The large values of a task's rows. See large/chunks.ts. */
  chunks: { task: string; id: string; body: Sealed };
  requests: Owned & {
    seq: Generated<number>;
    id: string;
    task: string;
    kind: string;
    status: string;
    /** 1 if one of its flags is an alarm. */
    flagged: number;
    created_at: number;
    expires_at: number | null;
    body: Sealed;
  };
  /** The roles to which a task has had a request put. */
  task_roles: { task: string; role: string };
  /** The line for each lock. The first in it has the lock, or may take it. A key is a keyed hash of the lock's name. */
  locks: { seq: Generated<number>; key: string; task: string };
  /** One person's answer to a confirmation, for gate health. */
  decisions: { request: string; person: string; tool: string; approved: number; at: number; took_ms: number };
  /** An index of what steps have reserved, spent and done. See tallies.ts. */
  tallies: { task: string; position: number; key: string; amount: number; at: number };
  grants: {
    seq: Generated<number>;
    id: string;
    user_id: string;
    granted_by: string;
    tool: string;
    active_until: number;
    body: Sealed;
  };
  /** What has yet to be sent. */
  notices: {
    id: string;
    channel: string;
    /** The request or breaker whose settling makes it needless. */
    topic: string | null;
    /** See core/notice/urgency.ts. */
    urgency: number;
    /** When the cancel window that it tells of ends. */
    runs_at: number | null;
    first_due_at: number;
    /** When it may next be tried. */
    due_at: number;
    give_up_at: number;
    tries: number;
    body: Sealed;
  };
  breakers: {
    id: string;
    tripped_at: number | null;
    tripped_by: string | null;
    reset_at: number;
    /** It outlasts a reset. 0 if it is not known. */
    last_tripped_at: number;
  };
  /** The last manifest that was accepted. */
  agents: {
    id: string;
    manifest: string;
    accepted_by: string | null;
    /** 1 once the policy has held a manifest for it. That tells one that was deleted from one that was never there. */
    was_written: Generated<number>;
  };
  /** The last one-time code that each principal used, and the tries since. */
  codes: { principal: string; counter: number; tries: number; tried_at: number };
  /** A browser that has signed in, and not out. */
  sign_ins: { id: string; expires_at: number };
  /** What the identity provider last said of a person. `group_names` is a JSON list of those that the config maps. */
  people: { id: string; issuer: string; group_names: string; said_at: number; good_until: number };
  chains: {
    id: string;
    length: number;
    hash: string;
    seal: string;
    /** How many records have gone from its front for their age, the hash of the last, and a seal on both. */
    dropped: number | null;
    dropped_hash: string | null;
    dropped_seal: string | null;
  };
  audit: {
    seq: Generated<number>;
    chain: string;
    sequence: number;
    at: number;
    user_id: string | null;
    session_id: string | null;
    requested_by: string | null;
    actor: string | null;
    on_behalf_of: string | null;
    tool: string | null;
    record: string;
    hash: string;
  };
}
