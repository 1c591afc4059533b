import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, it, onTestFinished } from 'vitest';
import { openSqlite } from '../../ledger/drivers/sqlite.ts';
import { folderWith } from '../support/folder.ts';

async function open() {
  const database = await openSqlite(join(folderWith(), 'ledger.db'));
  onTestFinished(() => database.close());
  await database.write(({ db }) => sql`create table seen (n integer unique on conflict rollback)`.execute(db));
  const committed: number[] = [];
  const add = (n: number, fails = false) =>
    database.write(async (transaction) => {
      await sql`insert into seen values (${n})`.execute(transaction.db);
      transaction.afterCommit(() => committed.push(n));
      if (fails) throw new Error('No.');
    });
  const stored = async () =>
    (await database.read(({ db }) => sql<{ n: number }>`select n from seen`.execute(db))).rows.map(({ n }) => n);
  const outcomes = async (...writes: Promise<void>[]) => (await Promise.allSettled(writes)).map(({ status }) => status);
  return { add, stored, committed, outcomes };
}

it('keeps the writes that share a commit with one that throws', async () => {
  const { add, stored, committed, outcomes } = await open();
  expect(await outcomes(add(1), add(2, true), add(3))).toEqual(['fulfilled', 'rejected', 'fulfilled']);
  expect([await stored(), committed]).toEqual([
    [1, 3],
    [1, 3],
  ]);
});

it('answers none of them as stored if the database drops the whole transaction', async () => {
  const { add, stored, committed, outcomes } = await open();
  expect(await outcomes(add(1), add(1), add(3))).toEqual(['rejected', 'rejected', 'rejected']);
  expect([await stored(), committed]).toEqual([[], []]);
});
