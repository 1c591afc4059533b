// What is kept of a task between the end of its undo period and the end of its history period.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { requestViewSchema } from '../../core/api/requests.ts';
import { taskViewSchema } from '../../core/api/views.ts';
import { ERASED } from '../../core/task/ending/erase.ts';
import { defineTool, type Config } from '../../index.ts';
import { readGauges } from '../../ledger/administration/gauges.ts';
import { listAudit } from '../../ledger/audit/chain.ts';
import { verifyAudit } from '../../ledger/audit/verify.ts';
import type { Ledger } from '../../ledger/ledger.ts';
import { indexEarlierTasks } from '../../ledger/search/earlier-tasks.ts';
import { wordOf } from '../../ledger/search/index-task.ts';
import { eraseDue } from '../../ledger/tasks/erase.ts';
import { listSummaries } from '../../ledger/tasks/list.ts';
import { requestIn } from '../../ledger/tasks/requests.ts';
import { showItems, showRequest, showRequestItems, showTask } from '../../ledger/tasks/show.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { loadSqlite } from '../release/dumps.ts';
import { fixture } from '../release/formats.ts';
import type { Moment } from '../release/record.ts';
import { manyTasks } from '../support/many-tasks.ts';
import { sql } from '../support/postgres.ts';
import { NO_WINDOWS } from '../support/principals.ts';
import { each, over } from '../support/rig.ts';
import { createWorld, step } from '../support/world.ts';
import { DAY, deciphered, KINDS, ledgerAt, rowsOf, useLedgers } from './ledgers.ts';

const ledgers = useLedgers();
/** In parameters, results and errors. */
const DETAIL = 'zebra7301';
/** In what people were shown in one line, or said. */
const LINE = 'okapi5512';
const ALL = { limit: 200, viewer: undefined };

const enrol = defineTool({
  name: 'enrol',
  description: 'Says afterwards that its hint was the PIN',
  effect: 'irreversible',
  input: z.object({ name: z.string() }),
  sensitive: ['pin'],
  preview: ({ name }) => ({ summary: `Enrol with ${name}` }),
  apply: async ({ name }) => ({ pin: name }),
});

async function setUp(kind: (typeof KINDS)[number], policy: Exclude<Config['policy'], string> = {}) {
  const [place, world] = [await ledgers.place(kind), createWorld()];
  const config = { tools: [...world.tools, enrol], policy: { ...NO_WINDOWS, ...policy } };
  return { place, world, ...(await manyTasks(place, config)) };
}

const found = async (ledger: Ledger, filter: object) =>
  (await listSummaries(ledger, { ...ALL, ...filter })).items.map(({ id }) => id);

async function shown(ledger: Ledger, id: string) {
  const { task, now } = await readTask(ledger, id);
  const rows = await ledger.database.read(({ db }) =>
    db.selectFrom('requests').selectAll().where('task', '=', id).orderBy('seq').execute(),
  );
  const stored = rows.map((row) => requestIn(ledger, row));
  const requests = await Promise.all(stored.map((request) => showRequest(ledger, request, now)));
  return {
    task: taskViewSchema.parse(await showTask(ledger, { task: task!, now })),
    summary: (await listSummaries(ledger, { ...ALL, task: id })).items[0],
    requests: requests.map((request) => requestViewSchema.parse(request)),
    items: (await showItems(ledger, task!, task!.steps[0]!, ALL)).items,
    asked: stored[0] ? (await showRequestItems(ledger, stored[0], ALL)).items : [],
  };
}

describe.each(KINDS)('in %s', (kind) => {
  test('details go with the undo period, and lines, amounts, decisions and words with the history period', async () => {
    const { ledger, world, begin, answer, pass } = await setUp(kind);
    world.script('write c', 'refuse');
    const marked = { reason: DETAIL, flags: [DETAIL], parameters: { note: DETAIL } };
    const steps = [
      step('pay', `pay.${LINE}`, { ...marked, id: 'a', parameters: { note: DETAIL, cents: 1200 } }),
      { id: 'b', tool: 'ask', parameters: { question: `Which ${LINE}?`, options: [LINE, DETAIL] } },
      step('write', 'c', { ...marked, optional: true }),
      step('book', 'd', marked),
    ];
    await begin('T', { task_description: `Refund\nO-4711 ${LINE}`, steps });
    await answer('T', { action: 'edit', parameters: { cents: 900, note: `${DETAIL}!` } });
    await answer('T', { action: 'approve' });
    await answer('T', { action: 'answer', choice: LINE });
    await answer('T', { action: 'reject', reason: `Not ${LINE}` });

    pass('8d');
    expect([await eraseDue(ledger, 10), await eraseDue(ledger, 10)]).toEqual([1, 0]);
    expect(await deciphered(ledger)).not.toContain(DETAIL);
    const kept = await shown(ledger, 'T');
    expect(JSON.stringify(kept)).not.toContain(ERASED);
    expect(kept.summary?.title).toBe(`Refund O-4711 ${LINE}`);
    expect(kept.task).toMatchObject({
      erased_at: expect.any(String),
      plan: { task_description: `Refund O-4711 ${LINE}`, estimated_cost: '9.00 USD' },
      report: { message: expect.stringContaining(`Not ${LINE}`) },
    });
    expect(kept.task.plan.steps).toMatchObject([
      { summary: `Send pay.${LINE}`, amount: '9.00 USD', parameters: {}, result: null, message: null },
      { summary: expect.stringContaining(`Which ${LINE}?`) },
      { status: 'failed', message: null },
      { status: 'rejected', message: `Rejected by ann: Not ${LINE}` },
    ]);
    expect((await readTask(ledger, 'T')).task?.steps[0]?.editedBy).toEqual(['ann']);
    expect(kept.requests).toMatchObject([
      { items: [{ amount: '12.00 USD' }], decision: { action: 'edit' } },
      {
        summary: `Send pay.${LINE}`,
        task_description: `Refund O-4711 ${LINE}`,
        items: [{ amount: '9.00 USD' }],
        votes: ['ann'],
      },
      { question: `Which ${LINE}?`, decision: { answer: LINE } },
      { decision: { reason: `Not ${LINE}` } },
    ]);
    expect([await found(ledger, { q: 'O-4711' }), await found(ledger, { q: DETAIL })]).toEqual([['T'], ['T']]);

    pass('81d');
    expect(await eraseDue(ledger, 10)).toBe(0);
    pass('2d');
    expect((await readGauges(ledger)).erasureLagMs).toBeGreaterThanOrEqual(DAY);
    expect([await eraseDue(ledger, 10), await eraseDue(ledger, 10)]).toEqual([1, 0]);
    expect(await deciphered(ledger)).not.toContain(LINE);
    expect((await rowsOf(ledger.database)).task_words).toEqual([]);
    expect([await found(ledger, { q: 'O-4711' }), await found(ledger, { tool: 'pay' })]).toEqual([[], ['T']]);
    expect((await shown(ledger, 'T')).task).toMatchObject({
      erased_at: kept.task.erased_at,
      plan: { task_description: ERASED, estimated_cost: null },
    });
    const { items } = await listAudit(ledger, { ...ALL, order: 'newest', limit: 2 });
    expect(items.map(({ event }) => event)).toEqual(['history_erased', 'task_erased']);
  });

  test("a set keeps its total, and its items' keys, lines and amounts", async () => {
    const { ledger, begin, answer, pass } = await setUp(kind);
    const list = Array.from({ length: 4 }, (_, n) => ({ name: `${LINE}-${n}`, note: DETAIL }));
    await begin('S', { steps: [over(list, [each('pay', { cents: 50, note: { $ref: 'item.note' } })])] });
    await answer('S', { action: 'approve' });
    const before = await shown(ledger, 'S');
    pass('8d');
    await eraseDue(ledger, 10);
    expect(await deciphered(ledger)).not.toContain(DETAIL);
    const kept = await shown(ledger, 'S');
    const last = { key: `${LINE}-3`, summary: `Send ${LINE}-3`, amount: '0.50 USD', item: null };
    expect([kept.items.at(-1), kept.asked.at(-1)]).toMatchObject([last, last]);
    expect(kept.task.plan.steps).toMatchObject([{ summary: before.task.plan.steps[0]?.summary, amount: '2.00 USD' }]);
    expect(kept.summary?.title).toBe(before.summary?.title);
    expect(kept.requests).toMatchObject([{ summary: before.requests[0]?.summary, set: { amount: '2.00 USD' } }]);
    pass('83d');
    await eraseDue(ledger, 10);
    expect(await deciphered(ledger)).not.toContain(LINE);
  });

  test('a line does not keep a value that a result showed to be secret', async () => {
    const { ledger, begin, answer, pass } = await setUp(kind);
    await begin('P', { task_description: `Use ${DETAIL}`, steps: [step('enrol', DETAIL, { id: 'a' })] });
    await answer('P', { action: 'approve' });
    await begin('S', { steps: [over(DETAIL, [each('enrol')], { key: undefined })] });
    await answer('S', { action: 'approve' });
    pass('8d');
    expect(await eraseDue(ledger, 10)).toBe(2);
    expect(await deciphered(ledger)).not.toContain(DETAIL);
    expect((await shown(ledger, 'P')).requests).toMatchObject([{ summary: 'Enrol with [masked:secret]' }]);
  });

  test('a changed period holds for tasks that have ended, and never cuts into the undo period', async () => {
    const { place, ledger, begin, pass } = await setUp(kind);
    const eraseOn = async (day: number, history_period: string) =>
      eraseDue(await ledgerAt(place, { policy: { history_period } }, day * DAY), 10);
    await begin('old', { task_description: LINE, steps: [step('read', 'a')] });
    pass('8d');
    await eraseDue(ledger, 10);
    await begin('new', { task_description: LINE, steps: [step('read', 'a')] });

    expect([await eraseOn(9, '10d'), await found(ledger, { q: LINE })]).toEqual([0, ['new', 'old']]);
    expect([await eraseOn(10, '1d'), await found(ledger, { q: LINE })]).toEqual([1, ['new']]);
    expect([await eraseOn(200, '365d'), await found(ledger, { q: LINE })]).toEqual([1, ['new']]);
    expect((await shown(ledger, 'old')).summary?.title).toBe(ERASED);
    expect([await eraseOn(200, '365d'), await eraseOn(200, '100d')]).toEqual([0, 1]);
  });

  describe('a ledger of format 1', () => {
    async function restored() {
      const place = await ledgers.place(kind);
      const { at }: Moment = JSON.parse(fixture(`format-1/${kind}.jsonl`));
      const dump = fixture(`format-1/${kind}.sql`);
      if (place.database) await sql(place.database, dump);
      else loadSqlite(join(place.data, 'ledger.db'), dump);
      const open = (days: number, policy = {}) => ledgerAt(place, { policy }, at + days * DAY - Date.now());
      return { at, open };
    }

    test('has its tasks and records found, and keeps no history until it is told to', async () => {
      const { at, open } = await restored();
      const ledger = await open(8);
      const filter = { q: 'completed.b', tool: 'write', until: new Date(at).toISOString() };
      expect(await found(ledger, filter)).toEqual(['completed']);
      expect(await found(ledger, { since: new Date(at + 1000).toISOString() })).toEqual([]);
      const { items } = await listAudit(ledger, { ...ALL, actor: 'ann' });
      expect(new Set(items.map(({ actor }) => actor))).toEqual(new Set(['ann']));
      expect(await verifyAudit(ledger, undefined)).toMatchObject({ intact: true });

      await eraseDue(ledger, 100);
      expect(await found(ledger, filter)).toEqual([]);
      expect((await shown(ledger, 'completed')).summary?.title).toBe(ERASED);
    });

    test('keeps history once the period is set', async () => {
      const ledger = await (await restored()).open(8, { history_period: '30d' });
      await eraseDue(ledger, 100);
      expect(await found(ledger, { q: 'completed.b' })).toEqual(['completed']);
      const kept = await shown(ledger, 'completed');
      expect([kept.task.erased_at === null, JSON.stringify(kept).includes(ERASED)]).toEqual([false, false]);
    });
  });

  test('many earlier tasks are indexed newest first, over several rounds, past one that is damaged', async () => {
    const { place, ledger, begin } = await setUp(kind);
    for (let n = 0; n < 103; n += 1)
      await begin(`t${n}`, { task_description: LINE, steps: [step('read', 'a')] }, { apply: false });
    await ledger.database.write(async ({ db }) => {
      const head = db.selectFrom('tasks').select('head').where('id', '=', 't0');
      await db.updateTable('tasks').set({ head }).where('id', '=', 't1').execute();
      await db.deleteFrom('task_words').execute();
      await db.insertInto('meta').values({ name: 'unindexed_up_to', value: '103' }).execute();
    });
    const opened = await ledgerAt(place);
    expect((await found(opened, { q: LINE })).slice(-2)).toEqual(['t4', 't3']);
    expect(await indexEarlierTasks(opened)).toBe(false);
    expect((await found(opened, { q: LINE })).slice(-3)).toEqual(['t3', 't2', 't0']);
  });
});

test('the words that stay are those of the history, also of a task that had not been indexed yet', async () => {
  const { ledger, begin, answer, pass } = await setUp('sqlite');
  const send = { id: 'send', tool: 'send', parameters: { name: { $text: '{{start.name}}7301' } } };
  await begin('one', {
    task_description: LINE,
    steps: [step('enrol', DETAIL), { ...step('read', 'zebra'), id: 'start' }, send],
  });
  await answer('one', { action: 'approve' });
  await answer('one', { action: 'approve' });
  await ledger.database.write(({ db }) =>
    db.deleteFrom('task_words').where('word', '=', wordOf(ledger, LINE)).execute(),
  );
  expect([await found(ledger, { q: DETAIL }), await found(ledger, { q: LINE })]).toEqual([['one'], []]);
  pass('8d');
  await eraseDue(ledger, 10);
  expect([await found(ledger, { q: DETAIL }), await found(ledger, { q: LINE })]).toEqual([[], ['one']]);
});
