import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { step } from './shop.ts';
import { button, heading, says, useWorld } from './world.ts';

const world = useWorld();
const ended = (id: string) => world.as('ann').waitForEnd(id);

test('a step is cancelled in its window, from where it was approved', async () => {
  const { id } = await world.gate('late', [step('ship', 'late')]);
  const page = await world.open(`/requests/${id}`);
  await button(page, 'Approve').click();
  expect(await page.getByRole('timer').innerText()).toMatch(/^(1h|59:\d\d)$/);
  expect(await button(page, 'Release now').count()).toBe(0);
  await button(page, 'Cancel').click();
  await says(page, 'The step ship will not run');
  expect((await ended('late')).status).toBe('stopped');
  expect(world.effects('late')).toEqual([]);
});

test('a staged step is listed in the inbox, released, and reported', async () => {
  const { id } = await world.gate('early@1', [step('get', 'early'), step('ship', 'early')]);
  await world.as('ann').decide(id, { action: 'approve' });
  const page = await world.open('/');
  await page.getByRole('link', { name: 'Runs in' }).click();
  await button(page, 'Release now').click();
  await says(page, 'Stands\nShip order early\nRead\nLook up order early', 'Report');
  expect(world.effects('early')).toEqual(['shipped']);
  const link = await page.getByRole('link', { name: 'Temporal UI' }).getAttribute('href');
  expect(link).toBe(`${world.dev().temporalUi}/namespaces/default/workflows/early%401`);
});

test('only the steps that are ticked are undone', async () => {
  const steps = [step('hold', 'kept'), { ...step('hold', 'back'), id: 'second' }];
  await world.as('ann').submit({ id: 'undone', apply: true, plan: { steps } });
  const page = await world.open('/tasks/undone');
  await page.getByLabel('Hold order back').check();
  await button(page, 'Undo 1 step').click();
  await says(page, 'Undone\nHold order back', 'Report');
  expect([world.effects('kept'), world.effects('back')]).toEqual([['held'], ['held', 'freed']]);
});

test('a failure is rolled back, and a waiting task is stopped', async () => {
  const { id } = await world.gate('broke', {
    on_failure: 'ask',
    steps: [step('hold', 'broke'), step('pack', 'broke')],
  });
  const page = await world.open(`/requests/${id}`);
  await says(page, 'closed for stocktaking');
  await page.getByLabel('Roll back the earlier steps').check();
  await button(page, 'Record this').click();
  await ended('broke');
  expect(world.effects('broke')).toEqual(['held', 'freed']);

  await world.gate('idle', [step('ship', 'idle')]);
  await page.goto(`${world.dev().url}/#/tasks/idle`);
  await page.getByText('Stop this task').click();
  await button(page, 'Cancel the task').click();
  await says(page, 'Not run\nShip order idle', 'Report');
});

test('a breaker that is tripped by hand halts a task until it is reset', async () => {
  const page = await world.open('/breakers');
  const card = page.getByRole('listitem').filter({ has: heading(page, 'holds') });
  await card.getByRole('button', { name: 'Trip' }).click();
  await card.getByRole('button', { name: 'Reset' }).waitFor();
  await world.as('ann').submit({ id: 'halted', apply: true, plan: { steps: [step('hold', 'halted')] } });
  await expect.poll(async () => (await world.as('ann').task('halted')).status).toBe('halted');
  await page.getByRole('link', { name: 'Inbox' }).click();
  await page.getByRole('link', { name: 'holds has tripped' }).click();
  expect(world.effects('halted')).toEqual([]);
  await card.getByRole('button', { name: 'Reset' }).click();
  await ended('halted');
  expect(world.effects('halted')).toEqual(['held']);
});

test('a new grant needs a scope, and a bad one is explained', async () => {
  const page = await world.open('/grants');
  await button(page, 'New grant').click();
  await page.getByLabel('Tool').selectOption('orders.refund');
  await says(page, 'A grant needs a scope');
  await page.getByLabel('Only up to').fill('20');
  await button(page, 'Grant').click();
  await says(page, 'The amount has no currency');
  await page.getByLabel('Only up to').fill('20 USD');
  await page.getByLabel('Most calls').fill('3');
  await button(page, 'Grant').click();
  await says(page, '0 of 3');
  expect((await world.as('ann').grants()).items).toMatchObject([{ scope: { amount_up_to: '20 USD' }, max_uses: 3 }]);
});

test('history is paged, exported whole with no formula in it, and verified', async () => {
  const steps = Array.from({ length: 55 }, (_, i) => ({ ...step('get', 'long'), id: `get_${i}` }));
  await world.as('ann').submit({ id: '+long', apply: true, plan: { steps } });
  await ended('+long');
  const records = (await world.as('ann').audit({ task: '+long', limit: 1000 })).items;
  const page = await world.open('/tasks/%2Blong');
  await page.getByRole('link', { name: 'Its history' }).click();
  const rows = () => page.locator('tbody tr').count();
  await expect.poll(rows).toBe(50);
  expect(await page.locator('tbody tr').first().innerText()).toContain('The task completed.');

  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
  const exported = parse<Record<string, string>>(readFileSync(await download.path()), { columns: true });
  expect(exported.map(({ hash }) => hash)).toEqual(records.map(({ hash }) => hash));
  expect(exported[0]?.task_id).toBe("'+long");

  await button(page, 'Show more').click();
  await expect.poll(rows).toBe(Math.min(100, records.length));
  await button(page, 'Verify').click();
  await says(page, `The trail is intact: ${records.length} records`);
});

test('trouble comes first in the inbox, even from beyond its first page', async () => {
  await Promise.all(Array.from({ length: 52 }, (_, i) => world.gate(`many-${i}`, [step('get', 'many')], false)));
  await world.gate('newest', [step('label', 'newest')]);
  const page = await world.open('/');
  expect(await page.getByRole('main').getByRole('listitem').first().innerText()).toContain('newest');
  const rows = () => page.getByRole('link', { name: 'many-' }).count();
  expect(await rows()).toBe(50);
  await button(page, 'Show more').click();
  await expect.poll(rows).toBe(52);
});

test('the page says when the server is away, and catches up with a manifest that widened meanwhile', async () => {
  const page = await world.open('/');
  await says(page, 'support-bot is overdue for review');
  await world.dev().stop();
  await says(page, 'This page may be out of date');
  const agents = { 'support-bot': { autonomy: 'write' as const, tools: ['orders.*'], user: 'ann' } };
  await world.start((config) => ({ ...config, policy: { agents } }));
  await page.getByRole('link', { name: 'support-bot asks for more' }).click();
  await says(page, 'Autonomy: draft');
  await button(page, 'Accept the wider manifest').click();
  await says(page, 'Autonomy: write');
  expect((await world.as('ann').agents()).items).toMatchObject([{ autonomy: 'write', accepted_by: 'ann' }]);
});

test('a form keeps what was typed after a wrong answer, and the event that follows is sent from the page', async () => {
  const properties = {
    tag: { type: 'string', title: 'Asset tag', minLength: 2 },
    state: { type: 'string', enum: ['wiped', 'lost'], default: 'lost' },
  };
  const schema = { type: 'object', properties, required: ['tag', 'state'] };
  const { id } = await world.gate('laptop', [
    { id: 'form', tool: 'ask', parameters: { question: 'Which laptop?', schema } },
    { id: 'back', wait: { event: 'laptop-back', timeout: '14d' } },
  ]);
  const page = await world.open(`/requests/${id}`);
  await page.getByLabel('Asset tag').fill('L');
  await button(page, 'Answer').click();
  await says(page, 'Write at least 2 characters.', 'Decision');
  await page.keyboard.press('End');
  await page.keyboard.type('7');
  await button(page, 'Answer').click();
  await says(page, 'waits for the event laptop-back', 'Outcome');
  await page.getByRole('link', { name: 'Go to the task' }).click();
  await page.getByLabel('Its data').fill('{"by": "kim"}');
  await button(page, 'Send the event').click();
  expect((await world.as('ann').waitForEnd('laptop')).plan.steps.map(({ result }) => result)).toEqual([
    { answer: { tag: 'L7', state: 'lost' } },
    { data: { by: 'kim' } },
  ]);
});
