// Sets in a browser, with every effect counted at the receiver.
import { readFileSync } from 'node:fs';
import { defineTool } from 'belayer';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { createWorld } from '../support/world.ts';
import { faultsOf } from './faults.ts';
import { button, go, says, useWorld } from './world.ts';

const provider = createWorld();
const addresses = new Map<string, string>();
const post = defineTool({
  name: 'post',
  description: 'Post a parcel',
  effect: 'irreversible',
  input: z.object({ name: z.string() }),
  preview({ name }) {
    if (name.endsWith('lost')) throw new Error('It has no address.');
    return { summary: `Post ${name} to ${addresses.get(name) ?? 'Leeds'}` };
  },
  apply: ({ name }, { idempotencyKey }) => provider.provider.call(`post ${name}`, idempotencyKey),
});
const world = useWorld({
  tools: [...provider.tools, post],
  policy: { cancel_window: '0s', cooling_off: '0s', limits: [{ id: 'refund-session', off: true }] },
});

const setOf = (tool: string, list: object[], more: object = {}, parameters: object = {}) => [
  {
    id: 'all',
    for_each: list,
    key: 'name',
    steps: [{ id: tool, tool, parameters: { name: { $ref: 'item.name' }, ...parameters } }],
    ...more,
  },
];
const named = (...names: string[]) => names.map((name) => ({ name }));
const keysOn = (page: Page) => page.locator('.opener strong').allInnerTexts();

test('an approver finds the odd item, leaves it out and approves the new total in one act', async () => {
  const list = Array.from({ length: 12 }, (_, i) => ({ name: `pay.${i + 1}`, cents: 1000 }));
  list.push({ name: 'pay.<b>big</b>', cents: 19_000 });
  provider.script('pay pay.2', 'refuse');
  const request = await world.gate(
    'pay',
    setOf('pay', list, { max_failures: 1, concurrency: 4 }, { cents: { $ref: 'item.cents' } }),
  );
  const page = await world.open(`/requests/${request.id}`);
  await says(page, '1–10 of 13');
  await button(page, 'Amount').click();
  await expect.poll(async () => (await keysOn(page))[0]).toBe('pay.<b>big</b>');
  await page.getByLabel('To approve, type').fill('310.00 USD');

  await button(page, 'List only these').press('Enter');
  await says(page, '1–1 of 1');
  await page.locator('.opener').press('Enter');
  await says(page, '19000', 'Items');
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export 1 as CSV').click()]);
  expect(readFileSync(await download.path(), 'utf8').split('\r\n')[1]).toContain(
    'pay.<b>big</b>,13,pending,190.00 USD',
  );
  await page.getByLabel('Leave out pay.<b>big</b>').press('Space');

  // The tick outlasts a visit to the identity provider, which loads the page afresh.
  await page.reload();
  await says(page, 'That leaves 12 items, 120.00 USD in all');
  expect(await page.getByRole('button', { name: /^Approve/ }).count()).toBe(0);
  const approve = button(page, 'Leave out 1 and approve 12');
  await says(page, 'Runs now: 12 items of step', 'Decision');
  await page.getByLabel('To approve, type').fill('310.00 USD');
  expect(await faultsOf(page, 'set-review')).toEqual([]);
  expect(await approve.isDisabled()).toBe(true);
  await page.getByLabel('To approve, type').fill('120');
  await approve.click();
  for (const text of ['Approved by ann', '11 done, 1 failed, 1 left out', 'The task: partly completed'])
    await says(page, text);
  expect(provider.effects('pay.')).toHaveLength(11);
  expect(provider.calls('pay.<b>')).toEqual([]);
  await go(page, 'tasks');
  await says(page, 'Partly completed');
});

test('the rest is not approved if it has changed since it was shown', async () => {
  const request = await world.gate('post', setOf('post', named('post.a', 'post.lost', 'post.b')));
  const page = await world.open(`/requests/${request.id}`);
  await button(page, 'Leave out the 1 that cannot run…').click();
  addresses.set('post.b', 'Lagos');
  await button(page, 'Leave out 1 and approve 2').click();
  await says(page, 'The item post.b is no longer as you were shown it');
  await says(page, 'Post post.b to Lagos', 'Items');
  expect(provider.calls('post.')).toEqual([]);
});

test('a running set is followed, stopped and undone, and its unknown items are answered for one by one', async () => {
  provider.script('book run.2', 'refuse');
  const names = Array.from({ length: 8 }, (_, i) => `run.${i + 1}`);
  for (const name of ['run.3', 'run.4']) provider.script(`book ${name}`, 'commit-hang');
  const request = await world.gate('run', setOf('book', named(...names), { concurrency: 2, max_failures: 3 }));
  await world.as('ann').decide(request.id, { action: 'approve' });
  const calls = await Promise.all([provider.hanging('book run.3'), provider.hanging('book run.4')]);
  const page = await world.open('/tasks');
  await says(page, '8 items: 1 done, 1 failed, 2 under way, 4 to come');
  await go(page, 'tasks/run');
  await page.getByText('Items of all').click();
  for (const text of ['run.2 · No: run.2', 'Under way']) await says(page, text);
  expect(await faultsOf(page, 'set-running')).toEqual([]);
  await button(page, 'Stop now').click();
  await says(page, '4 were stopped');
  for (const goOn of calls) goOn();
  await expect.poll(() => page.getByRole('cell', { name: 'Done', exact: true }).count()).toBe(3);
  expect(provider.effects('run.')).toHaveLength(3);
  await page.getByRole('region', { name: 'Undo' }).getByRole('checkbox').check();
  await button(page, 'Undo 1 step').click();
  await expect.poll(() => page.getByRole('cell', { name: 'Undone', exact: true }).count()).toBe(3);

  const steps = ['a', 'b'].map((id) => ({ id, tool: 'write', parameters: { name: `lost.${id}` } }));
  for (const id of ['a', 'b']) provider.script(`write lost.${id}`, 'commit-throw');
  await go(page, `requests/${(await world.gate('lost', [{ id: 'both', parallel: steps }])).id}`);
  await page.getByLabel('It did happen').check();
  await says(page, 'Tick the items that this is true of');
  await page.getByLabel('Answer for b').check();
  await button(page, 'Record this').click();
  await expect
    .poll(async () => (await world.as('ann').task('lost')).request?.set)
    .toMatchObject({ count: 1, odd: [{ key: 'a' }] });
});
