import type { Config } from 'belayer';
import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { faultsOf } from './faults.ts';
import { step, tokenOf } from './shop.ts';
import { button, go, heading, says, useWorld } from './world.ts';

const person = (id: string, ...roles: string[]) => ({ id, kind: 'person' as const, roles, token: tokenOf(id) });
const policyWith = (tools: string[]): Config['policy'] => ({
  cancel_window: '0s',
  rules: [{ id: 'money', match: { tools: ['orders.refund'] }, approvers: { role: 'approver' } }],
  limits: [
    { id: 'daily', tools: ['orders.refund'], window: '1d', max_amount: '100.00 USD' },
    { id: 'visit', tools: ['orders.refund'], per: 'session', max_calls: 2 },
  ],
  breakers: [
    { id: 'holds', tools: ['orders.hold'], max_calls: 100, max_failures: 3 },
    { id: 'labels', tools: ['orders.label'], max_calls: 100 },
  ],
  agents: { bot: { tools } },
});
const world = useWorld({
  principals: [
    person('ann', 'approver', 'operator'),
    person('bob', 'approver'),
    person('aud', 'auditor'),
    person('uma'),
    { id: 'shop', kind: 'service', token: tokenOf('shop') },
  ],
  policy: policyWith(['orders.get']),
});

const card = (page: Page, name: string) => page.getByRole('listitem').filter({ has: heading(page, name) });
const textOf = async (page: Page, name: string) => (await card(page, name).innerText()).replaceAll(/\s+/g, ' ');

async function refund(user: string, cents: number, more: object = {}) {
  const shop = world.as('shop');
  const plan = { steps: [step('refund', `${user}-${cents}`, { cents })] };
  const { id } = await shop.submit({ user, plan, apply: true, ...more });
  return { task: id, request: (await shop.waitForRequest(id))?.id ?? '' };
}

beforeAll(async () => {
  const ann = world.as('ann');
  const paid = await refund('uma', 3000, { session: 'chat-7' });
  await ann.decide(paid.request, { action: 'approve' });
  await ann.waitForEnd(paid.task);
  await refund('uma', 1000, { session: 'chat-7' });
  await refund('vic', 4500);
});

test('limits list their fullest users and sessions, spent apart from reserved', async () => {
  const page = await world.open('/limits', 'aud');
  const daily = await textOf(page, 'daily');
  expect(daily).toContain('At most 100.00 USD a day for each user.');
  expect(daily).toContain('vic 45% 0.00 USD spent, 45.00 USD reserved uma 40% 30.00 USD spent, 10.00 USD reserved');
  expect(await textOf(page, 'visit')).toContain(
    'chat-7 of uma 100% 1 call spent, 1 call reserved A session of vic 50%',
  );
  expect(await faultsOf(page, 'limits-fullest')).toEqual([]);
  await card(page, 'visit').getByRole('link', { name: 'A session' }).click();
  await says(page, 'vic-4500');
});

test('a person with no role sees their own use, split the same way, and nobody else', async () => {
  const page = await world.open('/limits', 'uma');
  expect(await textOf(page, 'daily')).toContain('Your own use uma 40% 30.00 USD spent, 10.00 USD reserved');
  expect(await page.locator('main').innerText()).not.toMatch(/\bvic\b|Fullest/);
  expect(await faultsOf(page, 'limits-own')).toEqual([]);

  await button(page, 'Filters').click();
  await page.getByLabel('User').fill('vic');
  await button(page, 'Apply').click();
  await says(page, "Seeing another's use");
  expect(await card(page, 'daily').count()).toBe(0);
});

test('gate health counts plan reviews, and an edit as neither yes nor no', async () => {
  const bob = world.as('bob');
  for (const [cents, action] of [
    [1, 'approve'],
    [2, 'reject'],
    [3, 'reject'],
  ] as const) {
    await bob.decide((await refund('wes', cents, { apply: false })).request, { action });
  }
  const { task, request } = await refund('wes', 4);
  await bob.decide(request, { action: 'edit', parameters: { cents: 5 } });
  await expect.poll(async () => (await bob.task(task)).request?.items[0]?.parameters.cents).toBe(5);
  await bob.decide((await bob.waitForRequest(task))?.id ?? '', { action: 'approve' });

  const page = await world.open('/gate-health', 'aud');
  await says(page, 'Decisions a day');
  const row = async (name: RegExp) =>
    (await page.getByRole('row', { name }).getByRole('cell').allInnerTexts()).slice(0, 3).map((cell) => cell.trim());
  expect(await row(/^bob/)).toEqual(['4', '50%', '1']);
  expect(await row(/^plan reviews/)).toEqual(['3', '33%', '0']);
  expect(await row(/^orders.refund/)).toEqual(['2', '100%', '1']);
  expect(await faultsOf(page, 'gate-health-counts')).toEqual([]);
});

test('Revoke, Trip and Reset are offered to those for whom they work', async () => {
  const ann = world.as('ann');
  await ann.grant({ tool: 'orders.ship', user: 'uma', scope: { parameters: { order: 'O1' } }, expires_in: '1d' });
  await ann.tripBreaker('labels');
  const offered = { aud: [0, 0, 0], bob: [1, 0, 0], uma: [1, 0, 0], ann: [1, 1, 1] };
  for (const [who, expected] of Object.entries(offered)) {
    const page = await world.open('/grants', who);
    await says(page, 'order is "O1"');
    const revoke = await button(page, 'Revoke').count();
    await go(page, 'breakers');
    await says(page, 'It trips at more than 100 calls or at 3 failures within a minute.');
    const switches = ['holds', 'labels'].map((name) => card(page, name).getByRole('button').count());
    expect([who, revoke, ...(await Promise.all(switches))]).toEqual([who, ...expected]);
  }
  const page = await world.open('/grants', 'uma');
  await button(page, 'Revoke').click();
  await says(page, 'Revoked by');
  expect(await button(page, 'Revoke').count()).toBe(0);
});

test('a new grant is offered only for the tools and users that the viewer could approve', async () => {
  const service = await world.open('/grants', 'shop');
  await says(service, 'No grants');
  expect((await world.as('shop').grants()).may_grant).toEqual({ own: [], others: [] });
  expect(await service.getByRole('button', { name: 'New grant' }).count()).toBe(0);
  expect((await world.as('bob').grants()).may_grant.others).toContain('orders.refund');

  const page = await world.open('/grants', 'aud');
  await button(page, 'New grant for your own calls').click();
  const choices = (label: string) => page.getByLabel(label).locator('option').allInnerTexts();
  await expect.poll(() => choices('For the user')).toEqual(['aud']);
  expect(await choices('Tool')).not.toContain('orders.refund');
  await page.getByLabel('Tool').selectOption('orders.ship');
  await page.getByLabel('Only with parameters').fill('{"order": "O2"}');
  await button(page, 'Grant').click();
  await button(page, 'Revoke').waitFor();
  expect((await world.as('aud').grants({ user: 'aud' })).items).toMatchObject([{ tool: 'orders.ship' }]);
});

test('a widening names the tools that a pattern adds, and only an operator is offered to accept it', async () => {
  await world.dev().stop();
  await world.start((config) => ({ ...config, policy: policyWith(['orders.*']) }));
  const added = ['hold', 'refund', 'ship', 'label', 'pack'].map((name) => `orders.${name}`).toSorted();
  const [agent] = (await world.as('aud').agents()).items;
  expect([agent?.added_tools.toSorted(), agent?.may_accept]).toEqual([added, false]);

  const audited = await world.open('/agents', 'aud');
  await says(audited, `The tools ${agent?.added_tools.join(', ')}`);
  await says(audited, 'Any tool that is added later and matches orders.*');
  expect(await card(audited, 'bot').getByRole('button').count()).toBe(0);
  expect(await faultsOf(audited, 'agents-widening')).toEqual([]);

  await button(await world.open('/agents'), 'Accept the wider manifest').click();
  await expect.poll(async () => (await world.as('aud').agents()).items[0]?.tools).toHaveLength(6);
});
