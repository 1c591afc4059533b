import type { Kysely } from 'kysely';
import { BelayerError, refusal } from '../core/refusal.ts';
import type { Tables } from './tables.ts';

export type Db = Kysely<Tables>;

/** One consistent view of the ledger. */
export interface Snapshot {
  db: Db;
  /** The database's clock, which is the only one that counts. Read it after locking. */
  now(): Promise<number>;
}

export interface Transaction extends Snapshot {
  /** Held to the end. Lock a task first, and then all other keys in one call, so that no two transactions deadlock. */
  lock(keys: readonly string[]): Promise<void>;
  afterCommit(action: () => void): void;
}

/** What a driver gives the ledger. Its own failures are thrown as `unavailable`. */
export interface Database {
  readonly dialect: 'sqlite' | 'postgres';
  read<T>(work: (snapshot: Snapshot) => Promise<T>): Promise<T>;
  /** Durable once it resolves. No tool's code may run inside. */
  write<T>(work: (transaction: Transaction) => Promise<T>): Promise<T>;
  close(): Promise<void>;
}

export function unavailable(cause: string): BelayerError {
  const remedy = 'Repeat the request, with the same id, once the ledger is back.';
  return new BelayerError(refusal('unavailable', `The ledger cannot be reached or written (${cause}).`, remedy));
}
