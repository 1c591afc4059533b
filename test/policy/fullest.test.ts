import { describe, expect, test } from 'vitest';
import type { Actor } from '../../core/actor.ts';
import { describeLimit } from '../../core/policy/limits.ts';
import { describeScope } from '../../core/view/policy-words.ts';
import { limitViews } from '../../ledger/policy/usage.ts';
import { KINDS, useLedgers } from '../ledger/ledgers.ts';
import { manyTasks } from '../support/many-tasks.ts';
import { NO_WINDOWS } from '../support/principals.ts';
import { ANN, policyOf, toolOf, usd } from './pure.ts';

const ledgers = useLedgers();
const SHOP: Actor = { ...ANN, id: 'shop', kind: 'service', roles: [] };
const pay = toolOf('irreversible', { name: 'pay', facts: (p) => ({ amount: usd((p as { cents: number }).cents) }) });
const PERS = ['user', 'agent', 'session', 'task', 'global'] as const;

describe.each(KINDS)('on %s', (kind) => {
  async function start() {
    const limits = PERS.map((per) => ({ id: per, per, tools: ['pay'], window: '1d', max_amount: '100.00 USD' }));
    const policy = {
      ...NO_WINDOWS,
      requests_expire: '7d',
      limits: [...limits, { id: 'ever', tools: ['pay'], max_amount: '100.00 USD' }],
      agents: { bot: {} },
    };
    const tasks = await manyTasks(await ledgers.place(kind), { tools: [pay], policy });
    const reserve = (id: string, cents: number, whose: object) =>
      tasks.begin(id, { steps: [{ id: 'pay', tool: 'pay', parameters: { cents } }] }, whose, SHOP);
    const view = async (id: string, user = 'ann') =>
      (await limitViews(tasks.ledger, { user }, { listsFullest: true })).find((each) => each.id === id);
    return {
      ...tasks,
      reserve,
      view,
      spend: (id: string, cents: number, whose: object) =>
        reserve(id, cents, whose).then(() => tasks.answer(id, { action: 'approve' })),
      fullest: async (id: string) =>
        (await view(id))?.fullest?.map((use) => [use.owner, use.spent_money?.minor, use.reserved_money?.minor]),
    };
  }

  test('a limit lists its fullest owners, with what is spent apart from what is reserved', async () => {
    const { spend, reserve, fullest, view } = await start();
    await spend('a', 1000, { user: 'uma', session: 'chat', agent: 'bot' });
    await reserve('b', 500, { user: 'uma', session: 'chat', agent: 'unlisted' });
    await reserve('c', 2000, { user: 'Vic', session: 'call' });
    expect(await fullest('user')).toEqual([
      ['Vic', 0, 2000],
      ['uma', 1000, 500],
    ]);
    expect(await fullest('agent')).toEqual([
      ['bot', 1000, 0],
      ['unlisted', 0, 500],
    ]);
    expect(await fullest('session')).toEqual([
      ['call', 0, 2000],
      ['chat', 1000, 500],
    ]);
    expect(await fullest('task')).toEqual([
      ['c', 0, 2000],
      ['a', 1000, 0],
      ['b', 0, 500],
    ]);
    expect((await view('session'))?.fullest?.map(({ user }) => user)).toEqual(['Vic', 'uma']);
    expect(await view('global')).toMatchObject({ fullest: null, use: { spent: '10.00 USD', reserved: '25.00 USD' } });
    expect(await view('user', 'uma')).toMatchObject({
      used: '15.00 USD',
      use: { spent_share: 0.1, reserved_share: 0.05, share: 0.15 },
    });
  });

  test('it lists five, and forgets what has left the window or was rejected', async () => {
    const { spend, reserve, answer, fullest, pass } = await start();
    for (const n of [1, 2, 3, 4, 5]) await spend(`t${n}`, n * 100, { user: `u${n}` });
    for (const n of [6, 7]) await reserve(`t${n}`, n * 100, { user: `u${n}` });
    expect((await fullest('user'))?.map(([owner]) => owner)).toEqual(['u7', 'u6', 'u5', 'u4', 'u3']);
    await answer('t7', { action: 'reject' });
    pass('25h');
    expect(await fullest('user')).toEqual([['u6', 0, 600]]);
    expect((await fullest('ever'))?.map(([owner]) => owner)).toEqual(['u6', 'u5', 'u4', 'u3', 'u2']);
  });
});

test.each([
  [{ window: '1d', max_amount: '1000 USD' }, 'at most 1000.00 USD a day for each user'],
  [{ per: 'global', window: '24h', max_amount: '1000 USD' }, 'at most 1000.00 USD a day for everyone together'],
  [{ per: 'agent', window: '1h', max_calls: 1 }, 'at most 1 call an hour for each agent'],
  [{ window: '90m', max_calls: 5 }, 'at most 5 calls every 90 minutes for each user'],
  [{ per: 'session', max_calls: 5 }, 'at most 5 calls for each session'],
  [{ per: 'call', max_amount: '200 USD' }, 'at most 200.00 USD for each call'],
] as const)('the limit %j reads %j', (terms, words) => {
  const { limits } = policyOf({ limits: [{ id: 'it', tools: ['write'], ...terms }] });
  expect(limits.filter(({ id }) => id === 'it').map(describeLimit)).toEqual([words]);
});

test("a grant's scope reads as conditions", () => {
  expect(describeScope({ parameters: { order: ['1', 2] }, amount_up_to: '20 USD', external: false })).toEqual([
    'order is "1" or 2',
    'the amount is at most 20 USD',
    'it reaches no other person',
  ]);
});
