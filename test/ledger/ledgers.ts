// Empty ledgers of both kinds, for tests that must hold for each.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sql as raw } from 'kysely';
import { pino } from 'pino';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { checkConfig, type Config } from '../../core/config/settings.ts';
import type { Sealed } from '../../ledger/crypto/codec.ts';
import type { Database, Snapshot } from '../../ledger/drivers/database.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { openLedger } from '../../ledger/open.ts';
import { keysFor, openDatabase, type LedgerLocation } from '../../runtime/storage/location.ts';
import { behindPgBouncer } from '../support/pgbouncer.ts';
import { sql, startPostgres, type TestPostgres } from '../support/postgres.ts';
import { KEY } from '../support/principals.ts';

export const KINDS = ['sqlite', 'postgres'] as const;
export const NEW_KEY = 'another-key-that-is-good-for-tests';
export const DAY = 24 * 3_600_000;

export type TestLocation = LedgerLocation & { data: string; database: string | false };

/** One PostgreSQL for the file, and a database or a folder for each ledger. */
export function useLedgers() {
  let postgres: TestPostgres;
  let made = 0;
  beforeAll(async () => {
    const mode = process.env.BELAYER_TEST_PGBOUNCER;
    postgres = await startPostgres();
    if (mode) postgres = await behindPgBouncer(postgres, mode);
  });
  afterAll(() => postgres.stop());
  return {
    postgres: () => postgres,
    async place(kind: (typeof KINDS)[number]): Promise<TestLocation> {
      const data = mkdtempSync(join(tmpdir(), 'belayer-'));
      onTestFinished(() => rmSync(data, { recursive: true, force: true }));
      if (kind === 'sqlite') return { data, database: false, key: KEY };
      const name = `ledger_${(made += 1)}`;
      await sql(postgres.url, `create database ${name}`);
      return { data, database: postgres.url.replace(/postgres$/, name), key: KEY };
    },
  };
}

/** As another process would have it, with a clock that may run ahead. It is closed when the test ends. */
export async function databaseAt(place: LedgerLocation, aheadMs: number | (() => number) = 0): Promise<Database> {
  const database = await openDatabase(place);
  onTestFinished(() => database.close());
  const ahead = <View extends Snapshot>(view: View): View => ({
    ...view,
    now: async () => (await view.now()) + (typeof aheadMs === 'number' ? aheadMs : aheadMs()),
  });
  return {
    ...database,
    read: (work) => database.read((snapshot) => work(ahead(snapshot))),
    write: (work) => database.write((transaction) => work(ahead(transaction))),
  };
}

export async function ledgerAt(
  place: LedgerLocation,
  config: Config = {},
  aheadMs: number | (() => number) = 0,
): Promise<Ledger> {
  return openLedger(await databaseAt(place, aheadMs), checkConfig(config), pino({ level: 'silent' }), keysFor(place));
}

/** Every row of every table. */
export function rowsOf(database: Database): Promise<Record<string, Record<string, unknown>[]>> {
  return database.read(async ({ db }) => {
    const tables =
      database.dialect === 'sqlite'
        ? raw<{ name: string }>`select name from sqlite_master where type = 'table' and name not like 'sqlite%'`
        : raw<{ name: string }>`select tablename as name from pg_tables where schemaname = 'belayer'`;
    const all: Record<string, Record<string, unknown>[]> = {};
    for (const { name } of (await tables.execute(db)).rows) {
      all[name] = (await raw<Record<string, unknown>>`select * from ${raw.table(name)}`.execute(db)).rows;
    }
    return all;
  });
}

/** What someone with the key could read. */
export async function deciphered({ database, codec }: Ledger): Promise<string> {
  const rows = Object.values(await rowsOf(database)).flat();
  return JSON.stringify(
    rows.map((row) => {
      const sealed = (row.head ?? row.body) as Sealed | undefined;
      const own = (row.position ?? row.id) as string;
      const isUnderTask = 'task' in row && !('kind' in row);
      const place = isUnderTask ? `${row.task as string}/${own}` : own;
      return sealed === undefined ? row : [row, codec.open(sealed, place)];
    }),
  );
}

export function bytesIn(folder: string): Buffer {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return Buffer.concat(files.map((file) => readFileSync(join(file.parentPath, file.name))));
}
