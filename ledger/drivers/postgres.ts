// The shared ledger: a pool of connections, advisory locks, and the schema `belayer`.
import { createHash } from 'node:crypto';
import pg from 'pg';
import { aside } from '../../core/errors/aside.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { unavailable, type Database, type Transaction } from './database.ts';
import { Pipeline } from './postgres-pipeline.ts';
import { createRelay } from './postgres-relay.ts';
import { causeOf, codeOf, connectionOf, refuseStart } from './postgres-url.ts';
import { kyselyOn } from './queries.ts';

// Set for each transaction, so that they hold behind a pooler too. A frozen process loses its locks before others give up.
const SETTINGS = `set local search_path = belayer; set local idle_in_transaction_session_timeout = '10s';
  set local lock_timeout = '15s'`;
const BEGIN_READ = `begin isolation level repeatable read, read only; ${SETTINGS}`;
// Read committed, so that what is read after a lock includes all that its last holder wrote.
const BEGIN_WRITE = `begin isolation level read committed, read write; ${SETTINGS};
  select set_config('synchronous_commit', 'on', true) where current_setting('synchronous_commit') = 'off'`;
const NOW = '(extract(epoch from clock_timestamp()) * 1000)::bigint as now';
// The aggregate takes every lock before the clock is read.
const LOCK = `select count(pg_advisory_xact_lock(key)), ${NOW} from unnest($1::bigint[]) as key`;
const DEADLOCK = '40P01';
const MOST_TRIES = 3;
/** How long a transaction waits for a connection to be free. */
const QUEUE_MS = 25_000;

const lockNumber = (key: string): string => createHash('sha256').update(key).digest().readBigInt64BE().toString();

export async function openPostgres(url: string, { create = true }: { create?: boolean } = {}): Promise<Database> {
  const config = connectionOf(url);
  // The pool would use one timeout for both. A server that is away should be found out sooner than a queue is given up on.
  class Client extends pg.Client {
    constructor() {
      super({ ...config, pipeline: true });
    }
  }
  const pool = new pg.Pool({ ...config, Client, connectionTimeoutMillis: QUEUE_MS });
  // A broken connection fails its query, or is dropped if it was idle.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  const relay = createRelay(config);

  async function transact<T>(begin: string, work: (transaction: Transaction) => Promise<T>, tries = 1): Promise<T> {
    const client = await pool.connect().catch((error: unknown) => Promise.reject(unavailable(causeOf(error))));
    const pipeline = new Pipeline(client, begin);
    const actions: (() => void)[] = [];
    try {
      const result = await work(transactionOn(pipeline, actions));
      await pipeline.query('commit');
      for (const action of actions) aside(action);
      return result;
    } catch (error) {
      await pipeline.query('rollback').catch(() => {});
      if (codeOf(pipeline.failure) !== DEADLOCK || tries === MOST_TRIES) throw error;
    } finally {
      pipeline.isOver = true;
      // Closing the connection rolls back whatever state it is in.
      client.release(pipeline.failure !== undefined);
    }
    return transact(begin, work, tries + 1);
  }

  let closed: Promise<unknown> | undefined;
  const database: Database = {
    dialect: 'postgres',
    read: (work) => transact(BEGIN_READ, work),
    write: (work) => transact(BEGIN_WRITE, work),
    relay,
    async close() {
      await (closed ??= Promise.all([relay.close(), pool.end()]));
    },
  };
  try {
    await prepare(pool, create);
  } catch (error) {
    await database.close();
    refuseStart(url, error);
  }
  return database;
}

async function prepare(pool: pg.Pool, create: boolean): Promise<void> {
  const { rows } = await pool.query<{ found: boolean; version: number }>(
    "select to_regnamespace('belayer') is not null as found, current_setting('server_version_num')::int as version",
  );
  if ((rows[0]?.version ?? 0) < 140_000) refuse('cannot_start', 'PostgreSQL is too old.', 'Use version 14 or later.');
  // Asked first, because even `if not exists` needs the right to create.
  if (rows[0]?.found || !create) return;
  await pool.query(`select pg_advisory_xact_lock(${lockNumber('migration')}); create schema if not exists belayer`);
}

function transactionOn(pipeline: Pipeline, actions: (() => void)[]): Transaction {
  const held = new Set<string>();
  const clock = async (text: string, values?: unknown[]): Promise<number> =>
    ((await pipeline.query(text, values)).rows[0] as { now: number }).now;
  /** Read with the last lock, and good for one use. */
  let lockedAt: number | undefined;
  return {
    db: kyselyOn('postgres', async (sql, parameters, isPosted) => {
      if (isPosted) return pipeline.post(sql, parameters).then(() => ({ rows: [] }));
      const { rows, rowCount } = await pipeline.query(sql, parameters);
      return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
    }),
    async now() {
      const now = lockedAt ?? (await clock(`select ${NOW}`));
      lockedAt = undefined;
      return now;
    },
    async lock(keys) {
      const wanted = [...new Set(keys)].filter((key) => !held.has(key));
      if (wanted.length === 0) return;
      lockedAt = await clock(LOCK, [wanted.map(lockNumber).toSorted()]);
      for (const key of wanted) held.add(key);
    },
    afterCommit: (action) => actions.push(action),
  };
}
