// What becomes of content and audit records: encryption, a new key, erasure, retention, and the move to PostgreSQL.
import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { taskViewSchema } from '../../core/api/views.ts';
import { checkConfig, type Config } from '../../core/config/settings.ts';
import { ERASED } from '../../core/task/ending/erase.ts';
import { pruneAudit } from '../../ledger/audit/prune.ts';
import { eraseDue } from '../../ledger/tasks/erase.ts';
import { moveToPostgres, rekeyLedger } from '../../runtime/storage/commands.ts';
import { keyFile } from '../../runtime/storage/location.ts';
import { sql } from '../support/postgres.ts';
import { KEY } from '../support/principals.ts';
import { NO_WINDOWS, startStack, type Stack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';
import {
  bytesIn,
  databaseAt,
  DAY,
  deciphered,
  KINDS,
  ledgerAt,
  NEW_KEY,
  rowsOf,
  useLedgers,
  type TestLocation,
} from './ledgers.ts';

const ledgers = useLedgers();
const MARKER = 'zebra-marker-7301';
/** Long enough to be stored apart from its step. */
const parameters = { note: `${MARKER} `.repeat(1000) };
const marked = { reason: MARKER, flags: [MARKER], group: MARKER, parameters };
const policy = {
  ...NO_WINDOWS,
  audit_retention: '90d',
  history_period: '0s',
  limits: [{ id: 'ever', tools: ['send'], per: 'global' as const, max_calls: 1 }],
};

async function setUp(place: TestLocation, more: Config = {}) {
  const world = createWorld();
  const config = { tools: world.tools, policy, ...more };
  const stack = await startStack(config, place);
  onTestFinished(() => stack.stop());
  return { world, config, stack, ann: stack.as('ann') };
}

async function requestOf(stack: Stack, id: string): Promise<string> {
  await expect.poll(async () => (await stack.as('ann').task(id)).request).not.toBeNull();
  return (await stack.as('ann').task(id)).request?.id ?? '';
}

async function ended(stack: Stack, id: string) {
  await expect.poll(async () => (await stack.as('ann').task(id)).report).not.toBeNull();
  return stack.as('ann').task(id);
}

/** The marker goes into parameters, a result, an error, a reason, a flag, a description and a rejection. */
async function runMarked({ stack, world, ann }: Awaited<ReturnType<typeof setUp>>) {
  world.script('write c', 'refuse');
  const steps = [
    step('write', 'a', marked),
    step('send', 'b', marked),
    step('write', 'c', { ...marked, optional: true }),
    step('book', 'd', marked),
  ];
  const submission = { id: 'marked-task', apply: true, plan: { task_description: MARKER, steps } };
  await ann.submit(submission);
  const approved = await requestOf(stack, submission.id);
  await ann.decide(approved, { action: 'approve' });
  await ann.decide(await requestOf(stack, submission.id), { action: 'reject', reason: MARKER });
  return { submission, approved, task: await ended(stack, submission.id) };
}

describe.each(KINDS)('in %s', (kind) => {
  test('content is in no row and no file, is erased after the undo period, and the task stays true', async () => {
    const place = await ledgers.place(kind);
    const given = await setUp(place);
    const { stack, ann, world, config } = given;
    const { submission, approved, task } = await runMarked(given);
    const ledger = await ledgerAt(place, config);

    let folder = place.data;
    if (place.database) {
      const [row] = await sql(place.database, 'checkpoint; show data_directory');
      const [own] = await sql(place.database, 'select oid from pg_database where datname = current_database()');
      folder = `${row?.data_directory as string}/base/${own?.oid as number}`;
    }
    const { tallies, ...rest } = await rowsOf(ledger.database);
    for (const dump of [bytesIn(folder), JSON.stringify([tallies, rest])]) {
      expect([dump.includes('marked-task'), dump.includes(MARKER), dump.includes(KEY)]).toEqual([true, false, false]);
    }
    expect(await deciphered(ledger)).toContain(MARKER);

    expect(await eraseDue(await ledgerAt(place, config, 6 * DAY), 10)).toBe(0);
    const later = await ledgerAt(place, config, 8 * DAY);
    expect([await eraseDue(later, 10), await eraseDue(later, 10)]).toEqual([1, 0]);
    expect(await deciphered(ledger)).not.toContain(MARKER);

    const left = taskViewSchema.parse(await ann.task(task.id));
    expect(left).toMatchObject({ status: 'stopped', erased_at: expect.any(String), undo_until: null });
    expect(left.report).toMatchObject({ reason: 'rejected', stands: ['a', 'b'], failed: ['c'], not_run: ['d'] });
    expect(left.plan.steps.map(({ status, tier }) => [status, tier])).toEqual(
      task.plan.steps.map(({ status, tier }) => [status, tier]),
    );
    expect(await ann.request(approved)).toMatchObject({ summary: ERASED, decision: { by: 'ann', action: 'approve' } });
    await expect(ann.decide(approved, { action: 'approve' })).rejects.toMatchObject({ code: 'already_decided' });
    await expect(ann.undo(task.id)).rejects.toMatchObject({ code: 'not_undoable' });
    expect((await ann.submit(submission)).plan.plan_id).toBe(task.plan.plan_id);
    await expect(ann.submit({ ...submission, apply: false })).rejects.toMatchObject({ code: 'id_conflict' });
    expect((await rowsOf(ledger.database)).tallies).toEqual(tallies);
    expect(await ann.call({ tool: 'send', parameters: { name: 'again' } })).toMatchObject({ status: 'refused' });
    expect(world.effects()).toEqual(['write a', 'send b']);
    expect(await ann.verifyAudit({})).toMatchObject({ intact: true });
    expect(stack.logs.join('')).not.toContain(MARKER);
  });

  test('a key is replaced while tasks run, and the old one is then neither needed nor enough', async () => {
    const place = await ledgers.place(kind);
    const failing = { name: 'down', send: () => Promise.reject(new Error('Down.')) };
    const { stack, ann, config, world } = await setUp(place, { policy: NO_WINDOWS, channels: [failing] });
    await ann.submit({ id: 'waiting', apply: true, plan: { steps: [step('send', 'w', { parameters })] } });
    await ann.grant({ tool: 'send', user: 'ann', scope: { parameters: { name: 'x' } }, expires_in: '1d' });
    await ann.submit({
      id: 'long',
      plan: { steps: Array.from({ length: 120 }, (_, index) => step('read', `r${index}`)) },
    });
    const request = await requestOf(stack, 'waiting');
    const forgotten = await ledgerAt(place, config);

    const both = { ...place, key: `${NEW_KEY}, ${KEY}` };
    await stack.restart(config, both);
    const calls = Array.from({ length: 10 }, (_, index) =>
      ann.call({ tool: 'write', parameters: { name: `n${index}` } }),
    );
    const done = await rekeyLedger(both);
    expect(done.rows).toBeGreaterThan(120);
    expect((await Promise.all(calls)).map(({ status }) => status)).toEqual(Array(10).fill('done'));
    await expect(forgotten.database.write(async () => {})).rejects.toThrow(`lacks the ledger's key ${done.key}`);
    expect(await rekeyLedger(both)).toMatchObject({ rows: 0, retired: [] });

    await stack.restart(config, { key: NEW_KEY });
    expect(await deciphered(await ledgerAt({ ...place, key: NEW_KEY }, config))).toContain('"channel":"down"');
    await ann.decide(request, { action: 'approve' });
    expect([(await ended(stack, 'waiting')).status, world.effects('w')]).toEqual(['completed', ['send w']]);
    expect(await ann.verifyAudit({})).toMatchObject({ intact: true });
    await expect(ledgerAt(place)).rejects.toThrow(`encrypted with the key ${done.key}`);
    expect((await ledgerAt({ ...place, key: NEW_KEY })).codec.secretFor('cookies')).not.toEqual(
      forgotten.codec.secretFor('cookies'),
    );
  });

  test('old audit records go, except those of live tasks and broken chains, and what is left verifies', async () => {
    const place = await ledgers.place(kind);
    const { stack, ann, config } = await setUp(place);
    for (const id of ['old', 'backdated', 'cut']) await ann.call({ id, tool: 'read', parameters: { name: id } });
    await ann.submit({ id: 'live', apply: true, plan: { steps: [step('send', 'a')] } });
    await requestOf(stack, 'live');
    const database = await databaseAt(place);
    await database.write(async ({ db }) => {
      await db.updateTable('audit').set({ at: 1 }).where('chain', '=', 'backdated').execute();
      const kept = await db
        .selectFrom('audit')
        .select('hash')
        .where('chain', '=', 'cut')
        .where('sequence', '=', 2)
        .executeTakeFirstOrThrow();
      await db.deleteFrom('audit').where('chain', '=', 'cut').where('sequence', '>', 2).execute();
      await db
        .updateTable('chains')
        .set({ length: 2, ...kept })
        .where('id', '=', 'cut')
        .execute();
    });
    const eventsOf = async (task: string) => (await ann.audit({ task })).items.map(({ event }) => event);

    await eraseDue(await ledgerAt(place, config, 8 * DAY), 10);
    expect(await pruneAudit(await ledgerAt(place, config, 89 * DAY))).toBe(0);
    expect(await pruneAudit(await ledgerAt(place, config, 91 * DAY))).toBeGreaterThan(0);
    expect(await eventsOf('old')).toEqual(['task_erased']);
    expect(await eventsOf('live')).toContain('task_submitted');
    expect((await ann.verifyAudit({})).breaks.map(({ task }) => task)).toEqual(['backdated', 'cut']);

    await database.write(async ({ db }) => {
      const last = await db.deleteFrom('audit').where('chain', '=', 'old').returningAll().executeTakeFirstOrThrow();
      await db
        .updateTable('chains')
        .set({ dropped: last.sequence, dropped_hash: last.hash })
        .where('id', '=', 'old')
        .execute();
    });
    expect(await ann.verifyAudit({ task: 'old' })).toMatchObject({ intact: false });
  });
});

test('audit records cannot be kept for under 90 days', () => {
  expect(() => checkConfig({ policy: { audit_retention: '89d' } })).toThrow('90 days at least');
});

test('a worker erases by itself, and a late result then reopens the task without undoing anything', async () => {
  const place = await ledgers.place('sqlite');
  const { stack, ann, world, config } = await setUp(place, { policy: { ...NO_WINDOWS, undo_period: '0s' } });
  world.script('traced b', 'hang');
  await ann.submit({
    id: 'T',
    apply: true,
    plan: { on_failure: 'keep', steps: [step('write', 'a', marked), step('traced', 'b', marked)] },
  });
  await ann.decide(await requestOf(stack, 'T'), { action: 'approve' });
  const land = await world.hanging('traced b');
  expect(await ended(stack, 'T')).toMatchObject({ status: 'failed', erased_at: null });
  expect(await eraseDue(await ledgerAt(place, config), 10)).toBe(0);
  await eraseDue(await ledgerAt(place, config, DAY), 10);

  land();
  await ann.decide(await requestOf(stack, 'T'), { action: 'applied' });
  expect((await ended(stack, 'T')).report?.stands).toEqual(['a', 'b']);
  expect(world.effects()).toEqual(['write a', 'traced b']);

  // A worker goes by the real clock, so the task is made older instead.
  const ledger = await ledgerAt(place, config);
  expect(await deciphered(ledger)).toContain(MARKER);
  await ledger.database.write(async ({ db }) => {
    const { head, version } = await db.selectFrom('tasks').selectAll().executeTakeFirstOrThrow();
    const aged = ledger.codec.seal({ ...(ledger.codec.open(head, 'T') as object), endedAt: 1, undoUntil: 1 }, 'T');
    await db.updateTable('tasks').set({ head: aged, erase_at: 1, version }).execute();
  });
  await stack.restart();
  await expect.poll(() => deciphered(ledger)).not.toContain(MARKER);
});

test('a SQLite ledger moves into PostgreSQL whole, goes on under another Temporal, and cannot be used again', async () => {
  const [from, to] = [{ ...(await ledgers.place('sqlite')), key: '' }, await ledgers.place('postgres')];
  const failing = { name: 'down', send: () => Promise.reject(new Error('Down.')) };
  const first = await setUp(from, { channels: [failing] });
  await runMarked(first);
  await first.ann.submit({ id: 'waiting', apply: true, plan: { steps: [step('write', 'e'), step('book', 'f')] } });
  await first.ann.submit({
    id: 'idle',
    plan: { steps: Array.from({ length: 120 }, (_, index) => step('read', `r${index}`)) },
  });
  const request = await requestOf(first.stack, 'waiting');
  await requestOf(first.stack, 'idle');
  await first.stack.restart(first.config, { worker: false });
  await first.ann.decide(request, { action: 'approve' });
  const before = await rowsOf(await databaseAt(from));

  const used = await ledgers.place('postgres');
  await ledgerAt(used);
  await expect(moveToPostgres({ ...from, database: used.database })).rejects.toThrow('holds a ledger already');
  const { rows } = await moveToPostgres({ ...from, database: to.database });
  expect(rows.notices).toBeGreaterThan(0);
  const after = await rowsOf(await databaseAt(to));
  const anyTime = expect.any(Number);
  for (const [table, had] of Object.entries(before)) {
    const same = had.map((row) => ('due_at' in row && row.due_at !== null ? { ...row, due_at: anyTime } : row));
    expect([table, after[table]?.length, after[table]]).toEqual([table, had.length, expect.arrayContaining(same)]);
  }
  await expect(first.ann.cancel('waiting')).rejects.toThrow('has moved to PostgreSQL');
  await expect(ledgerAt(from)).rejects.toThrow('has moved to PostgreSQL');
  const another = await ledgers.place('postgres');
  await expect(moveToPostgres({ ...from, database: another.database })).rejects.toThrow('has moved to PostgreSQL');

  const second = await setUp({ ...to, key: readFileSync(keyFile(from), 'utf8') }, first.config);
  expect((await ended(second.stack, 'waiting')).status).toBe('completed');
  expect(await second.ann.call({ tool: 'send', parameters: { name: 'again' } })).toMatchObject({ status: 'refused' });
  expect(first.world.effects()).toEqual(['write a', 'send b', 'write e', 'book f']);
  expect(await second.ann.verifyAudit({})).toMatchObject({ intact: true });
});
