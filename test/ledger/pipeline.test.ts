import pg from 'pg';
import { expect, it, onTestFinished, vi } from 'vitest';
import { prepared } from '../../ledger/drivers/queries.ts';
import { run } from '../../ledger/run.ts';
import type { Tables } from '../../ledger/tables.ts';
import { ANN } from '../policy/pure.ts';
import { manyTasks } from '../support/many-tasks.ts';
import { NO_WINDOWS } from '../support/principals.ts';
import { createWorld, step } from '../support/world.ts';
import { KINDS, ledgerAt, useLedgers } from './ledgers.ts';

const ledgers = useLedgers();
const insertRole = prepared((db, row: Tables['task_roles']) => db.insertInto('task_roles').values(row));

it.each(KINDS)('stores nothing, and says so, if a write that nobody waited for fails on %s', async (kind) => {
  const { database } = await ledgerAt(await ledgers.place(kind));
  const committed = vi.fn<() => void>();
  const written = database.write(async (transaction) => {
    transaction.afterCommit(committed);
    for (const role of ['first', 'twice', 'twice', 'last']) await insertRole(transaction.db, { task: 'a', role });
  });
  await expect(written).rejects.toThrow('The ledger cannot be reached or written');
  expect(await database.read(({ db }) => db.selectFrom('task_roles').selectAll().execute())).toEqual([]);
  expect(committed).not.toHaveBeenCalled();
});

it("holds a shared limit's lock for two round trips to PostgreSQL when it claims a call", async () => {
  const world = createWorld();
  const limits = [{ id: 'all', tools: ['send'], per: 'global', window: '1h', max_calls: 9 } as const];
  const tasks = await manyTasks(await ledgers.place('postgres'), {
    tools: world.tools,
    policy: { ...NO_WINDOWS, limits },
  });
  await tasks.begin('one', { steps: [step('send', 'a')] });

  // Statements that are sent while none is waiting for its answer begin a round trip.
  const trips: string[][] = [];
  let waiting = 0;
  const query = Reflect.get(pg.Client.prototype, 'query') as (...given: unknown[]) => Promise<unknown>;
  vi.spyOn(pg.Client.prototype, 'query').mockImplementation(function (this: pg.Client, ...given: unknown[]) {
    if (!this.pipeline) return query.apply(this, given);
    if (waiting++ === 0) trips.push([]);
    trips.at(-1)!.push(String(given[0]));
    return query.apply(this, given).finally(() => (waiting -= 1));
  } as never);
  await tasks.answer('one', { action: 'approve' });

  expect(world.effects()).toEqual(['send a']);
  const has = (words: string) => (trip: string[]) => trip.some((text) => text.includes(words));
  const counted = trips.findIndex(has('sum(amount)'));
  expect(has('pg_advisory_xact_lock')(trips[counted - 1]!)).toBe(true);
  expect([has('insert into "audit"'), has('commit')].map((test) => test(trips[counted + 1]!))).toEqual([true, true]);
});

it('dates a change anew if its writes were slow to land, so that other processes still find it', async () => {
  const place = await ledgers.place('postgres');
  const tasks = await manyTasks(place, { tools: createWorld().tools });
  await tasks.begin('one', { steps: [step('send', 'a')] });
  const other = new pg.Client(String(place.database));
  await other.connect();
  onTestFinished(() => other.end());
  await other.query('begin; lock table belayer.audit');
  const [{ now }] = await Promise.all([
    run(tasks.ledger, 'one', { type: 'cancel' }, ANN),
    vi
      .waitUntil(async () => (await other.query('select 1 from pg_locks where not granted')).rowCount, {
        timeout: 30_000,
      })
      .then(() => other.query('select pg_sleep(1.1); commit')),
  ]);
  const { rows } = await other.query<{ updated_at: string }>('select updated_at from belayer.tasks');
  expect(Number(rows[0]!.updated_at)).toBeGreaterThan(now + 1000);
});
