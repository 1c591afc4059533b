// One connection takes one transaction at a time. Writes that are waiting together share a commit, and so one fsync.
import { setImmediate as breathe } from 'node:timers/promises';
import { aside } from '../../core/errors/aside.ts';
import { unavailable, type Db, type Transaction } from './database.ts';

/** Another process holds the file. */
export const BUSY = Symbol('busy');

export interface Connection {
  db: Db;
  execute(sql: string): typeof BUSY | undefined;
  isInTransaction(): boolean;
}

type Work<T> = (transaction: Transaction) => Promise<T>;

interface Waiting {
  work: Work<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** Bounds how long the event loop, and other processes, are kept waiting. */
const LARGEST_GROUP = 32;

export class Turns {
  readonly #connection: Connection;
  readonly #waiting: Waiting[] = [];
  #last: Promise<unknown> = Promise.resolve();
  #isWriting = false;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Runs when nothing else does. */
  alone<T>(work: () => T | Promise<T>): Promise<T> {
    const turn = this.#last.then(work);
    this.#last = turn.catch(() => {});
    return turn;
  }

  /** Never inside a group, so it sees only what is durable. */
  read<T>(work: Work<T>): Promise<T> {
    return this.alone(async () => {
      this.#connection.execute('BEGIN');
      try {
        return await work(this.#transaction([]));
      } finally {
        this.#rollBack();
      }
    });
  }

  write<T>(work: Work<T>): Promise<T | typeof BUSY> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ work, resolve: resolve as Waiting['resolve'], reject });
      if (!this.#isWriting) void this.#writeAll();
    });
  }

  async #writeAll(): Promise<void> {
    this.#isWriting = true;
    while (this.#waiting.length > 0) {
      await breathe();
      const group = this.#waiting.splice(0, LARGEST_GROUP);
      await this.alone(() => this.#commit(group)).catch((error: unknown) =>
        group.forEach((each) => each.reject(error)),
      );
    }
    this.#isWriting = false;
  }

  /** Nobody is answered before the commit: even a refusal may rest on what an earlier member wrote. */
  async #commit(group: readonly Waiting[]): Promise<void> {
    const connection = this.#connection;
    if (connection.execute('BEGIN IMMEDIATE') === BUSY) return group.forEach((each) => each.resolve(BUSY));
    const answers: (() => void)[] = [];
    try {
      for (const each of group) answers.push(await this.#run(each, group.length > 1));
      if (connection.execute('COMMIT') === BUSY) throw unavailable('SQLITE_BUSY');
    } finally {
      this.#rollBack();
    }
    for (const answer of answers) answer();
  }

  async #run(waiting: Waiting, hasCompany: boolean): Promise<() => void> {
    const connection = this.#connection;
    const actions: (() => void)[] = [];
    if (hasCompany) connection.execute('SAVEPOINT one');
    try {
      const result = await waiting.work(this.#transaction(actions));
      if (hasCompany) connection.execute('RELEASE one');
      return () => {
        for (const action of actions) aside(action);
        waiting.resolve(result);
      };
    } catch (error) {
      // A full disk rolls back the whole transaction, and then all have failed.
      if (!hasCompany || !connection.isInTransaction()) throw error;
      connection.execute('ROLLBACK TO one; RELEASE one');
      return () => waiting.reject(error);
    }
  }

  #transaction(actions: (() => void)[]): Transaction {
    // BEGIN IMMEDIATE has locked the whole file, so there is nothing left to lock.
    return {
      db: this.#connection.db,
      now: async () => Date.now(),
      lock: async () => {},
      afterCommit: (action) => actions.push(action),
    };
  }

  #rollBack(): void {
    if (this.#connection.isInTransaction()) this.#connection.execute('ROLLBACK');
  }
}
