import { readFileSync } from 'node:fs';
import type { Plan } from 'belayer/client';
import { parse } from 'csv-parse/sync';
import type { Page } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { faultsOf } from './faults.ts';
import { step } from './shop.ts';
import { button, heading, says, useWorld } from './world.ts';

const world = useWorld();

const rows = (page: Page) => page.getByRole('main').getByRole('listitem');
const records = (page: Page) => page.locator('tbody tr');
const row = (page: Page, text: string) => page.getByRole('main').getByRole('link', { name: text });
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const focused = (page: Page) => page.locator(':focus').innerText();
const hash = (page: Page) => new URL(page.url()).hash;

async function complaintAt(page: Page, label: string): Promise<string> {
  await expect.poll(() => field(page, label).getAttribute('aria-invalid')).toBe('true');
  return page.locator(`[id="${await field(page, label).getAttribute('aria-describedby')}"]`).innerText();
}

async function ask(id: string | undefined, session: string, steps: Plan['steps']) {
  const shop = world.as('shop');
  const task = await shop.submit({ id, user: 'ann', session, apply: true, plan: { steps } });
  const request = await shop.waitForRequest(task.id);
  if (request === null) throw new Error(`${task.id} ended with no request.`);
  return request;
}

// The morning's queue: 56 shipments, and last of all a mail to a stranger, which its plan flags.
beforeAll(async () => {
  const refund = await ask(undefined, 'last-week', [step('get', 'O-4711'), step('refund', 'O-4711', { cents: 900 })]);
  await world.as('bob').decide(refund.id, { action: 'approve' });
  await world.as('ann').waitForEnd(refund.task);
  await Promise.all(
    Array.from({ length: 56 }, (_, i) => ask(`ship-${i}`, 'morning', [step('ship', `O-${47_100 + i}`)])),
  );
  const parameters = { to: 'stranger@example.net', subject: 'Your invoice', body: 'Hello' };
  await ask('flagged', 'morning', [{ tool: 'email.send', parameters, flags: ['The address was never confirmed.'] }]);
}, 240_000);

test('a flagged request comes first from behind 56 older ones, and the count is of all', async () => {
  const page = await world.open('/?session=morning', 'bob');
  await says(page, '57 requests need you.');
  await expect.poll(() => page.title()).toBe('(57) Inbox · Belayer');
  expect(await rows(page).first().innerText()).toContain('stranger@example.net');
  expect(await rows(page).count()).toBe(51);
  expect(await faultsOf(page, 'lists-queue')).toEqual([]);

  await button(page, 'Show more').scrollIntoViewIfNeeded();
  const last = await rows(page).last().elementHandle();
  const before = await last?.boundingBox();
  await button(page, 'Show more').click();
  await expect.poll(() => rows(page).count()).toBe(57);
  // The very element is still there, so the list was never blanked.
  expect(await last?.boundingBox()).toEqual(before);
  expect(await page.getByText('Since you opened this page').count()).toBe(0);
});

test('both ways back keep the filter, the length of the list, the scroll and the focus', async () => {
  const page = await world.open('/?session=morning', 'bob');
  await button(page, 'Show more').click();
  const link = rows(page).nth(53).getByRole('link');
  await link.scrollIntoViewIfNeeded();
  const [title, top] = [await link.locator('.entry-title').innerText(), (await link.boundingBox())?.y ?? 0];

  const ownLink = () => page.locator('a.back').click();
  const afterReload = () => page.reload().then(ownLink);
  for (const back of [() => page.goBack(), ownLink, afterReload]) {
    await link.click();
    await button(page, 'Approve').waitFor();
    await back();
    await expect.poll(() => rows(page).count()).toBe(57);
    expect(hash(page)).toBe('#/?session=morning');
    expect(await focused(page)).toContain(title);
    expect(Math.abs(((await link.boundingBox())?.y ?? 0) - top)).toBeLessThan(2);
  }

  // Once it is settled, the row that has taken its place has the focus.
  const following = await rows(page).nth(54).locator('.entry-title').innerText();
  const id = (await link.getAttribute('href'))?.split('/').at(-1) ?? '';
  await link.click();
  await button(page, 'Approve').waitFor();
  await world.as('bob').decide(id, { action: 'reject' });
  await ownLink();
  await expect.poll(() => rows(page).count()).toBe(56);
  expect(await focused(page)).toContain(following);

  // The menu begins afresh.
  await page.getByRole('navigation').getByRole('link', { name: 'Inbox' }).click();
  await says(page, 'support-bot is overdue');
  expect(await row(page, 'Ship order').count()).toBe(50);
  expect([hash(page), await page.evaluate('scrollY')]).toEqual(['#/', 0]);
});

test('a row shows the votes so far, and what waits for others stands apart with the reason', async () => {
  const pair = await ask('pair', 'votes', [step('ship', 'pair-1')]);
  await ask('doubt', 'votes', [step('label', 'doubt')]);
  await ask('plain', 'votes', [step('ship', 'plain')]);
  const page = await world.open('/?session=votes', 'bob');
  await says(page, '2 requests need you. 1 waits for others.');
  await says(page, 'Needs 2 approvals. None so far.', 'Waiting for your decision');
  await says(page, 'needs the role operator', 'Waiting for others');

  const before = await row(page, 'order plain').boundingBox();
  await world.as('bob').decide(pair.id, { action: 'approve' });
  await says(page, '1 request needs you. 2 wait for others.');
  expect(await row(page, 'pair-1').innerText()).toMatch(/1 of 2 approvals so far: you\.[^]*No longer needs you/);
  expect(await row(page, 'order plain').boundingBox()).toEqual(before);
  await button(page, 'Sort again').click();
  await says(page, 'Your approval is counted.', 'Waiting for others');
  expect(await faultsOf(page, 'lists-votes')).toEqual([]);

  const other = await world.open('/?session=votes', 'ann');
  await says(other, '3 requests need you.');
  await says(other, '1 of 2 approvals so far: bob.', 'Waiting for your decision');
});

test('a refused filter names its field there, and a failed one leaves no old rows or figures', async () => {
  const page = await world.open('/tasks?session=morning');
  await expect.poll(() => rows(page).count()).toBe(50);
  await field(page, 'User').fill('Ann Smith');
  await button(page, 'Apply').click();
  expect(await complaintAt(page, 'User')).toContain('This is not a valid id.');
  await says(page, 'Correct User above.');
  expect([await rows(page).count(), await field(page, 'Session').inputValue()]).toEqual([0, 'morning']);
  expect(await faultsOf(page, 'lists-refused')).toEqual([]);

  await page.evaluate("location.hash = '#/history?since=yesterday'");
  expect(await complaintAt(page, 'Since (UTC)')).toContain('This is not a time.');
  expect(await field(page, 'Since (UTC)').inputValue()).toBe('yesterday');

  await page.getByRole('link', { name: 'Gate health' }).click();
  await says(page, 'orders.refund');
  await page.route('**/v1/**', (route) => route.abort());
  await page.getByRole('link', { name: '7 days' }).click();
  await page.getByRole('alert').waitFor();
  expect(await page.getByRole('main').innerText()).not.toContain('orders.refund');
});

test('history says what a person did in sentences, and Export and Verify go by what is typed', async () => {
  const page = await world.open('/history');
  await button(page, 'Filters').click();
  await field(page, 'By').fill('bob');
  await field(page, 'Tool').fill('orders.refund');
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Export CSV').click()]);
  const exported = parse<Record<string, string>>(readFileSync(await download.path()), { columns: true });
  expect(exported).toMatchObject([{ actor: 'bob', user_id: 'ann', event: 'request_decided' }]);
  await expect.poll(() => records(page).count()).toBe(1);
  expect(await records(page).innerText()).toMatch(/Step refund was approved\.\s+A task for ann orders.refund\s+bob/);

  await field(page, 'Until (UTC)').fill('2020-01-01');
  await button(page, 'Verify').click();
  await says(page, 'No records fit these filters');
  await says(page, 'This covers every task, and every change to policy. Of the filters, only Task narrows it.');
  await page.getByRole('link', { name: 'Clear' }).click();
  await records(page).first().waitFor();
  expect(await page.getByText('The trail is intact').count()).toBe(0);

  await world.as('ann').cancel('ship-0');
  await world.as('ann').waitForEnd('ship-0');
  await field(page, 'Task').fill('ship-0');
  await button(page, 'Verify').click();
  await says(page, 'This covers every record of the task ship-0, and no other.');
  await says(page, 'The task was cancelled.');
  expect(await faultsOf(page, 'lists-history')).toEqual([]);
});

test('the one task that refunded order O-4711 is found among many, and found again on the way back', async () => {
  const page = await world.open('/tasks', 'bob');
  await expect.poll(() => rows(page).count()).toBe(50);
  expect(await row(page, 'Refund order').count()).toBe(0);
  await field(page, 'Find a task').fill('O-471');
  await page.keyboard.press('Enter');
  await says(page, 'Part of a word finds nothing, and masked values are never found.');
  await field(page, 'Find a task').fill('o-4711');
  await button(page, 'Search').click();
  await expect.poll(() => rows(page).allInnerTexts()).toEqual([expect.stringContaining('Refund order O-4711')]);
  expect(await rows(page).innerText()).not.toMatch(/[\da-f]{8}/);
  expect(await faultsOf(page, 'lists-search')).toEqual([]);

  await row(page, 'Refund order').click();
  await page.locator('a.back').click();
  await expect.poll(() => rows(page).count()).toBe(1);
  expect(await field(page, 'Find a task').inputValue()).toBe('o-4711');
});

test("the days that a person picks are their own, on either side of UTC's", async () => {
  const [task] = (await world.as('ann').tasks({ session: 'last-week' })).items;
  // These are 25 hours apart, so at any moment one of them has another date than UTC, and than the other.
  const zones = ['Pacific/Kiritimati', 'Pacific/Pago_Pago'];
  const days = zones.map((timeZone) => new Date(task?.created_at ?? '').toLocaleDateString('sv', { timeZone }));
  for (const [i, timezoneId] of zones.entries()) {
    const page = await world.open('/tasks?tool=orders.refund', 'ann', { timezoneId });
    for (const [day, found] of [
      [days[1 - i], 'No task fits these filters'],
      [days[i], 'Refund order O-4711'],
    ]) {
      await field(page, 'Since').fill(day ?? '');
      await field(page, 'Until').fill(day ?? '');
      await button(page, 'Apply').click();
      await expect.poll(() => page.getByRole('main').innerText()).toContain(found);
    }
  }
});

test('the next request is a link that goes on down the filtered inbox, and round to what was skipped', async () => {
  for (const name of ['first', 'second', 'third']) await ask(name, 'next', [step('ship', name)]);
  await ask('not-his', 'next', [step('label', 'not-his')]);
  const page = await world.open('/?session=next', 'bob');
  await row(page, 'Ship order second').click();
  for (const [left, name] of [
    [2, 'third'],
    [1, 'first'],
  ] as const) {
    const decided = hash(page);
    await button(page, 'Approve').click();
    const next = row(page, 'Next request');
    expect(await next.innerText()).toMatch(new RegExp(`${left} left under your filter[^]*Ship order ${name}`));
    expect(hash(page)).toBe(decided);
    expect(await faultsOf(page, 'lists-next')).toEqual([]);
    await next.click();
    await heading(page, `Ship order ${name}`).waitFor();
  }
  await button(page, 'Approve').click();
  await says(page, 'Nothing else needs you under your filter.');
});
