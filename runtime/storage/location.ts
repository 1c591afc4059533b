// Which database holds the ledger, and where its key comes from.
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { refuse } from '../../core/errors/refusal.ts';
import type { Keys } from '../../ledger/crypto/keys.ts';
import type { Database } from '../../ledger/drivers/database.ts';

export interface LedgerLocation {
  /** The folder of the SQLite ledger. Default `.belayer`. */
  data?: string | undefined;
  /** A PostgreSQL URL, or false for SQLite whatever the environment says. Default: `DATABASE_URL`, or SQLite. */
  database?: string | false | undefined;
  /** The key, or several with commas between them. Default: `BELAYER_KEY`, or for SQLite a file in the data folder. */
  key?: string | undefined;
}

const SHORTEST_KEY = 32;
const MAKE_ONE = 'Make one with "openssl rand -base64 32", and give the same to every worker and server.';

export const sqliteFile = ({ data = '.belayer' }: LedgerLocation): string => join(data, 'ledger.db');
export const keyFile = ({ data = '.belayer' }: LedgerLocation): string => join(data, 'ledger.key');

export function databaseUrl({ database }: LedgerLocation): string | undefined {
  return (database ?? process.env.DATABASE_URL?.trim()) || undefined;
}

export async function openDatabase(place: LedgerLocation): Promise<Database> {
  const url = databaseUrl(place);
  if (url !== undefined) return (await import('../../ledger/drivers/postgres.ts')).openPostgres(url);
  return (await import('../../ledger/drivers/sqlite.ts')).openSqlite(sqliteFile(place));
}

/** Leaves nothing behind where there is no ledger. */
export async function openExisting(place: LedgerLocation): Promise<Database | undefined> {
  const url = databaseUrl(place);
  if (url !== undefined) return (await import('../../ledger/drivers/postgres.ts')).openPostgres(url, { create: false });
  return existsSync(sqliteFile(place)) ? openDatabase(place) : undefined;
}

export function keysFor(place: LedgerLocation): Keys {
  const given = (place.key ?? process.env.BELAYER_KEY)?.trim();
  if (given) {
    const secrets = secretsIn(given, 'BELAYER_KEY');
    return { source: 'BELAYER_KEY', secrets: () => secrets };
  }
  if (databaseUrl(place) !== undefined) {
    refuse('cannot_start', 'A ledger in PostgreSQL needs a key, and BELAYER_KEY is not set.', MAKE_ONE);
  }
  const file = keyFile(place);
  return {
    source: file,
    secrets(isNew) {
      if (isNew && !existsSync(file)) {
        writeFileSync(`${file}.new`, `${randomBytes(32).toString('base64')}\n`, { mode: 0o600, flush: true });
        renameSync(`${file}.new`, file);
      }
      return existsSync(file) ? secretsIn(readFileSync(file, 'utf8'), file) : [];
    },
  };
}

function secretsIn(text: string, source: string): string[] {
  const secrets = text.split(',').map((secret) => secret.trim());
  if (secrets.every(({ length }) => length >= SHORTEST_KEY)) return secrets;
  return refuse('cannot_start', `${source} holds a key of fewer than ${SHORTEST_KEY} characters.`, MAKE_ONE);
}
