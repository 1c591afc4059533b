// From DATABASE_URL to a connection, and from its failures to words that hold neither a password nor content.
import pg from 'pg';
import { BelayerError, refuse } from '../../core/errors/refusal.ts';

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
export function addressOf(url: string): string {
  try {
    const { host, port, database } = new pg.Client(url);
    return `${host}:${port}/${database}`;
  } catch {
    return 'DATABASE_URL';
  }
}

export const codeOf = (error: unknown): string | undefined => (error as { code?: string } | undefined)?.code;

/** Node's codes for a certificate that no authority which it knows has signed. */
const UNKNOWN_AUTHORITY = [
  'SELF_SIGNED_CERT_IN_CHAIN',
  'DEPTH_ZERO_SELF_SIGNED_CERT',
  'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
  'UNABLE_TO_GET_ISSUER_CERT',
  'UNABLE_TO_GET_ISSUER_CERT_LOCALLY',
];
const forUnknownAuthority = (text: string): Record<string, string> =>
  Object.fromEntries(UNKNOWN_AUTHORITY.map((code) => [code, text]));

const CAUSES: Record<string, string> = {
  // PgBouncer gives its own errors this code.
  '08P01': 'a pooler refused, as it does when the server is away or the database does not exist',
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
  ERR_TLS_CERT_ALTNAME_INVALID: 'its certificate is for another host name',
  CERT_HAS_EXPIRED: "its certificate or its authority's has expired",
  ...forUnknownAuthority('its certificate is from an authority that is not trusted here'),
};

/** The server's own message may quote a row, so only its code is used. An error with no code is the driver's. */
export function causeOf(error: unknown): string {
  const code = codeOf(error);
  if (code === undefined) return error instanceof Error ? error.message : 'no cause is known';
  return CAUSES[code] ?? (error instanceof pg.DatabaseError ? `SQLSTATE ${code}` : code);
}

const REMEDIES: Record<string, string> = {
  '28000': 'Check the user in DATABASE_URL. If the server takes only TLS, add ?sslmode=verify-full.',
  '3D000': 'Create it, or correct DATABASE_URL.',
  '42501': 'Have its owner run: CREATE SCHEMA belayer AUTHORIZATION <the user in DATABASE_URL>.',
  ERR_INVALID_URL: 'Percent-encode any special character in the password.',
  ERR_TLS_CERT_ALTNAME_INVALID:
    'Use the host name that the certificate has. If it has none that you can reach, check only the authority, with ?uselibpqcompat=true&sslmode=verify-ca&sslrootcert=FILE.',
  CERT_HAS_EXPIRED: "Renew the server's certificate, or get the provider's current file for sslrootcert.",
  ...forUnknownAuthority(
    "Download the provider's CA certificate, and add ?sslmode=verify-full&sslrootcert=/path/to/ca.pem to DATABASE_URL.",
  ),
};

export function refuseStart(url: string, error: unknown): never {
  if (error instanceof BelayerError) throw error;
  const { syscall, path, code } = error as NodeJS.ErrnoException;
  if (syscall === 'open') {
    const remedy = 'Correct sslrootcert, sslcert or sslkey. For a public authority, leave sslrootcert out.';
    refuse('cannot_start', `DATABASE_URL names the file ${path}, which cannot be read (${code}).`, remedy);
  }
  const remedy = REMEDIES[codeOf(error) ?? ''] ?? 'Check that it is running, and check DATABASE_URL.';
  return refuse('cannot_start', `PostgreSQL at ${addressOf(url)} cannot be used (${causeOf(error)}).`, remedy);
}
