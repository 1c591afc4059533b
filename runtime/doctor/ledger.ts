import { sql } from 'kysely';
import { refuseIfMoved } from '../../ledger/administration/fence.ts';
import { getMeta } from '../../ledger/administration/meta.ts';
import { FORMAT_VERSION, formatOf } from '../../ledger/administration/migrate.ts';
import { keysInUse, unlock } from '../../ledger/crypto/keys.ts';
import type { Database } from '../../ledger/drivers/database.ts';
import { addressOf } from '../../ledger/drivers/postgres-url.ts';
import { databaseUrl, keysFor, openExisting, sqliteFile, type LedgerLocation } from '../storage/location.ts';
import { attempt, ok, warning, type Finding } from './finding.ts';

/** Workers time a call by their own clock and the ledger by its own, and a worker gets two seconds to record. */
const MOST_SKEW_MS = 2000;

export async function checkLedger(place: LedgerLocation): Promise<Finding[]> {
  const url = databaseUrl(place);
  const name = url === undefined ? `SQLite in ${sqliteFile(place)}` : `PostgreSQL at ${addressOf(url)}`;
  const database = await openExisting(place);
  try {
    const format = database ? await formatOf(database) : 0;
    if (database && format > 0) refuseIfMoved(await database.read(({ db }) => getMeta(db, 'moved')), 'cannot_start');
    await database?.write(async () => {});
    const state = format === 0 ? 'is made at the first start' : `has format ${format}`;
    const upgrade = format > 0 && format < FORMAT_VERSION ? `, which the next start raises to ${FORMAT_VERSION}` : '';
    return [
      ok('Ledger', `${name} ${state}${upgrade}.`),
      ...(database?.dialect === 'postgres' ? await checkServer(database) : []),
      ...(await attempt('Key', () => checkKey(place, format > 0 ? database : undefined))),
    ];
  } finally {
    await database?.close();
  }
}

function checkServer(database: Database): Promise<Finding[]> {
  return database.read(async (snapshot) => {
    const settings = sql<{ fsync: string; may_create: boolean }>`select current_setting('fsync') as fsync,
      coalesce(has_schema_privilege(to_regnamespace('belayer'), 'usage'),
        has_database_privilege(current_database(), 'create')) as may_create`;
    const [server] = (await settings.execute(snapshot.db)).rows;
    const [asked, now, answered] = [Date.now(), await snapshot.now(), Date.now()];
    const skewMs = Math.max(asked - now, now - answered);
    const found: Finding[] = [];
    if (!server?.may_create) {
      const remedy = 'Have the owner run: CREATE SCHEMA belayer AUTHORIZATION <the user in DATABASE_URL>.';
      found.push({ check: 'Ledger', status: 'failed', message: 'This user may not use the schema belayer.', remedy });
    }
    if (server?.fsync === 'off') {
      found.push(
        warning('Ledger', 'fsync is off, so a power cut can lose a claim and repeat its effect.', 'Turn it on.'),
      );
    }
    if (skewMs > MOST_SKEW_MS) {
      const message = `Its clock and this machine's differ by ${Math.round(skewMs / 1000)} s.`;
      found.push(warning('Ledger', message, 'Synchronise both.'));
    }
    return found;
  });
}

async function checkKey(place: LedgerLocation, database: Database | undefined): Promise<Finding[]> {
  const keys = keysFor(place);
  const [current, ...older] = (await database?.read(({ db }) => keysInUse(db))) ?? [];
  if (!database || current === undefined) return [ok('Key', `The first start will use ${keys.source}.`)];
  const { codec } = await database.read(({ db }) => unlock(db, keys));
  const found = ok('Key', `${keys.source} holds the ledger's key, ${current}.`);
  if (older.length === 0 && codec.ids[0] === current) return [found];
  const remedy = 'Once every process has both keys, run "belayer ledger rekey".';
  return [found, warning('Key', 'A rotation is unfinished.', remedy)];
}
