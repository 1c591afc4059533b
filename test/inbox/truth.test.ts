// Forms say what will happen, pages keep the record of what did, and a long task can be followed.
import { expect, test } from 'vitest';
import { faultsOf } from './faults.ts';
import { shopConfig, step, tokenOf } from './shop.ts';
import { button, go, heading, says, useWorld } from './world.ts';

const auditor = { id: 'ida', kind: 'person' as const, roles: ['auditor'], token: tokenOf('ida') };
const world = useWorld({ principals: [...(shopConfig([], 'smtp://127.0.0.1', '.').principals ?? []), auditor] });
const phone = { viewport: { width: 390, height: 700 } };
const named = (id: string, name: string, order: string, more: object = {}) => ({ ...step(name, order), id, ...more });

test('an unknown outcome says what each answer does, and that changes once the task is cancelled', async () => {
  const request = await world.gate('doubt', [step('hold', 'D1'), step('label', 'D1'), step('get', 'D1')]);
  const page = await world.open(`/requests/${request.id}`);
  const option = (name: string) => page.locator('label', { hasText: name }).innerText();
  expect(await option('It did happen')).toContain('The plan goes on with: step 3 (Look up order D1)');
  expect(await option('It did not happen')).toContain('Is rolled back: step 1 (Hold order D1)');
  expect(await faultsOf(page, 'unknown-says')).toEqual([]);

  await world.as('ann').cancel('doubt');
  await expect.poll(() => option('It did happen')).toContain('The task ends as stopped');
  expect(await option('It did happen')).not.toContain('goes on');
  expect(await option('It did not happen')).toContain('Still stands: step 1 (Hold order D1)');
  await world.as('ann').cancel('doubt', { rollback: true });
  await expect.poll(() => option('It did happen')).toContain('Is rolled back: step 1 (Hold order D1)');
  await page.getByLabel('It did not happen').check();
  await button(page, 'Record this').click();
  await says(page, 'The task: stopped, and undone.', 'Outcome');
  expect(world.effects('D1')).toEqual(['held', 'labelled', 'freed']);
});

test('rejecting an optional step says that the plan runs on, and the record keeps the reason', async () => {
  const refund = { ...step('refund', 'D2', { cents: 500 }), optional: true };
  const request = await world.gate('optional', [refund, step('hold', 'D2')]);
  const page = await world.open(`/requests/${request.id}`, 'bob');
  await button(page, 'Reject…').click();
  await says(page, 'The plan goes on with: step 2 (Hold order D2).', 'Decision');
  await page.getByLabel('Also stop the task').check();
  await says(page, 'The task ends as stopped.', 'Decision');
  await page.getByLabel('Also stop the task').uncheck();
  await page.getByLabel('Reason').fill('It was refunded by phone');
  await button(page, 'Reject').click();
  await world.as('shop').waitForEnd('optional');
  expect(world.effects('D2')).toEqual(['held']);

  await go(page, `requests/${request.id}`);
  for (const text of [
    'Rejected by bob',
    'It was refunded by phone',
    'Step 1 (Refund order D2): rejected.',
    'The task: completed.',
  ])
    await says(page, text, 'Outcome');
  await go(page, 'tasks/optional');
  await says(page, 'It was refunded by phone', 'Decisions');
});

test('an auditor is offered nothing that would be refused', async () => {
  const question = { id: 'ask', tool: 'ask', parameters: { question: 'Which?', options: ['a', 'b'] } };
  const asked = await world.gate('audited-question', [question]);
  const staged = await world.gate('audited-window', [step('hold', 'D3'), step('ship', 'D3')]);
  await world.as('bob').decide(staged.id, { action: 'approve' });
  await world.as('shop').submit({ id: 'audited-end', user: 'ann', apply: true, plan: { steps: [step('hold', 'D4')] } });
  await world.as('shop').waitForEnd('audited-end');

  const page = await world.open('/', 'ida');
  for (const [route, text] of [
    [`requests/${asked.id}`, "This needs the task's user or the role approver."],
    ['tasks/audited-question', 'Which?'],
    ['tasks/audited-window', 'You cannot cancel it.'],
    ['tasks/audited-end', 'The task is complete.'],
  ] as const) {
    await go(page, route);
    await says(page, text);
    const controls = page.locator('main').locator('button, input, summary:not(:has(code))');
    expect([route, await controls.allInnerTexts()]).toEqual([route, []]);
  }
});

test('an edit shows its editor and the old value, and the task names all who approved', async () => {
  const first = await world.gate('edited', [
    { ...step('refund', 'pair-1', { cents: 900 }), reason: 'Nine was agreed' },
  ]);
  expect(first.requester_reason).toBe('Nine was agreed');
  const { request } = await world.as('bob').decide(first.id, { action: 'edit', parameters: { cents: 700 } });
  const page = await world.open(`/requests/${request?.id}`);
  await expect
    .poll(() => page.getByRole('figure').first().innerText())
    .toMatch(/Edited by bob\. Before that\s+cents\s+900/i);
  expect(await page.locator('main').innerText()).not.toContain('Nine was agreed');
  expect(request?.text).toMatch(/Edited by bob\. Before that:\s+cents: 900/);
  await says(page, 'nothing runs yet. It needs 1 more person.', 'Decision');
  expect(await faultsOf(page, 'edited')).toEqual([]);

  await world.as('bob').decide(request?.id ?? '', { action: 'approve' });
  await says(page, 'Runs now: step 1', 'Decision');
  await button(page, 'Approve').click();
  await heading(page, 'Approved by bob, ann').waitFor();
  await says(page, 'Step 1 (Refund order pair-1): done.', 'Outcome');
  await go(page, 'tasks/edited');
  await says(page, 'Edited by bob. Approved by bob, ann', 'Plan');
  expect(world.effects('pair-1')).toEqual(['refunded 700']);
});

test('a mistyped phrase is told so, a decimal comma is taken, and a refusal is scrolled to', async () => {
  const request = await world.gate('phrase', [step('refund', 'D5', { cents: 48_000, note: 'Long. '.repeat(200) })]);
  const page = await world.open(`/requests/${request.id}`, 'ann', phone);
  await page.getByLabel('To approve, type').fill('48,00');
  await says(page, 'That is not the phrase shown above.');
  await page.getByLabel('To approve, type').fill('480,00');
  let answer = () => {};
  await page.route('**/decision', async (route) => {
    await new Promise<void>((resolve) => (answer = resolve));
    await route.abort();
  });
  await button(page, 'Approve').click();
  await button(page, 'Sending…').waitFor();
  await page.evaluate('scrollTo(0, 0)');
  answer();
  const isInSight =
    "(r => r.top >= 0 && r.bottom <= innerHeight)(document.querySelector('.refused')?.getBoundingClientRect() ?? {})";
  await expect.poll(() => page.evaluate(isInSight)).toBe(true);
  await page.unrouteAll();
  await button(page, 'Approve').click();
  await heading(page, 'Approved by ann').waitFor();
});

test('a long task leads with its progress, its step, its failures and Stop, and they stay in place', async () => {
  const steps = Array.from({ length: 200 }, (_, i) => named(`s${i + 1}`, 'get', `L${i + 1}`));
  for (const at of [20, 60]) steps[at - 1] = named(`s${at}`, 'pack', `L${at}`, { optional: true });
  const waits = (at: number) => ({ id: `s${at}`, wait: { event: `go${at}` } });
  const plan = { steps: [...steps.slice(0, 97), waits(98), ...steps.slice(98, 149), waits(150), ...steps.slice(150)] };
  const shop = world.as('shop');
  await shop.submit({ id: 'long', user: 'ann', apply: true, plan });
  const page = await world.open('/tasks/long', 'ann', phone);
  await says(page, 'Now at step 98', 'Progress');
  await says(page, '95 of 200 steps done, 2 failed', 'Progress');
  await says(page, 'Step 60: Pack an order. Failed. The warehouse is closed', 'Progress');
  expect(await page.locator('.timeline').count()).toBe(0);
  const stop = page.getByText('Stop this task');
  const place = await stop.boundingBox();
  expect(place?.y).toBeLessThan(600);

  await shop.sendEvent('long', { name: 'go98' });
  await says(page, 'Now at step 150', 'Progress');
  expect(await stop.boundingBox()).toEqual(place);
  expect(await faultsOf(page, 'long')).toEqual([]);
  await shop.sendEvent('long', { name: 'go150' });
  await says(page, 'Partly completed');
  await says(page, '198 of 200 steps done, 2 failed', 'Progress');
  expect(await faultsOf(page, 'long-ended')).toEqual([]);
});

test('an undo names its steps, warns of what needs them, shows its progress, and ends as undone', async () => {
  const steps = [named('a', 'hold', 'U1'), named('b', 'hold', 'stuck-U2', { needs: ['a'] }), named('c', 'hold', 'U3')];
  await world.as('shop').submit({ id: 'undone', user: 'ann', apply: true, plan: { steps } });
  await world.as('shop').waitForEnd('undone');
  const page = await world.open('/tasks/undone');
  await page.getByLabel(/Step 1: Hold order U1\s*order: U1/).check();
  await says(
    page,
    'What step 2 (Hold order stuck-U2) did would still stand, and it needs step 1 (Hold order U1).',
    'Undo',
  );
  expect(await faultsOf(page, 'undo-warning')).toEqual([]);
  await page.getByLabel('All 3 steps').check();
  await button(page, 'Undo 3 steps').click();
  await says(page, '1 of 3 steps undone, 1 failed', 'Progress');
  await says(page, 'Step 2: Hold order stuck-U2. Undo failed. The warehouse is closed', 'Progress');
  expect(await faultsOf(page, 'undoing')).toEqual([]);

  const request = await world.as('ann').waitForRequest('undone');
  await world.as('ann').decide(request?.id ?? '', { action: 'fixed' });
  await says(page, 'The task ran, and was then undone.', 'Report');
  expect(await page.locator('header .badge').innerText()).toBe('Undone');
  expect([world.effects('U1'), world.effects('U3')]).toEqual([
    ['held', 'freed'],
    ['held', 'freed'],
  ]);
  await go(page, 'tasks?user=ann');
  await expect.poll(() => page.locator('.entry', { hasText: 'Hold order U3' }).innerText()).toContain('Undone');
});
