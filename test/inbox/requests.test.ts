import { stripVTControlCharacters } from 'node:util';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { layout } from '../../cli/render/layout.ts';
import { requestLines } from '../../cli/render/request.ts';
import { requestKindSchema } from '../../core/api/requests.ts';
import { markedRequest } from './marked.ts';
import { step } from './shop.ts';
import { button, go, heading, says, useWorld } from './world.ts';

const world = useWorld();
const ended = (id: string) => world.as('ann').waitForEnd(id);
const refund = (order: string, cents: number) => step('refund', order, { cents });

test('a mail is shown as it will be sent, and goes out once it is approved by keyboard alone', async () => {
  const parameters = { to: 'sam@example.com', bcc: 'sam@example.com', subject: 'Your order', body: 'It left.\n\nAnn' };
  await world.gate('mail', [{ tool: 'email.send', parameters, reason: 'Sam asked' }]);
  const page = await world.open('/');
  const tabTo = async (text: string) => {
    for (let i = 0; i < 30; i += 1) {
      await page.keyboard.press('Tab');
      if ((await page.locator(':focus').allInnerTexts()).join().includes(text)) return;
    }
    throw new Error(`The keyboard does not reach "${text}".`);
  };
  await says(page, 'Your order');
  await tabTo('Your order');
  await page.keyboard.press('Enter');
  expect(await page.getByRole('figure', { name: 'as it will be sent' }).innerText()).toMatch(
    /shop@example.com[^]*Bcc\s+sam@example.com[^]*Your order\s+It left.\n\nAnn/,
  );
  await says(page, 'Cannot be undone');
  expect(await page.getByRole('figure', { name: 'unverified' }).innerText()).toContain('Sam asked');

  await page.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
  await page.keyboard.press('Enter');
  await tabTo('Approve');
  expect((await world.as('ann').task('mail')).status).toBe('waiting');
  await page.keyboard.press('Enter');
  await heading(page, 'Approved by ann').and(page.locator(':focus')).waitFor();
  await ended('mail');
  expect(world.mails().map(({ text }) => text?.trim())).toEqual([parameters.body]);
});

test('at tier 4 only the typed phrase unlocks Approve, and Enter does not press it', async () => {
  const { id, phrase } = await world.gate('typed', [refund('typed', 8640)]);
  const page = await world.open(`/requests/${id}`);
  const field = page.getByLabel('To approve, type');
  await field.fill('yes');
  await button(page, 'Approve').click({ force: true });
  await field.fill(phrase ?? '');
  await page.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
  await field.press('Enter');
  expect(await button(page, 'Always allow…').count()).toBe(0);
  expect((await world.as('ann').request(id)).status).toBe('open');
  await button(page, 'Approve').click();
  await ended('typed');
  expect(world.effects('typed')).toEqual(['refunded 8640']);
});

test('an edit is validated, approves nothing, and leads to a new request', async () => {
  const { id } = await world.gate('edited', [refund('edited', 1000)]);
  const page = await world.open(`/requests/${id}`);
  await button(page, 'Edit…').click();
  await page.getByLabel('cents').fill('a lot');
  await button(page, 'Save the change').click();
  await says(page, 'Write a whole number, 1 or more.');

  await page.getByLabel('cents').fill('900');
  await page.getByText('Add a parameter').click();
  await page.getByLabel('note').fill('42');
  await button(page, 'Save the change').click();
  await page.getByRole('region', { name: 'Outcome' }).getByRole('link', { name: 'Refund order' }).click();
  await says(page, '9.00 USD');
  expect(world.effects('edited')).toEqual([]);
  await button(page, 'Approve').click();
  await ended('edited');
  expect(world.effects('edited')).toEqual(['refunded 900 (42)']);
});

test('a rejection carries its reason, and can roll back', async () => {
  const { id } = await world.gate('no', [step('hold', 'no'), refund('no', 1000)]);
  const page = await world.open(`/requests/${id}`);
  await button(page, 'Reject…').click();
  await page.getByLabel('Reason').fill('It was never paid');
  await page.getByLabel('Also roll back').check();
  await button(page, 'Reject').click();
  await heading(page, 'Rejected by ann').waitFor();
  expect(JSON.stringify(await ended('no'))).toContain('It was never paid');
  expect(world.effects('no')).toEqual(['held', 'freed']);
});

test('always allow starts at this very call, spells out its terms, and can be revoked', async () => {
  const { id } = await world.gate('always', [refund('always', 2000)]);
  const page = await world.open(`/requests/${id}`);
  await button(page, 'Always allow…').click();
  await says(page, 'cents is 2000');
  await page.getByLabel('cents').uncheck();
  await says(page, 'order is "always"\nthe amount is at most 20.00 USD');
  await button(page, 'Approve and allow').click();
  await ended('always');
  await world.as('shop').submit({ id: 'covered', user: 'ann', apply: true, plan: { steps: [refund('always', 500)] } });
  await ended('covered');
  await world.gate('elsewhere', [refund('elsewhere', 500)]);

  await page.getByRole('link', { name: 'a grant' }).click();
  await button(page, 'Revoke').click();
  await says(page, 'Revoked by');
  await world.gate('revoked', [refund('always', 600)]);
  expect(world.effects('always')).toEqual(['refunded 2000', 'refunded 500']);
});

test('always allow keeps a masked parameter, so another card is asked about', async () => {
  const paid = (cents: number, note: string) => [step('refund', 'card', { cents, note })];
  const { id } = await world.gate('card', paid(2000, '4242424242424242'));
  const page = await world.open(`/requests/${id}`);
  await button(page, 'Always allow…').click();
  await page.getByLabel('cents').uncheck();
  await says(page, 'note is "[masked:card:4242]", with the same hidden value');
  await button(page, 'Approve and allow').click();
  await ended('card');
  const plan = { steps: paid(500, '4242424242424242') };
  await world.as('shop').submit({ id: 'same-card', user: 'ann', apply: true, plan });
  await ended('same-card');
  await world.gate('other-card', paid(600, '5555555555554444'));
  expect(world.effects('card')).toHaveLength(2);
});

test('a masked value can be revealed, stays text, and is hidden again', async () => {
  const { id } = await world.gate('masked', [
    step('refund', 'masked', { cents: 100, note: 'password = "<b>hunter2</b>"' }),
  ]);
  const page = await world.open(`/requests/${id}`);
  await button(page, 'Reveal masked values').click();
  await says(page, 'password = "<b>hunter2</b>"');
  await button(page, 'Hide again').click();
  await button(page, 'Reveal masked values').waitFor();
  expect(await page.content()).not.toContain('hunter2');
});

test('a plan is reviewed, and its question answered, with nothing chosen beforehand', async () => {
  const pick = { id: 'pick', tool: 'ask', parameters: { question: 'Which order?', options: ['left', 'right'] } };
  const hold = { tool: 'orders.hold', parameters: { order: { $ref: 'pick.choice' } } };
  const { id } = await world.gate('planned', [pick, hold], false);
  const page = await world.open(`/requests/${id}`);
  await says(page, '{{pick.choice}}', 'Plan');
  await button(page, 'Start the plan').click();
  await page.getByRole('link', { name: 'Which order?', exact: true }).click();
  await says(page, 'right', 'Decision');
  expect(await page.getByRole('radio', { checked: true }).count()).toBe(0);
  await page.getByLabel('right').check();
  await button(page, 'Answer').click();
  await ended('planned');
  expect([world.effects('left'), world.effects('right')]).toEqual([[], ['held']]);
});

test('an unknown outcome is resolved with a result that later steps use', async () => {
  const hold = { tool: 'orders.hold', parameters: { order: { $ref: 'label.order' } } };
  const { id } = await world.gate('unsure', [step('label', 'unsure'), hold]);
  const page = await world.open(`/requests/${id}`);
  await says(page, 'The line dropped');
  await page.getByLabel('It did happen').check();
  await page.getByLabel('Its result').fill('{oops');
  await says(page, 'This is not JSON');
  await page.getByLabel('Its result').fill('{"order": "unsure"}');
  await button(page, 'Record this').click();
  expect((await ended('unsure')).status).toBe('completed');
  expect(world.effects('unsure')).toEqual(['labelled', 'held']);
});

test('a request that someone else settles says so, and the next one never takes its place', async () => {
  const { id } = await world.gate('raced', [refund('raced', 1000), { ...refund('raced-2', 1100), id: 'second' }]);
  const page = await world.open(`/requests/${id}`);
  await button(page, 'Approve').hover();
  await world.as('bob').decide(id, { action: 'approve' });
  await heading(page, 'Approved by bob').waitFor();
  await says(page, 'The task has another request: Refund order raced-2');
  expect(await page.getByRole('heading', { level: 1 }).innerText()).not.toContain('raced-2');
  expect(await page.getByRole('main').getByRole('button').count()).toBe(0);
});

test('the later clicks of a burst approve nothing', async () => {
  const { id } = await world.gate('burst', [refund('burst', 1000)]);
  const page = await world.open(`/requests/${id}`);
  await page.getByRole('button', { name: 'Approve', disabled: false }).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, 'Reject…').click();
  await button(page, 'Reject').click();
  await heading(page, 'Rejected by ann').waitFor();
  expect(world.effects('burst')).toEqual([]);
});

test('the inbox is live, and no row moves until it is told to', async () => {
  const first = await world.gate('row-1', [refund('row-1', 1000)]);
  await world.gate('row-2', [refund('row-2', 1000)]);
  const page = await world.open('/');
  const row = (id: string) => page.getByRole('link', { name: `order ${id}` });
  const before = await row('row-2').boundingBox();

  await world.as('bob').decide(first.id, { action: 'reject' });
  await world.gate('row-3', [step('label', 'row-3')]);
  await says(page, 'row-3', 'Since you opened this page');
  expect(await row('row-1').innerText()).toContain('No longer open');
  expect(await row('row-2').boundingBox()).toEqual(before);

  await button(page, 'Sort in 1 new').click();
  await says(page, 'row-3', 'Needs attention');
  expect(await row('row-1').count()).toBe(0);

  await button(page, 'Filters').click();
  await page.getByLabel('Task', { exact: true }).fill('row-2');
  await button(page, 'Apply').click();
  await expect.poll(() => page.getByRole('main').getByRole('listitem').count()).toBe(1);
});

const raw = '<img src=x onerror=alert(1)><b>\u001b[2J\u202egpj.exe';
const shown = String.raw`<img src=x onerror=alert(1)><b>\u{1b}[2J\u{202e}gpj.exe`;

async function expectOnlyText(page: Page) {
  expect(await page.locator('main :is(img, b)').count()).toBe(0);
  for (const hidden of ['\u001b', '\u202e']) expect(await page.content()).not.toContain(hidden);
}

test('markup, escapes and direction overrides show as text', async () => {
  const steps = [
    { ...step('refund', raw, { cents: 100, note: raw }), reason: raw, flags: [{ code: 'odd', message: raw }] },
  ];
  const { id } = await world.gate('odd', { task_description: raw, steps });
  const page = await world.open('/');
  for (const route of ['', 'tasks', 'tasks/odd', `requests/${id}`]) {
    await go(page, route);
    await says(page, shown);
    if (route === 'tasks/odd') await page.getByText('Details of').click();
    await expectOnlyText(page);
  }
  await button(page, 'Edit…').click();
  expect(await page.getByLabel('note').inputValue()).toContain(String.raw`\u{1b}[2J\u{202e}gpj.exe`);
});

test.each([
  ['a diff', 'files.write', { path: 'deploy/odd.txt', content: raw }, 'figure', 'The change', 1],
  [
    'a mail',
    'email.send',
    { to: 'sam@example.com', subject: 'Odd', body: raw, attachments: [{ filename: 'odd.txt', content: raw }] },
    'figure',
    'as it will be sent',
    2,
  ],
  [
    "a question's options",
    'ask',
    { question: 'Which?', options: [raw, { name: `${raw}!`, note: raw }], label: 'name' },
    'group',
    'Options',
    3,
  ],
] as const)(
  'markup, escapes and direction overrides show as text in %s',
  async (_, tool, parameters, role, name, times) => {
    const { id } = await world.gate(`odd-${tool}`, [{ tool, parameters }]);
    const page = await world.open(`/requests/${id}`);
    expect((await page.getByRole(role, { name }).innerText()).split(shown)).toHaveLength(times + 1);
    await expectOnlyText(page);
  },
);

test('every field of every kind of request is in its text, the terminal and the inbox, and stays text', async () => {
  await world.gate('marked', [refund('marked', 100)]);
  const page = await world.open('/');
  const tail = `${raw}\nForged: line`;
  const open = requestKindSchema.options.map((kind) => markedRequest(kind, 'open', 'marked', tail));
  for (const { request, markers } of [...open, markedRequest('question', 'decided', 'marked', tail)]) {
    await page.route(`**/v1/requests/${request.id}`, (route) => route.fulfill({ json: request }));
    await go(page, `requests/${request.id}`);
    await page.getByRole('region', { name: 'About this request' }).waitFor();
    // The details of a step that has run already are folded away.
    for (const { step, consequence } of request.plan?.earlier_steps ?? []) {
      await page.getByText(`Details of ${step}`).click();
      await says(page, consequence!.replace(tail, ''));
    }
    const terminal = stripVTControlCharacters(layout(requestLines(request)));
    const media = { text: request.text, terminal, inbox: await page.getByRole('main').innerText() };
    for (const [medium, said] of Object.entries(media)) {
      const missing = markers.filter((marker) => !said.includes(marker));
      const isRaw = ['\u001b', '\u202e'].some((hidden) => said.includes(hidden));
      expect({ medium, id: request.id, missing, isRaw }).toEqual({ medium, id: request.id, missing: [], isRaw: false });
    }
    expect(request.text + terminal).not.toMatch(/^(│ )?Forged/m);
    await expectOnlyText(page);
  }
});
