import { defineTool } from 'belayer';
import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { faultsOf } from './faults.ts';
import { button, says, useWorld } from './world.ts';

const world = useWorld();
const booked: unknown[] = [];

const book = defineTool({
  name: 'rooms.book',
  description: 'Book a room',
  effect: 'irreversible',
  input: z.object({
    guests: z.int().min(1).max(8).meta({ title: 'Guests', description: 'Children count too' }),
    breakfast: z.boolean(),
    view: z.enum(['sea', 'yard']),
    extras: z.array(z.enum(['cot', 'parking'])),
    names: z.array(z.string()),
    wish: z.string().optional(),
    remark: z.string().optional(),
    password: z.string(),
    address: z.object({ city: z.string(), street: z.string() }),
  }),
  preview: () => ({ summary: 'Book a room' }),
  apply: (parameters) => booked.push(parameters),
});

beforeAll(async () => {
  await world.dev().stop();
  await world.start((config) => ({ ...config, tools: [...(config.tools ?? []), book] }));
});

const mail = (id: string, subject: string, body: string, more: object = {}) => ({
  id,
  tool: 'email.send',
  parameters: { to: 'sam@example.com', subject, body },
  ...more,
});
const field = (page: Page, name: string) => page.getByLabel(name, { exact: true });
const arrived = (subject: string) => world.mails().filter((each) => each.subject?.startsWith(subject));

async function edit(task: string, steps: Parameters<typeof world.gate>[1]): Promise<Page> {
  const { id } = await world.gate(task, steps);
  const page = await world.open(`/requests/${id}`);
  await button(page, 'Edit…').click();
  return page;
}

/** Saves the edit, and approves the request that it leads to. Gives the parameters that the calls were made with. */
async function saveAndApprove(page: Page, task: string) {
  const ann = world.as('ann');
  const before = (await ann.task(task)).request?.id;
  await button(page, 'Save the change').click();
  await expect.poll(async () => (await ann.task(task)).request?.id ?? before).not.toBe(before);
  await ann.decide((await ann.task(task)).request!.id, { action: 'approve' });
  return (await ann.waitForEnd(task)).plan.steps.map(({ parameters }) => parameters);
}

test('line breaks can be typed into a short body, and arrive', async () => {
  const page = await edit('short', [mail('mail', 'Short', 'Hi')]);
  await field(page, 'body').press('End');
  await page.keyboard.type(' Sam,\n\nIt is on its way.');
  await saveAndApprove(page, 'short');
  expect(arrived('Short').map(({ text }) => text)).toEqual(['Hi Sam,\n\nIt is on its way.\n']);
});

test('a CRLF body is shown as text, and keeps its line endings, tabs and trailing spaces', async () => {
  const page = await edit('crlf', [mail('mail', 'Endings', 'Dear Sam,  \r\n\tone\r\nBye')]);
  expect(await field(page, 'body').inputValue()).toBe('Dear Sam,  \n\tone\nBye');
  await field(page, 'body').press('Control+End');
  await page.keyboard.type('\nAnn');
  const [made] = await saveAndApprove(page, 'crlf');
  expect(made).toEqual({ to: 'sam@example.com', subject: 'Endings', body: 'Dear Sam,  \r\n\tone\r\nBye\r\nAnn' });
  expect(arrived('Endings').map(({ text }) => text)).toEqual(['Dear Sam,  \n\tone\nBye\nAnn\n']);
});

test("two steps of a batch are edited at once, and the server's problem is shown at its field", async () => {
  const page = await edit('batch', [
    mail('first', 'Batch 1', 'One', { group: 'mails' }),
    mail('second', 'Batch 2', 'Two', { group: 'mails', needs: ['first'] }),
  ]);
  await field(page, 'body').fill('One, changed');
  await field(page, 'subject').fill('Batch 1\nin two lines');
  await field(page, 'Step').selectOption('second');
  await field(page, 'body').fill('Two, changed');
  await field(page, 'to, item 2').fill('kim@example.com');
  await says(page, 'Changed: subject, body in step 1; to, body in step 2.');
  await button(page, 'Save the change').click();

  await expect.poll(() => page.locator('textarea[aria-invalid=true]:focus').inputValue()).toBe('Batch 1\nin two lines');
  expect(await field(page, 'subject').locator('..').innerText()).toContain('This must be one line');
  expect(await field(page, 'body').inputValue()).toBe('One, changed');
  expect(await faultsOf(page, 'edit-batch')).toEqual([]);
  await field(page, 'subject').fill('Batch 1');
  expect(await page.locator('[aria-invalid=true]').count()).toBe(0);
  expect(arrived('Batch')).toEqual([]);

  await saveAndApprove(page, 'batch');
  expect(arrived('Batch').map(({ text, recipients }) => [text, recipients])).toEqual([
    ['One, changed\n', ['sam@example.com']],
    ['Two, changed\n', ['sam@example.com', 'kim@example.com']],
  ]);
});

test('each type has its control, and what is masked, hidden or untouched stays as it was', async () => {
  const parameters = {
    guests: 2,
    breakfast: false,
    view: 'yard',
    extras: ['parking'],
    names: ['Ann', 'Bo\u200bb', 'Cy'],
    wish: 'Quiet',
    remark: 'Late',
    password: 'correct horse',
    address: { city: 'Oslo', street: 'Storgata' },
  };
  const page = await edit('room', [{ tool: 'rooms.book', parameters }]);
  await says(page, 'Children count too (whole number, 1 or more, 8 or less)');
  expect(await field(page, 'password').inputValue()).toBe('[masked:secret]');
  expect(await field(page, 'names, item 2').inputValue()).toBe(String.raw`Bo\u{200b}b`);
  await field(page, 'Guests').fill('9');
  await field(page, 'password').fill('[masked:secret]!');
  await button(page, 'Save the change').click();
  await says(page, 'Write a whole number, 1 or more, 8 or less.');
  await says(page, 'is not the real value');
  await field(page, 'password').fill('[masked:secret]');

  await field(page, 'Guests').fill('3');
  await field(page, 'breakfast').selectOption('Yes');
  await field(page, 'view').selectOption('sea');
  await field(page, 'cot').check();
  await field(page, 'names, item 1').fill('');
  await field(page, 'wish (optional)').fill('');
  await page.getByLabel('Send it empty').check();
  await field(page, 'remark (optional)').fill('');
  await field(page, 'address').fill('{"city": "Bergen", "street": "Storgata"}');
  expect(await faultsOf(page, 'edit-controls')).toEqual([]);
  await saveAndApprove(page, 'room');
  expect(booked).toEqual([
    {
      guests: 3,
      breakfast: true,
      view: 'sea',
      extras: ['parking', 'cot'],
      names: ['Bo\u200bb', 'Cy'],
      wish: '',
      password: 'correct horse',
      address: { city: 'Bergen', street: 'Storgata' },
    },
  ]);
});
