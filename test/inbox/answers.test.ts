// What the inbox says when a task is held up, or when a cancel, an edit or a result does not go as its sender meant.
import { defineTool, type Config } from 'belayer';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { step } from './shop.ts';
import { button, go, heading, says, useWorld } from './world.ts';

const world = useWorld();
const ann = () => world.as('ann');
const alert = (page: Page) => page.getByRole('alert').innerText();

async function restart(change?: (config: Config) => Config, worker?: boolean) {
  await world.dev().stop();
  await world.start(change, worker);
}

test('a Cancel that arrives just after its step has run is told so, although a later step is stopped', async () => {
  const { id } = await world.gate('went', [step('ship', 'went'), step('refund', 'went', { cents: 100 })]);
  await ann().decide(id, { action: 'approve' });
  const page = await world.open('/tasks/went');
  await page.route('**/cancel', async (route) => {
    await ann().release('went', { step: 'ship' });
    await ann().waitForRequest('went');
    await route.continue();
  });
  await button(page, 'Cancel').click();
  expect(await alert(page)).toBe('The step ship had already run. No later step will run.');
  await says(page, 'Stands\nShip order went', 'Report');
  expect(world.effects('went')).toEqual(['shipped']);
});

test('the undo that waits behind a stuck one is stopped, whatever the plan says of a stop', async () => {
  const steps = [step('hold', 'queued'), { ...step('hold', 'stuck-1'), id: 'second' }];
  await ann().submit({ id: 'undoing', apply: true, plan: { on_stop: 'rollback', steps } });
  await ann().waitForEnd('undoing');
  await ann().undo('undoing');
  await ann().waitForRequest('undoing');
  const page = await world.open('/tasks/undoing');
  await page.getByText('Stop undoing').click();
  await button(page, 'Stop the undos').click();
  expect(await alert(page)).toMatch(/^The undo of hold was stopped, .* The undo of second has failed, /);
  expect(world.effects('queued')).toEqual(['held']);
});

test('a result that a later step cannot use is refused, and can be put right', async () => {
  const hold = { tool: 'orders.hold', parameters: { order: { $ref: 'label.order' } } };
  const { id } = await world.gate('result', [step('label', 'result'), hold]);
  const page = await world.open(`/requests/${id}`);
  await page.getByLabel('It did happen').check();
  await page.getByLabel('Its result').fill('{"id": 1}');
  await button(page, 'Record this').click();
  expect(await alert(page)).toContain('refers to label.order, which this lacks');
  expect(await page.getByLabel('Its result').inputValue()).toBe('{"id": 1}');
  await page.getByLabel('Its result').fill('{"order": "result"}');
  await button(page, 'Record this').click();
  await ann().waitForEnd('result');
  expect(world.effects('result')).toEqual(['labelled', 'held']);
});

test('an edit keeps what was typed when it is refused, at once or after it has waited for a worker', async () => {
  const { id } = await world.gate('edited', [step('refund', 'edited', { cents: 100 })]);
  const page = await world.open(`/requests/${id}`);
  await button(page, 'Edit…').click();
  const cents = page.getByLabel('cents');
  await cents.fill('9007199254740993');
  await button(page, 'Save the change').click();
  await says(page, 'This number cannot be held exactly.');
  await cents.fill('13');
  await button(page, 'Save the change').click();
  expect(await alert(page)).toMatch(/no refund of 13 cents.*still open/);

  await restart(undefined, false);
  await button(page, 'Save the change').click();
  await says(page, 'It waits for a worker to check the edit by ann.');
  await button(page, 'Save the change').click({ trial: true });
  await restart();
  await says(page, 'no refund of 13 cents');
  expect(await cents.inputValue()).toBe('13');
  await cents.fill('14');
  await button(page, 'Save the change').click();
  await heading(page, 'Edited by ann').waitFor();
});

test('a restore is no spike: it has no counts, and its reset releases the calls', async () => {
  await ann().tripBreaker('ledger-restored');
  await ann().submit({ id: 'restored', apply: true, plan: { steps: [step('hold', 'restored')] } });
  const page = await world.open('/tasks/restored');
  await says(page, 'The ledger has lost commits, as after a restore or a failover. The task goes on once');
  await go(page, '');
  await page.getByRole('link', { name: 'The ledger has lost commits' }).click();
  const card = page.getByRole('listitem').filter({ has: heading(page, 'ledger-restored') });
  expect(await card.innerText()).toMatch(/Every call and every undo[^]*Declared by ann/);
  expect(await card.innerText()).not.toMatch(/spike|Calls|Tools/);
  expect(world.effects('restored')).toEqual([]);
  await card.getByRole('button', { name: 'Reset, and release the calls' }).click();
  await card.waitFor({ state: 'detached' });
  await ann().waitForEnd('restored');
  expect(world.effects('restored')).toEqual(['held']);
});

test("a plan's review says what the limits will do to it", async () => {
  const limits = [{ id: 'few', tools: ['orders.hold'], per: 'task' as const, max_calls: 2 }];
  await restart((config) => ({ ...config, policy: { limits } }));
  const steps = ['a', 'b', 'c', 'd'].map((id) => ({ ...step('hold', id), id, optional: true }));
  const page = await world.open(`/requests/${(await world.gate('forecast', steps, false)).id}`);
  await says(page, 'would deny 2 of 4 steps');
  expect(await page.getByRole('region', { name: 'Plan', exact: true }).getByText('would deny it').count()).toBe(2);
});

test('an unknown outcome can be settled while the provider is still being asked', async () => {
  const trace = defineTool({
    name: 'orders.trace',
    description: 'Trace an order',
    effect: 'draft',
    input: z.object({ order: z.string() }),
    timeout: '1h',
    apply: () => Promise.reject(new Error('The line dropped.')),
    reconcile: () => ({ outcome: 'absent' as const }),
  });
  await restart((config) => ({ ...config, tools: [trace], policy: { soft_window: '0s', stall_timeout: '1s' } }));
  const page = await world.open(`/requests/${(await world.gate('asked', [step('trace', 'asked')])).id}`);
  await says(page, 'The provider is being asked');
  await says(page, 'An operator can settle it now');
  await page.getByLabel('It did happen').check();
  await button(page, 'Record this').click();
  expect((await ann().waitForEnd('asked')).status).toBe('completed');
});

test('a task whose plan cannot be built says what it waits for, is put to a person, and is tried again', async () => {
  let isDown = true;
  const users = () => (isDown ? Promise.reject(new Error('The <b>directory</b> is down.')) : {});
  const waiting = (stall_timeout: string) => (config: Config) => ({
    ...config,
    users,
    policy: { soft_window: '0s', stall_timeout },
  });
  await restart(waiting('1h'));
  await ann().submit({ id: 'stalled', apply: true, plan: { steps: [step('hold', 'stalled')] } });
  const page = await world.open('/tasks/stalled');
  await says(page, 'The <b>directory</b> is down.');
  await says(page, 'If nothing changes, a person is asked in');

  await restart(waiting('1s'));
  await ann().waitForRequest('stalled');
  await go(page, '');
  await says(page, 'Its plan cannot be built', 'Needs attention');
  await page.getByRole('link', { name: 'Its plan cannot be built' }).click();
  await says(page, 'The <b>directory</b> is down.');
  isDown = false;
  await page.getByLabel('Try again').check();
  await button(page, 'Record this').click();
  await ann().waitForEnd('stalled');
  expect(world.effects('stalled')).toEqual(['held']);
});
