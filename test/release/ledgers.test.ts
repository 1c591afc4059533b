import { join } from 'node:path';
import { Client as TemporalClient, Connection } from '@temporalio/client';
import { afterAll, beforeAll, describe, test, vi, type TestContext } from 'vitest';
import { hasEnded } from '../../client/index.ts';
import { taskStatusSchema } from '../../core/api/views.ts';
import type { Database, Transaction } from '../../ledger/drivers/database.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import type * as places from '../../runtime/storage/location.ts';
import { sql } from '../support/postgres.ts';
import { createWorld, step } from '../support/world.ts';
import { loadSqlite } from './dumps.ts';
import { fixture, FORMATS, isLatest } from './formats.ts';
import type { Moment } from './record.ts';
import { startRig, type Dialect, type Rig } from './rig.ts';
import { carry, configFor, SCENES, submissionOf } from './scenes.ts';

// Expiry, erasure and retention go by the ledger's clock. It is set from the dump's time, so today's date never matters.
const offsets = vi.hoisted(() => new Map<string | undefined, number>());
vi.mock('../../runtime/storage/location.ts', async (original) => {
  const real = await original<typeof places>();
  async function openDatabase(place: places.LedgerLocation): Promise<Database> {
    const database = await real.openDatabase(place);
    const shifted = <T extends Pick<Transaction, 'now'>>(given: T): T => ({
      ...given,
      now: async () => (await given.now()) + offsets.get(place.data)!,
    });
    return {
      ...database,
      read: (work) => database.read((snapshot) => work(shifted(snapshot))),
      write: (work) => database.write((transaction) => work(shifted(transaction))),
    };
  }
  return { ...real, openDatabase };
});

const HOUR = 3_600_000;
const AGES = { hour: HOUR, decades: 30 * 365 * 24 * HOUR };
const CASES = FORMATS.flatMap((format) => (['sqlite', 'postgres'] as const).map((dialect) => ({ format, dialect })));

let rig: Rig;
beforeAll(async () => {
  rig = await startRig(
    CASES.flatMap(({ format, dialect }) => Object.keys(AGES).map((age) => `${format}-${dialect}-${age}`)),
  );
});
afterAll(() => rig.stop());

/** A later run of a team's workflow. It needs no worker, since Belayer only asks whether it is running. */
async function startParent(namespace: string, workflowId: string) {
  const connection = await Connection.connect({ address: rig.address });
  await new TemporalClient({ connection, namespace }).workflow.start('byName', { workflowId, taskQueue: 'team' });
  await connection.close();
}

async function restore(format: string, dialect: Dialect, age: keyof typeof AGES, { onTestFinished }: TestContext) {
  const name = `${format}-${dialect}-${age}`;
  const moment: Moment = JSON.parse(fixture(`${format}/${dialect}.jsonl`));
  const dump = fixture(`${format}/${dialect}.sql`);
  const database = dialect === 'postgres' && new URL(name, rig.postgresUrl).href;
  if (database) await sql(rig.postgresUrl, `create database "${name}"`).then(() => sql(database, dump));
  else loadSqlite(join(rig.folderOf(name), 'ledger.db'), dump);
  offsets.set(rig.folderOf(name), moment.at + AGES[age] - Date.now());

  const world = createWorld();
  // The provider has since finished the jobs that it had accepted.
  const has = async (key: string) => key.startsWith('job ') || moment.keys.includes(key);
  const config = configFor({ ...world.provider, has });
  const scenes = Object.entries(SCENES).filter(([id]) => id in moment.statuses);
  for (const [, { parent }] of scenes) if (parent?.goesOn) await startParent(name, parent.workflow);
  async function start(worker = true) {
    const belayer = await rig.start(name, database, config, { worker });
    onTestFinished(() => belayer.stop());
    return { ann: belayer.client('ann'), uma: belayer.client('uma'), ledger: belayer.internals.ledger };
  }
  return { moment, world, start, scenes };
}

describe.concurrent.for(CASES)('a ledger of $format in $dialect', ({ format, dialect }) => {
  test('an hour on, has a task in every status and scene, and each goes on to its end with no effect repeated', async (context) => {
    const { expect } = context;
    const { moment, world, start, scenes } = await restore(format, dialect, 'hour', context);
    const { ann: reader, ledger } = await start(false);
    const { items } = await reader.tasks({ limit: 100 });
    const brief = ({ id, status }: { id: string; status: string }) => [id, status];
    expect((await reader.tasks({ view: 'summary', limit: 100 })).items.map(brief)).toEqual(items.map(brief));
    for (const { request } of items) expect(request && (await reader.request(request.id))).toEqual(request);
    expect(Object.fromEntries(items.map(({ id, status }) => [id, status]))).toEqual(moment.statuses);
    const held = new Set(Object.values(moment.statuses));
    expect(taskStatusSchema.options.filter((status) => isLatest(format) && !held.has(status))).toEqual([]);
    for (const [id, { holds }] of isLatest(format) ? Object.entries(SCENES) : scenes) {
      const { task } = await readTask(ledger, id);
      expect({ id, isHeld: task && (holds?.(task) ?? true) }).toEqual({ id, isHeld: true });
    }

    const { ann, uma } = await start();
    await ann.resetBreaker('bookings');
    await Promise.all(
      scenes.map(async ([id, { ends, toCome }]) => {
        const { status } = await carry(ann, id);
        expect({ id, status, effects: world.effects(`${id}.`) }).toEqual({ id, status: ends, effects: toCome });
      }),
    );
    const placeOf = (id: string) => world.effects().indexOf(world.effects(`${id}.`)[0]!);
    for (const [id, { after }] of scenes) if (after) expect(placeOf(id)).toBeGreaterThan(placeOf(after));

    // Fingerprints, undo and grants outlast a release too.
    expect(await uma.submit(submissionOf('completed', SCENES.completed!))).toMatchObject({ status: 'completed' });
    await ann.undo('completed', { steps: ['b'] });
    await expect.poll(() => world.effects('completed.')).toEqual(['undo completed.b']);
    await uma.submit({ id: 'granted', apply: true, plan: { steps: [step('send', 'granted.a')] } });
    expect(await ann.waitForRequest('granted')).toBeFalsy();
    expect(world.effects('granted.')).toEqual(['send granted.a']);
    expect(await ann.verifyAudit()).toMatchObject({ intact: true, breaks: [] });
  });

  test('decades on, lets its requests expire, erases what had ended, and prunes the audit', async (context) => {
    const { expect } = context;
    const { world, start, scenes } = await restore(format, dialect, 'decades', context);
    const { ann } = await start();
    for (const [id, { pinned, lapses = 'expired' }] of scenes) {
      const reasons = lapses === 'either' ? ['completed', 'failed'] : [lapses];
      if (pinned === 'waiting') expect(reasons, id).toContain((await ann.waitForEnd(id)).report?.reason);
      if (!hasEnded({ status: pinned })) continue;
      await expect.poll(() => ann.task(id)).toMatchObject({ status: pinned, erased_at: expect.any(String) });
    }
    await expect.poll(async () => (await ann.audit({ task: 'completed' })).items.length).toBeLessThan(2);
    // An approval has lapsed, and an unknown outcome has not.
    for (const [id] of scenes.filter(([, { pinned }]) => pinned === 'staged'))
      expect((await ann.waitForRequest(id))?.kind).toBe('confirm');
    expect((await carry(ann, 'unknown')).status).toBe('completed');
    expect(world.effects().filter((effect) => effect.startsWith('send'))).toEqual([]);
    expect(await ann.verifyAudit()).toMatchObject({ intact: true, breaks: [] });
  });
});
