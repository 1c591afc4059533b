import { describe, expect, it } from 'vitest';
import type { Workflows } from '../../client/temporal.ts';
import type { Actor } from '../../core/actor.ts';
import { describeQueue, describeVotes, isWhole, loadQueue } from '../../core/view/queue.ts';
import { MOST_EXAMINED } from '../../ledger/tasks/decidable.ts';
import { handlersFor } from '../../server/handlers/index.ts';
import { KINDS, useLedgers } from '../ledger/ledgers.ts';
import { toolOf } from '../policy/pure.ts';
import { manyTasks } from '../support/many-tasks.ts';
import { NO_WINDOWS } from '../support/principals.ts';
import { createWorld, step } from '../support/world.ts';

const ROLES: Record<string, string[]> = { abe: ['approver'], aud: ['auditor'], fay: ['finance'], sid: ['security'] };
const person = (id: string): Actor => ({ id, kind: 'person', roles: ROLES[id] ?? [], via: 'direct', verified: true });
const SHOP: Actor = { ...person('shop'), kind: 'service' };
const ledgers = useLedgers();

async function setUp(kind: (typeof KINDS)[number]) {
  const world = createWorld();
  const approvers = [{ role: 'finance' }, { role: 'security' }];
  const tasks = await manyTasks(await ledgers.place(kind), {
    tools: [...world.tools, toolOf('irreversible', { name: 'in_order' })],
    policy: { ...NO_WINDOWS, rules: [{ id: 'in-order', match: { tools: ['in_order'] }, approvers }] },
  });
  const { ledger } = tasks;
  const as = (id: string) =>
    handlersFor({ ledger, actor: person(id), workflows: {} as Workflows, stopping: new AbortController().signal });
  return {
    ...tasks,
    world,
    as,
    open: (id: string, tool: string, { name = id, user = 'uma' } = {}) =>
      tasks.begin(id, { on_failure: 'ask', steps: [step(tool, name)] }, { user }, SHOP),
    queue: (id: string, size: number) => loadQueue((filter) => as(id).requests(filter), {}, size),
  };
}

const tasksOf = (requests: { task: string }[]) => requests.map(({ task }) => task);

describe.each(KINDS)('on %s', (kind) => {
  it('the total counts the open requests that fit and that the caller may see', async () => {
    const { open, as, pass } = await setUp(kind);
    await open('overdue', 'send');
    pass('25h');
    for (const id of ['a', 'b', 'c']) await open(id, 'send');
    await open('again', 'send', { name: 'a' });
    for (const id of ['d', 'e']) await open(id, 'in_order', { user: 'vic' });

    const first = { status: 'open', limit: 1 } as const;
    const totals = async (filter: object) =>
      Promise.all(['abe', 'aud', 'uma', 'fay', 'eve'].map(async (id) => (await as(id).requests(filter)).total));
    expect(await totals(first)).toEqual([6, 6, 4, 2, 0]);
    expect(await totals({ ...first, decidable: true })).toEqual([4, 0, 4, 2, 0]);
    expect(await totals({ ...first, flagged: false })).toEqual([5, 5, 3, 2, 0]);
    expect(await as('abe').requests({ ...first, flagged: true })).toMatchObject({
      items: [{ task: 'again' }],
      total: 1,
    });

    const { next } = await as('abe').requests(first);
    expect(await as('abe').requests({ ...first, cursor: next ?? '' })).not.toHaveProperty('total');
    expect(await as('abe').requests()).not.toHaveProperty('total');
  });

  it('trouble and flags come first from beyond the page, and what waits for others is kept apart', async () => {
    const { open, queue, world } = await setUp(kind);
    for (const id of ['o1', 'o2', 'o3', 'o4', 'o5']) await open(id, 'in_order');
    for (const id of ['a', 'b', 'c']) await open(id, 'send');
    await open('again', 'send', { name: 'a' });
    world.script('write broken', 'refuse');
    await open('broken', 'write');

    const short = await queue('abe', 2);
    expect(tasksOf(short.yours)).toEqual(['broken', 'again', 'a', 'b']);
    expect(tasksOf(short.others)).toEqual(['o1', 'o2']);
    expect([describeQueue(short), isWhole(short)]).toEqual(['5 requests need you. 5 wait for others.', false]);
    const whole = await queue('abe', 5);
    expect([tasksOf(whole.yours), isWhole(whole)]).toEqual([['broken', 'again', 'a', 'b', 'c'], true]);
    expect(describeQueue(await queue('aud', 2))).toBe('No request needs you. 10 wait for others.');
  });

  it('a summary has the votes so far, and why it does not need the caller', async () => {
    const { open, queue, answer } = await setUp(kind);
    await open('a', 'in_order');
    const standing = async (id: string) => {
      const { yours, others } = await queue(id, 5);
      return [...yours, ...others].flatMap((each) => [describeVotes(each, id), each.obstacle]);
    };
    expect(await standing('fay')).toEqual(['Needs 2 approvals. None so far.', null]);
    expect(await standing('aud')).toContain('This needs the role finance and the role security.');
    expect(await standing('sid')).toContain('It is not your turn. This now needs the role finance.');
    await answer('a', { action: 'approve' }, person('fay'));
    expect(await standing('fay')).toEqual(['1 of 2 approvals so far: you.', expect.stringContaining('is counted')]);
    expect(await standing('sid')).toEqual(['1 of 2 approvals so far: fay.', null]);
  });

  it('with more open than one page examines, the count of those that need the caller is only a floor', async () => {
    const { open, queue, ledger } = await setUp(kind);
    for (const id of ['a', 'b', 'c', 'd', 'e']) await open(id, 'send');
    // Copies of a row stand in for further requests, since real ones would take a while to open.
    await ledger.database.write(async ({ db }) => {
      const { seq: _seq, ...row } = await db.selectFrom('requests').selectAll().executeTakeFirstOrThrow();
      const copies = Array.from({ length: MOST_EXAMINED }, (_, i) => ({ ...row, id: `r${i}`, body: '' as never }));
      await db.insertInto('requests').values(copies).execute();
    });
    expect(describeQueue(await queue('abe', 2))).toBe('1005 requests are open, and at least 2 of them need you.');
  });
});
