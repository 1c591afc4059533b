// From DATABASE_URL to a connection, and from its failures to words that hold neither a password nor content.
import pg from 'pg';
import { BelayerError, refuse } from '../core/refusal.ts';

const USUAL_POOL = 10;

export function connectionOf(url: string): pg.PoolConfig {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    const remedy = 'Write it as postgres://user:password@host:5432/database, or unset it to use SQLite.';
    refuse('cannot_start', 'DATABASE_URL is not the URL of a PostgreSQL database.', remedy);
  }
  const size = process.env.BELAYER_DATABASE_POOL?.trim() || String(USUAL_POOL);
  if (!/^[1-9]\d{0,3}$/.test(size)) {
    refuse('cannot_start', 'BELAYER_DATABASE_POOL is not a number of connections.', 'Give one from 1 to 9999.');
  }
  // Its own table of parsers, because the process may be the user's.
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  return {
    connectionString: url,
    types,
    max: Number(size),
    fallback_application_name: 'belayer',
    connectionTimeoutMillis: 10_000,
    query_timeout: 30_000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

/** Host, port and database, with no password. */
export function placeOf(url: string): string {
  try {
    const { host, port, database } = new pg.Client(url);
    return `${host}:${port}/${database}`;
  } catch {
    return 'DATABASE_URL';
  }
}

export const codeOf = (error: unknown): string | undefined => (error as { code?: string } | undefined)?.code;

const CAUSES: Record<string, string> = {
  '25006': 'the server is read-only',
  '25P03': 'this process stalled inside a transaction',
  '28000': 'the login is refused',
  '28P01': 'the password is wrong',
  '3D000': 'the database does not exist',
  '42501': 'permission is denied',
  '53100': 'its disk is full',
  '53300': 'it has too many connections',
  '55P03': 'another process keeps it locked',
  '57P01': 'the server is stopping',
  '57P03': 'the server is starting or stopping',
  ERR_INVALID_URL: 'the URL is malformed',
};

/** The server's own message may quote a row, so only its code is used. An error with no code is the driver's. */
export function causeOf(error: unknown): string {
  const code = codeOf(error);
  if (code === undefined) return error instanceof Error ? error.message : 'no cause is known';
  return CAUSES[code] ?? (error instanceof pg.DatabaseError ? `SQLSTATE ${code}` : code);
}

const REMEDIES: Record<string, string> = {
  '3D000': 'Create it, or correct DATABASE_URL.',
  '42501': 'Have its owner run: CREATE SCHEMA belayer AUTHORIZATION <the user in DATABASE_URL>.',
  ERR_INVALID_URL: 'Percent-encode any special character in the password.',
};

export function refuseStart(url: string, error: unknown): never {
  if (error instanceof BelayerError) throw error;
  const remedy = REMEDIES[codeOf(error) ?? ''] ?? 'Check that it is running, and check DATABASE_URL.';
  return refuse('cannot_start', `PostgreSQL at ${placeOf(url)} cannot be used (${causeOf(error)}).`, remedy);
}
