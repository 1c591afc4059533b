// Work on a ledger as a whole, which needs neither the config nor Temporal.
import type { BreakerView } from '../../core/api/policy-views.ts';
import { checkConfig } from '../../core/config/settings.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { RESTORE_BREAKER } from '../../core/policy/restore.ts';
import { requireFormat } from '../../ledger/administration/migrate.ts';
import { moveLedger } from '../../ledger/administration/move.ts';
import { rekey, type Rekeyed } from '../../ledger/administration/rekey.ts';
import type { Database } from '../../ledger/drivers/database.ts';
import { addressOf } from '../../ledger/drivers/postgres-url.ts';
import { attach } from '../../ledger/open.ts';
import { switchBreaker } from '../../ledger/policy/breakers.ts';
import { findDev } from '../dev/file.ts';
import { createLog } from '../monitoring/log.ts';
import { databaseUrl, keysFor, openDatabase, openExisting, sqliteFile, type LedgerLocation } from './location.ts';

async function using<T>(database: Database, work: (database: Database) => Promise<T>): Promise<T> {
  try {
    return await work(database);
  } finally {
    await database.close();
  }
}

async function existing(place: LedgerLocation): Promise<Database> {
  const message = `There is no ledger in ${sqliteFile(place)}.`;
  return (await openExisting(place)) ?? refuse('cannot_start', message, 'Name its folder with --data.');
}

export async function rekeyLedger(place: LedgerLocation): Promise<Rekeyed> {
  const keys = keysFor(place);
  return using(await existing(place), (database) => rekey(database, keys));
}

/** Says that the ledger has lost commits, which holds every call until an operator resets the breaker. */
export async function declareRestore(place: LedgerLocation): Promise<BreakerView> {
  const keys = keysFor(place);
  return using(await existing(place), async (database) => {
    await requireFormat(database);
    const ledger = await attach(database, checkConfig({}), createLog('silent'), keys);
    const operator = { id: 'local', kind: 'person', roles: ['operator'], via: 'direct', verified: true } as const;
    return switchBreaker(ledger, RESTORE_BREAKER, true, operator);
  });
}

interface Moved {
  to: string;
  /** Where the key is, which stays the same. */
  key_source: string;
  rows: Record<string, number>;
}

export async function moveToPostgres(place: LedgerLocation & { data: string }): Promise<Moved> {
  const url =
    databaseUrl(place) ?? refuse('cannot_start', 'DATABASE_URL is not set.', 'Set it to the PostgreSQL to move into.');
  if (await findDev(place.data)) refuse('cannot_start', `A dev is running with ${place.data}.`, 'Stop it first.');
  const from = { ...place, database: false as const };
  const [keys, to] = [keysFor(from), addressOf(url)];
  const rows = await using(await existing(from), async (source) =>
    using(await openDatabase(place), (target) => moveLedger(source, target, to, keys)),
  );
  return { to, key_source: keys.source, rows };
}
