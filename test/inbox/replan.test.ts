import { expect, test } from 'vitest';
import { effects, step, tools } from '../agents/shop.ts';
import { button, says, useWorld } from './world.ts';

const first = [
  step('hold', 'orders.hold', { order: 'O1' }),
  step('credit', 'orders.credit', { order: 'O1', cents: 900 }),
];
const second = [
  step('credit', 'orders.credit', { order: 'O1', cents: 300 }),
  step('delete', 'orders.delete', { order: '<b>O1</b>' }),
];
const world = useWorld({
  tools,
  policy: {},
  users: {},
  planner: { plan: ({ setback }) => ({ plan: { steps: setback ? second : first } }) },
});

test('a plan that is rejected with a reason comes back as a difference', async () => {
  const ann = world.as('ann');
  const { id } = await ann.submit({ goal: 'Make up for the late order O1' });
  const page = await world.open(`/requests/${(await ann.waitForRequest(id))?.id}`);
  await page.getByRole('button', { name: /^Reject/ }).click();
  await says(page, 'the planner may propose another way');
  await page.getByLabel('Reason').fill('Give 3.00 at most');
  await button(page, 'Reject').click();
  await expect.poll(async () => (await ann.task(id)).request?.difference).toBeTruthy();

  const next = await world.open(`/requests/${(await ann.waitForRequest(id))?.id}`);
  for (const text of ['ann rejected the plan: Give 3.00 at most.', 'cents: 900 → 300', 'Added', 'Dropped']) {
    await says(next, text, 'What changed in the plan');
  }
  expect(await next.getByRole('region', { name: 'Plan', exact: true }).innerText()).not.toContain('orders.hold');
  expect(effects).toEqual([]);
});
