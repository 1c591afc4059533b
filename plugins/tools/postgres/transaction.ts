import pg from 'pg';
import { isNotApplied, NotApplied } from '../../../core/tool/not-applied.ts';
import { reasonOf } from '../reason.ts';

export type Database = pg.Client;

interface Target {
  url: string;
  timeoutMs: number;
}

/** Lost connections, deadlocks, a busy lock, a server that is full, starting or stopping. */
const TRANSIENT = /^(08|40|53|55P03|57P)/;

function notApplied(cause: unknown): NotApplied {
  if (isNotApplied(cause)) return cause;
  if (!(cause instanceof pg.DatabaseError)) {
    return new NotApplied(`PostgreSQL could not be reached: ${reasonOf(cause)}`, { cause, retryable: true });
  }
  const message = [`PostgreSQL refused: ${cause.message}.`, cause.hint].filter(Boolean).join(' ');
  return new NotApplied(message, { cause, retryable: TRANSIENT.test(cause.code ?? '') });
}

// The time limits free the locks of a frozen worker. The formats make a value's text the same in every session.
function settingsFor({ timeoutMs }: Target): string {
  return `SET LOCAL statement_timeout = ${timeoutMs}; SET LOCAL idle_in_transaction_session_timeout = ${timeoutMs};
    SET LOCAL lock_timeout = ${Math.ceil(timeoutMs / 6)}; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO';
    SET LOCAL IntervalStyle = 'iso_8601'; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'`;
}

/**
 * Runs `work` in one transaction on a connection of its own, so that no call inherits another's session.
 * Only a commit that goes unanswered has an unknown outcome: every other failure is `NotApplied`.
 */
export async function transaction<T>(
  target: Target,
  mode: 'read' | 'dry-run' | 'commit',
  signal: AbortSignal,
  work: (database: Database) => Promise<T>,
): Promise<T> {
  let database: Database | undefined;
  let committing = false;
  const hangUp = (): void => void database?.connection.stream.destroy();
  signal.addEventListener('abort', hangUp);
  try {
    signal.throwIfAborted();
    database = new pg.Client({
      connectionString: target.url,
      application_name: 'belayer',
      connectionTimeoutMillis: 10_000,
    });
    // A broken connection also fails the query in hand, which is where it is dealt with.
    database.on('error', () => {});
    await database.connect();
    await database.query(`BEGIN ${mode === 'read' ? 'READ ONLY' : ''}; ${settingsFor(target)}`);
    const result = await work(database);
    if (mode !== 'read') await database.query('SET CONSTRAINTS ALL IMMEDIATE');
    signal.throwIfAborted();
    committing = mode === 'commit';
    await database.query(committing ? 'COMMIT' : 'ROLLBACK');
    return result;
  } catch (cause) {
    if (!committing || (cause instanceof pg.DatabaseError && cause.code === '40001')) throw notApplied(cause);
    throw new Error(`PostgreSQL did not confirm the commit, and may have made it: ${reasonOf(cause)}`, { cause });
  } finally {
    signal.removeEventListener('abort', hangUp);
    await database?.end();
  }
}

export async function transactionId(database: Database): Promise<string> {
  const { rows } = await database.query<{ id: string }>('SELECT pg_current_xact_id()::text AS id');
  return rows[0]?.id ?? '';
}

/**
 * What became of a transaction. After a crash or a failover its id can be given out again, so `committed` is
 * believed only together with the data.
 */
export async function fateOf(database: Database, id: string): Promise<'committed' | 'aborted' | 'unsure'> {
  const { rows } = await database.query<{ status: string | null }>('SELECT pg_xact_status($1::xid8) AS status', [id]);
  const status = rows[0]?.status;
  return status === 'committed' || status === 'aborted' ? status : 'unsure';
}
