// Moves the ledger to the first of the given keys, while workers and servers go on running.
import { setTimeout as sleep } from 'node:timers/promises';
import { sql, type Kysely } from 'kysely';
import { refuse } from '../../core/errors/refusal.ts';
import { KEY_ID_LENGTH, type Codec, type Sealed } from '../crypto/codec.ts';
import { HASH_KEY, keysInUse, unlock, type Keys } from '../crypto/keys.ts';
import { unlessBusy, type Database, type Db } from '../drivers/database.ts';
import type { Tables } from '../tables.ts';
import { closeFence, refuseIfMoved } from './fence.ts';
import { getMeta, setMeta } from './meta.ts';
import { requireFormat } from './migrate.ts';

type WithContent = {
  [Name in keyof Tables]: [Extract<Tables[Name][keyof Tables[Name]], Sealed>] extends [never] ? never : Name;
}[keyof Tables];

/** A row is sealed for the place that its `key` columns spell, with slashes between them. */
const CONTENT: Record<WithContent, { column: string; key: string[] }> = {
  tasks: { column: 'head', key: ['id'] },
  steps: { column: 'body', key: ['task', 'position'] },
  chunks: { column: 'body', key: ['task', 'id'] },
  requests: { column: 'body', key: ['id'] },
  grants: { column: 'body', key: ['id'] },
  notices: { column: 'body', key: ['id'] },
};

const ROWS_AT_ONCE = 50;

type Row = Record<string, string | number>;
const anyTable = (db: Db): Kysely<Record<string, Row>> => db as unknown as Kysely<Record<string, Row>>;

export interface Rekeyed {
  key: string;
  /** The keys that are needed no longer. */
  retired: string[];
  rows: number;
}

/** It can be cut short at any point and run again. */
export async function rekey(database: Database, keys: Keys): Promise<Rekeyed> {
  await requireFormat(database);
  const { codec, key, retired } = await database.write(async ({ db }) => {
    await closeFence(database, db);
    refuseIfMoved(await getMeta(db, 'moved'), 'cannot_start');
    const { codec, hashKey } = await unlock(db, keys);
    const [key = ''] = codec.ids;
    const retired = (await keysInUse(db)).filter((id) => id !== key);
    codec.use(key);
    await setMeta(db, 'keys', [key, ...retired].join(','));
    await setMeta(db, HASH_KEY, codec.seal(hashKey.toString('hex'), HASH_KEY));
    return { codec, key, retired };
  });
  // Nothing is sealed with an old key from here on, so a pass that finds none is proof.
  let rows = 0;
  for (const table of Object.keys(CONTENT) as WithContent[]) {
    for (let isClean = false; !isClean;) {
      const { found, done } = await resealTable(database, codec, key, table);
      rows += done;
      isClean = found === done;
    }
  }
  await database.write(async ({ db }) => {
    await closeFence(database, db);
    await requireCurrent(db, key);
    await setMeta(db, 'keys', key);
  });
  return { key, retired, rows };
}

async function requireCurrent(db: Db, key: string): Promise<void> {
  if ((await keysInUse(db))[0] === key) return;
  refuse('cannot_start', 'Another rekey, to another key, has begun.', 'Let it finish, and keep all keys until then.');
}

async function resealTable(
  database: Database,
  codec: Codec,
  current: string,
  table: WithContent,
): Promise<{ found: number; done: number }> {
  const { column, key } = CONTENT[table];
  const tuple = sql`(${sql.join(key.map((name) => sql.ref(name)))})`;
  const valuesOf = (row: Row): unknown[] => key.map((name) => row[name]);
  const counts = { found: 0, done: 0 };
  for (let after: Row | undefined; ; await sleep(1)) {
    const from = after;
    const page = await database.read(({ db }) =>
      anyTable(db)
        .selectFrom<string>(table)
        .select([...key, sql<string>`substr(${sql.ref(column)}, 1, ${sql.lit(KEY_ID_LENGTH)})`.as('sealed_with')])
        .$if(from !== undefined, (query) => query.where(sql<boolean>`${tuple} > (${sql.join(valuesOf(from ?? {}))})`))
        .orderBy(sql.join(key.map((name) => sql.ref(name))))
        .limit(ROWS_AT_ONCE)
        .execute(),
    );
    if (!(after = page.at(-1) as Row | undefined)) return counts;
    const stale = (page as Row[]).filter(({ sealed_with }) => sealed_with !== current);
    if (stale.length === 0) continue;
    counts.found += stale.length;
    counts.done += await database.write(async ({ db }) => {
      await requireCurrent(db, current);
      let done = 0;
      for (const row of stale) {
        const isThis = sql<boolean>`${tuple} = (${sql.join(valuesOf(row))})`;
        const query = anyTable(db).selectFrom<string>(table).select(sql.ref<Sealed>(column).as('sealed')).where(isThis);
        const held = await unlessBusy(database, query).executeTakeFirst();
        if (!held) continue;
        const place = valuesOf(row).join('/');
        const resealed = codec.seal(codec.open(held.sealed, place), place);
        await sql`update ${sql.table(table)} set ${sql.ref(column)} = ${resealed} where ${isThis}`.execute(db);
        done += 1;
      }
      return done;
    });
  }
}
