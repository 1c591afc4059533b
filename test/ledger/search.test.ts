// Finding tasks by their words, tools and dates, and audit records by who acted.
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import type { Actor } from '../../core/actor.ts';
import { auditFilterSchema, taskFilterSchema, type AuditFilter, type TaskFilter } from '../../core/api/inputs.ts';
import { check } from '../../core/errors/problem.ts';
import { defineTool, type Plan } from '../../index.ts';
import type { Viewer } from '../../ledger/access/visible.ts';
import { listAudit } from '../../ledger/audit/chain.ts';
import { verifyAudit } from '../../ledger/audit/verify.ts';
import { listSummaries } from '../../ledger/tasks/list.ts';
import { ANN } from '../policy/pure.ts';
import { manyTasks } from '../support/many-tasks.ts';
import { NO_WINDOWS } from '../support/principals.ts';
import { each, over } from '../support/rig.ts';
import { createWorld, step } from '../support/world.ts';
import { DAY, KINDS, rowsOf, useLedgers } from './ledgers.ts';

const ledgers = useLedgers();
const anything = z.record(z.string(), z.json());
const tools = [
  defineTool({
    name: 'lookup',
    description: 'Finds an order',
    effect: 'read',
    input: anything,
    apply: async () => ({ order: 'R-9090' }),
  }),
  defineTool({
    name: 'enrol',
    description: 'Says afterwards that its hint was the PIN',
    effect: 'write',
    tier: 3,
    input: anything,
    sensitive: ['pin'],
    apply: async ({ hint = null }) => ({ pin: hint }),
    undo: async () => {},
  }),
];

async function setUp(kind: (typeof KINDS)[number]) {
  const config = { tools: [...createWorld().tools, ...tools], policy: NO_WINDOWS };
  const tasks = await manyTasks(await ledgers.place(kind), config);
  const page = (filter: TaskFilter, viewer?: Viewer) =>
    listSummaries(tasks.ledger, { ...taskFilterSchema.parse(filter), viewer });
  const ids = async (filter: TaskFilter, viewer?: Viewer) => (await page(filter, viewer)).items.map(({ id }) => id);
  /** Those of the queries that find the task. */
  async function finding(id: string, queries: string[]) {
    const found = [];
    for (const q of queries) if ((await ids({ q })).includes(id)) found.push(q);
    return found;
  }
  const audit = async (filter: AuditFilter) =>
    (await listAudit(tasks.ledger, { ...auditFilterSchema.parse(filter), viewer: undefined })).items;
  return { ...tasks, page, ids, finding, audit };
}

const reading = (task_description: string): Plan => ({ task_description, steps: [step('read', 'a')] });
const dayOf = (days: number): string => new Date(Date.now() + days * DAY).toISOString().slice(0, 10);

describe.each(KINDS)('in %s', (kind) => {
  test('a task is found however its words are typed, and only by all of them', async () => {
    const { begin, finding, ids, ledger } = await setUp(kind);
    const parameters = { cents: 124_800, customer: 'sam@example.com', note: '山田さんの注文J-77を返金する' };
    await begin('it', { task_description: 'Refund O-4711 for Zoë Müller', steps: [step('pay', 'x', { parameters })] });
    await begin('other', reading('Refund O-12 of 4711 units, 48.00 USD, to sam@other.org and bob@example.com'));

    const typed = ['O-4711', 'o-4711', '4711', '#4711', 'refund O-4711', '"O‑4711",', 'Ｏ－４７１１', 'Ｏー４７１１'];
    typed.push(
      'sam@example.com',
      'example.com',
      '1248.00',
      '$1,248.00',
      'Zoe\u0308',
      'MULLER',
      '返金',
      '山田 注文',
      'j-77',
    );
    expect(await finding('it', typed)).toEqual(typed);
    expect(await finding('it', ['471', 'O-4712', 'refund O-4711 twice', '48.00', 'cents', '返品'])).toEqual([]);
    expect(await finding('other', ['O-4711', 'sam@example.com', '48.00', '48,00'])).toEqual(['48.00', '48,00']);
    expect(await ids({ q: 'refund' })).toEqual(['other', 'it']);
    expect(JSON.stringify((await rowsOf(ledger.database)).task_words)).not.toMatch(/refund|sam/i);
  });

  test("values that references bring in, edited values and a set's items are found, and long values are not", async () => {
    const { begin, answer, finding, ids } = await setUp(kind);
    const note = { $ref: 'order.order' };
    await begin('refs', { steps: [step('lookup', 'order'), step('send', 'mail', { parameters: { note } })] });
    await answer('refs', { action: 'edit', parameters: { note: 'E-55' } });
    expect(await finding('refs', ['R-9090', 'E-55', 'send mail', 'order.order'])).toEqual([
      'R-9090',
      'E-55',
      'send mail',
    ]);

    const text = { note: { $text: 'for {{item.name}} of {{order.order}}' } };
    const names = Array.from({ length: 150 }, (_, index) => ({ name: `K-${index}` }));
    await begin('set', { steps: [step('lookup', 'order'), over(names, [each('book', text)])] });
    expect(await finding('set', ['K-0', 'K-149', 'R-9090', 'K-150'])).toEqual(['K-0', 'K-149', 'R-9090']);
    expect([await ids({ tool: 'book' }), await ids({ tool: 'lookup' }), await ids({ tool: 'pay' })]).toEqual([
      ['set'],
      ['set', 'refs'],
      [],
    ]);

    await begin('long', { steps: [step('write', 'brief', { parameters: { note: 'lengthy '.repeat(3000) } })] });
    expect(await finding('long', ['brief', 'lengthy'])).toEqual(['brief']);
  });

  test('a masked value finds nothing, nor does one that a result shows to be secret', async () => {
    const { begin, answer, finding } = await setUp(kind);
    const parameters = {
      pin: 'heron-41',
      password: 'osprey',
      note: 'paid by 4242 4242 4242 4242',
      env: [{ value: 'curlew', name: 'DB_PASSWORD' }],
      hint: 'plover-77',
    };
    const steps = [
      step('write', 'first', { parameters: { note: 'plover-77 77' } }),
      step('enrol', 'u', { parameters }),
    ];
    await begin('plan', { task_description: 'Enrol with heron-41 and plover-77', steps });
    const words = ['heron', 'osprey', '4242', 'curlew', 'masked', 'secret', 'plover', 'plover-77', '77', 'paid'];
    expect(await finding('plan', words)).toEqual(['plover', 'plover-77', '77', 'paid']);
    await answer('plan', { action: 'approve' });
    expect(await finding('plan', words)).toEqual(['77', 'paid']);

    const items = [{ name: 'kim', hint: 'dunlin', code: 'avocet' }];
    const given = { hint: { $ref: 'item.hint' }, pin: { $ref: 'item.code' } };
    await begin('set', { steps: [over(items, [each('enrol', given)])] });
    expect(await finding('set', ['kim', 'dunlin', 'avocet'])).toEqual(['kim', 'dunlin']);
    await answer('set', { action: 'approve' });
    expect(await finding('set', ['kim', 'dunlin', 'avocet'])).toEqual(['kim']);
  });

  test('filters combine, page by page, within what the caller may see', async () => {
    const { ledger, begin, pass, page, ids } = await setUp(kind);
    const all = Array.from({ length: 30 }, (_, n) => n);
    for (const n of all) {
      await begin(
        `t${n}`,
        reading(`${n % 2 ? 'odd' : 'even'} ${n % 3 ? '' : 'third'}`),
        {},
        { ...ANN, id: n < 5 ? 'uma' : 'bob' },
      );
      if (n % 10 === 9) pass('1d');
    }
    const paged = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const { items, next } = await page({ q: 'odd third', limit: 2, cursor });
      paged.push(items.map(({ id }) => id));
      cursor = next;
    }
    expect(paged).toEqual([['t27', 't21'], ['t15', 't9'], ['t3']]);
    expect(await ids({ q: 'odd even', limit: 1 })).toEqual([]);
    expect(await ids({ q: 'third', since: dayOf(1), until: dayOf(1) })).toEqual(['t18', 't15', 't12']);
    expect(await ids({ until: dayOf(0), limit: 1 })).toEqual(['t9']);
    expect([await ids({ until: dayOf(-1) }), await ids({ since: dayOf(3) })]).toEqual([[], []]);
    expect(await ids({ q: 'third', tool: 'read', status: 'completed', user: 'uma' })).toEqual(['t3', 't0']);
    expect(await ids({ q: 'odd', limit: 2 }, { id: 'uma', roles: ['finance'] })).toEqual(['t3', 't1']);
    // A role's tasks are read in one way while they are few, and in another once they are many.
    for (const tasks of [['t21', 't22'], Array.from({ length: 1000 }, (_, n) => `gone${n}`)]) {
      const rows = tasks.map((task) => ({ task, role: 'finance' }));
      await ledger.database.write(({ db }) => db.insertInto('task_roles').values(rows).execute());
      const viewer = { id: 'uma', roles: ['finance'] };
      expect(await ids({ q: 'odd' }, viewer)).toEqual(['t21', 't3', 't1']);
      expect(await ids({ limit: 3 }, viewer)).toEqual(['t22', 't21', 't4']);
    }
    await expect(ids({ since: dayOf(1), until: dayOf(0) })).rejects.toMatchObject({
      refusal: { code: 'bad_request', problems: [{ path: 'since' }] },
    });
  });

  test('a task is found by its date though the clock was set back after it', async () => {
    let aheadMs = 2 * DAY;
    const { ledger, begin, ids } = await setUp(kind);
    for (const id of ['late', 'early']) {
      await begin(id, reading(id));
      const created_at = Date.now() + aheadMs;
      await ledger.database.write(({ db }) =>
        db.updateTable('tasks').set({ created_at }).where('id', '=', id).execute(),
      );
      aheadMs -= DAY;
    }
    expect([await ids({ since: dayOf(1) }), await ids({ until: dayOf(2) })]).toEqual([
      ['early', 'late'],
      ['early', 'late'],
    ]);
  });

  test('the audit gives what a person did, by themselves or through a delegate, in a period', async () => {
    const { ledger, begin, answer, pass, audit } = await setUp(kind);
    const bob: Actor = { ...ANN, id: 'bob' };
    for (const [id, actor] of Object.entries({ own: bob, through: { ...bob, delegate: 'portal' }, others: ANN })) {
      await begin(id, { steps: [step('send', id)] });
      await answer(id, { action: 'approve' }, actor);
      pass('1d');
    }
    const decided = async (filter: AuditFilter) =>
      (await audit(filter)).filter(({ event }) => event === 'request_decided').map(({ task_id }) => task_id);
    expect(await decided({ actor: 'bob' })).toEqual(['own', 'through']);
    expect(await decided({ actor: 'bob', order: 'newest', tool: 'send' })).toEqual(['through', 'own']);
    expect([await decided({ actor: 'portal' }), await decided({ user: 'bob' })]).toEqual([['through'], []]);
    expect(await decided({ until: dayOf(1) })).toEqual(['own', 'through']);
    expect(await decided({ actor: 'bob', since: dayOf(1) })).toEqual(['through']);

    await ledger.database.write(({ db }) => db.updateTable('audit').set({ on_behalf_of: null }).execute());
    expect((await verifyAudit(ledger, undefined)).breaks).toMatchObject([{ task: 'through' }]);
  });
});

test.each([
  ['', 'no word'],
  [' #-! ', 'no word'],
  ['[masked:secret]', 'no word'],
  ['a '.repeat(21), 'more than 20 words'],
  ['a'.repeat(301), '300 characters'],
])('the query number %# is refused', (q, message) => {
  expect(check(taskFilterSchema, { q })).toMatchObject({
    problems: [{ path: 'q', message: expect.stringContaining(message) }],
  });
});
