import type { Kysely, SelectQueryBuilder } from 'kysely';
import { BelayerError, refusal } from '../../core/errors/refusal.ts';
import type { Tables } from '../tables.ts';

export type Db = Kysely<Tables>;

/** One consistent view of the ledger. */
export interface Snapshot {
  db: Db;
  /** The database's clock, which is the only one that counts. Read it after locking. */
  now(): Promise<number>;
}

export interface Transaction extends Snapshot {
  /**
   * Held to the end. So that no two transactions deadlock, the order is: a task, its follow-ups, all other keys in one
   * call, and the policy's chain. Statements run in the order in which they are asked for, so one need not await a lock.
   */
  lock(keys: readonly string[]): Promise<void>;
  /** The transaction has happened whatever becomes of the action, so a driver runs each one `aside`. */
  afterCommit(action: () => unknown): void;
}

/** Short messages between the processes of one ledger. Any of them may be lost. */
export interface Relay {
  send(message: string): void;
  listen(listener: (message: string) => void): void;
}

/** What a driver gives the ledger. Its own failures are thrown as `unavailable`. */
export interface Database {
  readonly dialect: 'sqlite' | 'postgres';
  read<T>(work: (snapshot: Snapshot) => Promise<T>): Promise<T>;
  /** Durable once it resolves. No tool's code may run inside, and `work` may be run again after a rollback. */
  write<T>(work: (transaction: Transaction) => Promise<T>): Promise<T>;
  readonly relay?: Relay;
  close(): Promise<void>;
}

/** Locks the rows, and leaves out those that another transaction is writing. Work on many tasks so never waits for one. */
export function unlessBusy<Schema, Table extends keyof Schema, Row>(
  { dialect }: Database,
  query: SelectQueryBuilder<Schema, Table, Row>,
): SelectQueryBuilder<Schema, Table, Row> {
  return dialect === 'postgres' ? query.forUpdate().skipLocked() : query;
}

export function unavailable(cause: string): BelayerError {
  const remedy = 'Repeat the request, with the same id, once the ledger is back.';
  return new BelayerError(refusal('unavailable', `The ledger cannot be reached or written (${cause}).`, remedy));
}
