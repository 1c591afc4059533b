// One transaction's statements on one connection. They are sent without waiting for each other's answers, and PostgreSQL
// runs them in order. So those that are asked for together cost one round trip, and a lock is held for few.
import type pg from 'pg';
import { unavailable } from './database.ts';
import { causeOf } from './postgres-url.ts';

/** Bounds the memory that a large write takes while it is on its way. */
const MOST_POSTED = 16;

export class Pipeline {
  /** The first one. Every later statement fails too, and says only that the transaction is aborted. */
  failure: unknown;
  isOver = false;
  readonly #client: pg.PoolClient;
  readonly #begun: Promise<unknown>;
  #hasBegun = false;
  #posted = 0;

  constructor(client: pg.PoolClient, begin: string) {
    this.#client = client;
    this.#begun = this.#send(begin).then(() => (this.#hasBegun = true));
  }

  async query(text: string, values?: readonly unknown[]): Promise<pg.QueryResult> {
    // If `begin` failed, a write that was sent behind it would be committed by itself.
    if (!this.#hasBegun && !text.startsWith('select')) await this.#begun;
    const result = await this.#send(text, values);
    // After a failure PostgreSQL answers a commit with a silent rollback, so no answer counts then.
    if (this.failure || !result) throw unavailable(causeOf(this.failure));
    return result;
  }

  /** For a statement whose answer nobody needs. If it fails, the next query does, at the latest the commit. */
  async post(text: string, values: readonly unknown[]): Promise<void> {
    if (this.#hasBegun && !this.failure && (this.#posted += 1) % MOST_POSTED !== 0) void this.#send(text, values);
    else await this.query(text, values);
  }

  #send(text: string, values?: readonly unknown[]): Promise<pg.QueryResult | undefined> {
    if (this.isOver) throw new Error('The transaction has ended.');
    if (this.failure) return Promise.resolve(undefined);
    return this.#client.query(text, values?.map(withoutNul)).catch((error: unknown) => void (this.failure ??= error));
  }
}

/** PostgreSQL's text cannot hold it. Nothing stored has one, so a filter with one matches nothing. */
function withoutNul(value: unknown): unknown {
  return typeof value === 'string' && value.includes('\0') ? value.replaceAll('\0', '\uFFFD') : value;
}
