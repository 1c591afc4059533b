import type { LRUCache } from 'lru-cache';
import type { Settings } from '../core/config/settings.ts';
import type { Sieve } from '../core/policy/tracing/sieve.ts';
import type { Entry } from '../core/stored/audit.ts';
import type { Task } from '../core/task/types.ts';
import type { Log } from '../core/tool/types.ts';
import type { Keyed } from '../core/values/hash.ts';
import type { Codec } from './crypto/codec.ts';
import type { Database } from './drivers/database.ts';
import type { Changes } from './tasks/changes.ts';

/** An open ledger. The functions of this folder take it as their first argument. */
export interface Ledger {
  database: Database;
  settings: Settings;
  codec: Codec;
  keyed: Keyed;
  changes: Changes;
  /** Committed tasks. Each use checks the stamp against the database. */
  cache: LRUCache<string, Task>;
  /** What has been learnt of untrusted results, by which most of them need not be read again. */
  sieves: LRUCache<string, Sieve>;
  /** A value of this size is stored apart from its row. */
  largeBytes: number;
  /** Told of the audit records of each command that this process has committed. */
  observers: Set<(entries: readonly Entry[]) => void>;
  log: Log;
}
