import { pino } from 'pino';
import { describe, expect, it, onTestFinished } from 'vitest';
import { connect } from '../../client/index.ts';
import type { Workflows } from '../../client/temporal.ts';
import type { Actor } from '../../core/actor.ts';
import type { Decision, RequestFilter } from '../../core/api/inputs.ts';
import { collect } from '../../core/api/pages.ts';
import { REQUEST_KINDS } from '../../core/values/names.ts';
import type { Plan } from '../../index.ts';
import { run } from '../../ledger/run.ts';
import { MOST_EXAMINED } from '../../ledger/tasks/decidable.ts';
import { handlersFor } from '../../server/handlers/index.ts';
import { listen } from '../../server/http/index.ts';
import { KINDS, useLedgers } from '../ledger/ledgers.ts';
import { toolOf } from '../policy/pure.ts';
import { manyTasks } from '../support/many-tasks.ts';
import { NO_WINDOWS } from '../support/principals.ts';
import { driveTask, each, over } from '../support/rig.ts';
import { createWorld, step } from '../support/world.ts';

const PEOPLE: Record<string, string[]> = {
  uma: ['requester', 'finance'],
  vic: ['requester'],
  abe: ['approver'],
  oli: ['operator'],
  aud: ['auditor'],
  fay: ['finance'],
  fin: ['finance', 'approver'],
  mia: [],
  sid: ['security'],
  hal: ['hr'],
};
const person = (id: string): Actor => ({ id, kind: 'person', roles: PEOPLE[id] ?? [], via: 'direct', verified: true });
const SHOP: Actor = { ...person('shop'), kind: 'service' };
const CHAT: Actor = { ...SHOP, id: 'chat', roles: ['delegate'] };
const BOT: Actor = { ...SHOP, id: 'bot', kind: 'agent', roles: ['approver', 'operator'] };

const APPROVERS = {
  by_role: { role: 'finance' },
  by_two: { role: 'finance', quorum: 2 },
  by_another: { not_requester: true },
  by_owner: { owners: true },
  in_order: [{ owners: true }, { role: 'security' }],
};
const ledgers = useLedgers();

async function setUp(kind: (typeof KINDS)[number]) {
  const world = createWorld();
  const preview = ({ name }: { name?: string }) => {
    if (name === 'unfit') throw new Error('There is no such thing.');
    return { summary: 'Do it', facts: { owners: ['mia'] } };
  };
  const tools = [...Object.keys(APPROVERS), 'picky'].map((name) => toolOf('irreversible', { name, preview }));
  const rules = Object.entries(APPROVERS).map(([id, approvers]) => ({ id, match: { tools: [id] }, approvers }));
  const tasks = await manyTasks(await ledgers.place(kind), {
    tools: [...world.tools, ...tools],
    policy: { ...NO_WINDOWS, rules },
    users: Object.fromEntries(Object.entries(PEOPLE).map(([id, roles]) => [id, { roles }])),
    principals: [SHOP, CHAT].map(({ id, roles }) => ({
      id,
      kind: 'service',
      roles: [...roles],
      token: `token-of-${id}`,
    })),
  });
  const { ledger } = tasks;
  const as = (actor: Actor) =>
    handlersFor({ ledger, actor, workflows: {} as Workflows, stopping: new AbortController().signal });
  return {
    ...tasks,
    world,
    as,
    /** A task of uma's, from the shop. */
    open: (id: string, plan: Plan, more: object = {}, by = SHOP) => tasks.begin(id, plan, { user: 'uma', ...more }, by),
    /** The tasks of the decidable requests, in order, from all pages. */
    listed: async (actor: Actor, filter: RequestFilter = {}) => {
      const { items } = await collect(({ cursor }) => as(actor).requests({ decidable: true, ...filter, cursor }));
      return items.map(({ task }) => task);
    },
  };
}
type Desk = Awaited<ReturnType<typeof setUp>>;

const one = (tool: string, name = 'a', more = {}) => ({ steps: [step(tool, name, more)] });
const approve = { action: 'approve' } as const;

/** Opens requests of every kind, at every point of their approval. Gives their tasks, in order. */
async function openAll({ open, answer, decision, ledger, world, pass, as }: Desk) {
  await open('overdue', one('send'));
  pass('25h');
  await open('answered', one('send'));
  await answer('answered', approve);
  await open('plan', one('send'), { apply: false });
  await open('plan-of-vic', one('send'), { apply: false, user: 'vic' }, person('vic'));
  await open('plan-of-bot', one('read'), { apply: false, user: undefined }, BOT);
  await open('plain', one('send'));
  await open('phrase', one('send', 'a', { min_tier: 4 }));
  for (const tool of Object.keys(APPROVERS)) await open(tool, one(tool));
  await open('one-of-two', one('by_two'));
  await answer('one-of-two', approve, person('fay'));
  await open('second-stage', one('in_order'));
  await answer('second-stage', approve, person('mia'));
  await open('edit-refused', one('picky'));
  await answer('edit-refused', { action: 'edit', parameters: { name: 'unfit' } });
  await open('edit-pending', one('send'));
  await run(
    ledger,
    'edit-pending',
    await decision('edit-pending', { action: 'edit', parameters: { name: 'b' } }),
    person('uma'),
  );
  await open('set', { steps: [over('a b', [each('by_role')])] });
  await open('set-unfit', { steps: [over('a unfit', [each('picky')])] });
  for (const to of [undefined, { role: 'hr' }]) {
    const parameters = { question: 'Which?', options: ['x', 'y'], ...(to && { to }) };
    await open(to ? 'question-to-hr' : 'question', { steps: [{ tool: 'ask', parameters }] });
  }
  world.script('write bad', 'refuse', 'refuse');
  world.script('write lost', 'throw');
  world.script('undo stuck', 'refuse');
  await open('failure', { ...one('write', 'bad'), on_failure: 'ask' });
  await open('unknown', one('write', 'lost'));
  await open('undo-failed', { steps: [step('write', 'stuck'), step('write', 'bad')] });
  await open('stalled', one('write'), { apply: false });
  await run(ledger, 'stalled', await decision('stalled', approve), SHOP);
  const lacking = { ...ledger.settings, catalogue: new Map(), policy: { ...ledger.settings.policy, stall_timeout: 0 } };
  await driveTask({ ...ledger, settings: lacking }, 'stalled');
  return (await as(person('aud')).requests()).items;
}

/** Makes the decision, with all that it needs, and rolls it back. */
async function isTaken({ ledger, decision }: Desk, actor: Actor, task: string, given: Decision, request: string) {
  const taken = new Error('Taken.');
  const command = { ...(await decision(task, given)), request };
  const fresh = { ...actor, authenticatedAt: Infinity };
  return run(ledger, task, command, fresh, { alongside: () => Promise.reject(taken) }).then(
    () => false,
    (error: unknown) => error === taken || Promise.reject(error),
  );
}

describe.each(KINDS)('on %s', (kind) => {
  it('the list holds just the requests on which a real decision is taken, for everyone', async () => {
    const desk = await setUp(kind);
    const requests = await openAll(desk);
    expect(new Set(requests.map((request) => request.kind))).toEqual(new Set(REQUEST_KINDS));
    const actors = [...Object.keys(PEOPLE).map(person), person('stranger'), SHOP, CHAT, BOT];
    const lists: Record<string, string[]> = {};
    for (const actor of actors) lists[actor.id] = await desk.listed(actor, { limit: 3 });
    for (const id of [...Object.keys(PEOPLE), 'stranger'])
      expect(await desk.listed(CHAT, { on_behalf_of: id })).toEqual(lists[id]);

    const taken: Record<string, string[]> = Object.fromEntries(actors.map(({ id }) => [id, []]));
    for (const { id, task, actions, phrase } of requests) {
      const action = actions[0]!;
      const given = {
        action,
        phrase: phrase ?? undefined,
        choice: 'x',
        ...(action === 'edit' && { leave_out: ['unfit'] }),
      };
      for (const actor of actors) if (await isTaken(desk, actor, task, given, id)) taken[actor.id]?.push(task);
    }
    expect(lists).toEqual(taken);
    expect(lists).toMatchObject({
      fay: ['by_role', 'by_two', 'set'],
      mia: ['by_owner', 'in_order'],
      sid: ['second-stage'],
      hal: ['question-to-hr'],
      oli: ['failure', 'unknown', 'undo-failed', 'stalled'],
      abe: expect.arrayContaining(['edit-refused', 'set-unfit', 'phrase', 'by_another']),
      shop: ['plan'],
      aud: [],
      bot: [],
    });
  });

  it('a page looks at a bounded number of requests, and the next goes on from there', async () => {
    const { open, as, listed, ledger } = await setUp(kind);
    await open('first', one('by_role'));
    await open('other', one('by_owner'));
    // Copies of a row stand in for requests that are not theirs to decide, since real ones would take a while to open.
    await ledger.database.write(async ({ db }) => {
      const query = db.selectFrom('requests').selectAll().where('task', '=', 'other');
      const { seq: _seq, ...row } = await query.executeTakeFirstOrThrow();
      const copies = Array.from({ length: 2 * MOST_EXAMINED - 2 }, (_, index) => ({
        ...row,
        id: `r${index}`,
        body: '' as never,
      }));
      await db.insertInto('requests').values(copies).execute();
    });
    for (const id of ['second', 'third']) await open(id, one('by_role'));

    const pages = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page = await as(person('fin')).requests({ decidable: true, view: 'summary', cursor });
      pages.push(page.items.map(({ task }) => task));
      cursor = page.next;
    }
    expect(pages).toEqual([['first'], [], ['second', 'third']]);
    expect(await listed(person('fin'), { limit: 1 })).toEqual(['first', 'second', 'third']);
    // Requests that someone cannot see cost them nothing, and do not show in their cursor.
    expect(await as(person('fay')).requests({ decidable: true })).toMatchObject({ items: { length: 3 }, next: null });
  });
});

it('over HTTP a delegate gets what the person would, and nobody else may ask for another', async () => {
  const { open, as, ledger } = await setUp('sqlite');
  for (const tool of ['by_role', 'in_order', 'send']) await open(tool, one(tool));
  const server = await listen({
    ...ledger,
    routesFor: as,
    takeCallback: () => Promise.reject(new Error('Not used.')),
    ready: async () => {},
    secret: new Uint8Array(32),
    host: '127.0.0.1',
    port: 0,
    log: pino({ level: 'silent' }),
  });
  onTestFinished(() => server.stop());
  const { url } = server;
  const [chat, shop] = [connect({ url, token: 'token-of-chat' }), connect({ url, token: 'token-of-shop' })];
  const tasksOf = async (filter: RequestFilter) => (await chat.requests(filter)).items.map(({ task }) => task);

  for (const view of [{}, { view: 'summary' }]) {
    const page = await chat.requests({ decidable: true, on_behalf_of: 'fay', ...view });
    expect(page).toEqual(await as(person('fay')).requests({ decidable: true, ...view }));
    expect(page.items.map((item) => [item.task, 'digest' in item])).toEqual([['by_role', !view.view]]);
  }
  expect(await tasksOf({ on_behalf_of: 'sid', decidable: true })).toEqual([]);
  expect(await tasksOf({ on_behalf_of: 'sid', decidable: false })).toEqual(['in_order']);
  expect(await tasksOf({ on_behalf_of: 'sid', task: 'send' })).toEqual([]);
  expect(await tasksOf({ on_behalf_of: 'uma', decidable: true, status: 'open', task: 'send' })).toEqual(['send']);

  const forbidden = { code: 'forbidden' };
  await expect(shop.requests({ decidable: true, on_behalf_of: 'fay' })).rejects.toMatchObject(forbidden);
  await expect(as(person('abe')).requests({ on_behalf_of: 'fay' })).rejects.toMatchObject(forbidden);
  await expect(chat.requests({ decidable: true, on_behalf_of: 'shop' })).rejects.toMatchObject(forbidden);
  await expect(chat.requests({ decidable: true, status: 'decided' })).rejects.toThrow('cannot be decided');
  await expect(chat.requests({ decidable: 'yes' as never })).rejects.toThrow('neither true nor false');
});
