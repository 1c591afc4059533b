// What the terminal says when a cancel, an edit or a result does not go as its sender meant.
import { expect, test } from 'vitest';
import { KEYS } from './process.ts';
import { DIRECTORY, shopConfig, step, useShop } from './shop.ts';

const limits = "[{ id: 'few', tools: ['orders.get'], per: 'task', max_calls: 2 }]";
const shop = useShop({
  config: shopConfig(`${DIRECTORY}, policy: { soft_window: '0s', cancel_window: '0s', limits: ${limits} }`),
});
const { cli, effects } = shop;
const { down, enter } = KEYS;
const statusOf = async (id: string) => (await shop.client.task(id)).status;

test('the hint under a staged step names it, and is told that it came too late once the step has run', async () => {
  const request = await shop.gate('A', step('ship', 'A'), step('refund', 'A', { cents: 100 }));
  await shop.client.decide(request.id, { action: 'approve' });
  await expect.poll(() => statusOf('A')).toBe('staged');
  const [, hinted = ''] = /belayer (cancel .*)/.exec((await cli('status', 'A')).stdout) ?? [];
  expect(hinted).toBe('cancel A --step ship');
  expect((await cli('cancel', 'A', '--step', 'shp')).stderr).toContain('was not cancelled');
  await shop.client.release('A', { step: 'ship' });
  await shop.client.waitForRequest('A');
  const { code, stdout } = await cli(...hinted.split(' '));
  expect([code, stdout.split('\n')[0]]).toEqual([4, 'The step ship had already run. No later step will run.']);
  expect([(await shop.client.waitForEnd('A')).status, effects('A')]).toEqual(['stopped', ['shipped']]);
});

test('a cancel stops the undo that waits behind a stuck one, and says what it left', async () => {
  const steps = [step('hold', 'B'), { ...step('hold', 'stuck-B'), id: 'second' }];
  await shop.client.submit({ id: 'B', apply: true, plan: { steps } });
  await shop.client.waitForEnd('B');
  expect((await cli('undo', 'B')).code).toBe(6);
  const { stdout } = await cli('cancel', 'B');
  expect(stdout.split('\n')[0]).toBe(
    'The undo of hold was stopped, so that still stands. The undo of second has failed, and waits for the answer to its request.',
  );
  expect(effects('B')).toEqual(['held']);
});

test('a request with a mask says how to reveal it, which shows the value', async () => {
  const gate = await shop.gate('M', step('refund', 'TOKEN=hunter2', { cents: 100 }));
  const { stdout } = await cli('inbox', gate.id);
  const [, hinted = ''] = /belayer (inbox .*--reveal)/.exec(stdout) ?? [];
  expect(stdout).not.toContain('hunter2');
  expect((await cli(...hinted.split(' '))).stdout).toContain('| TOKEN=hunter2');
  expect((await cli('inbox', '--reveal')).code).toBe(2);
});

test('an edit or a result that is refused exits 2 with the cause, and leaves the request open', async () => {
  const gate = await shop.gate('C', step('refund', 'C', { cents: 100 }));
  const cause = expect.stringMatching(/no refund of 13 cents.*still open/);
  expect(await cli('edit', gate.id, 'cents=13')).toMatchObject({ code: 2, stderr: cause });
  expect((await cli('approve', gate.id, '--follow')).code).toBe(0);

  const hold = { tool: 'orders.hold', parameters: { order: { $ref: 'hang_up.order' } } };
  const { id } = await shop.gate('D', step('hang_up', 'D'), hold);
  const remedy = expect.stringContaining(`belayer resolve ${id} applied --result JSON`);
  expect(await cli('resolve', id, 'applied')).toMatchObject({ code: 2, stderr: remedy });
  expect((await cli('resolve', id, 'applied', '--result', '{"order": "D"}', '--follow')).code).toBe(0);
  expect([effects('C'), effects('D')]).toEqual([['refunded 100'], ['held']]);
});

test('status and a follower say what holds a task up, and until when', async () => {
  shop.directory(false);
  await shop.client.submit({ id: 'E', apply: true, plan: { steps: [step('hold', 'E')] } });
  const words = /Held up: It waits for an answer[^]*is down\.\s+If nothing changes, a person is asked in \d/;
  const run = shop.terminal(['status', 'E', '--follow']);
  await run.sees(words);
  expect(await cli('status', 'E')).toMatchObject({ code: 3, stdout: expect.stringMatching(words) });
  shop.directory(true);
  expect(await run.exit).toBe(0);
});

test('an edit that waits to be checked is not called done, and its late refusal reopens the prompt', async () => {
  const [first, second] = await Promise.all(['F', 'G'].map((id) => shop.gate(id, step('refund', id, { cents: 1 }))));
  shop.directory(false);
  const edited = cli('edit', first?.id ?? '', 'cents=2');
  const run = shop.terminal(['status', 'G', '--follow']);
  await run.sees(/Go ahead\?[^]*Reject/);
  run.type(down, down, enter);
  await run.sees('Another one');
  run.type(down, enter);
  await run.sees('cents: whole number');
  run.type('3', enter);
  await run.sees('Changed: cents');
  run.type(enter);
  await run.sees('Held up:');
  expect(await edited).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Edit not yet checked:[^]*Held up:/) });
  expect((await cli('inbox', second?.id ?? '')).stdout).toContain('Held up:');
  shop.directory(true);
  await run.sees(/no refund of 13 cents[^]*Go ahead\?/);
  expect(run.stdout).not.toContain('Your approval is recorded');
});

test("a plan's review says what the limits will do to it", async () => {
  const steps = ['a', 'b', 'c', 'd'].map((id) => ({ ...step('get', id), id, optional: true }));
  const forecast = /The limit few .* would deny 2 of 4 steps: c.* d\./;
  expect((await cli('plan', shop.file('h', { steps }), '--id', 'H')).stdout).toMatch(forecast);
  const request = await shop.client.waitForRequest('H');
  expect(request?.text).toMatch(forecast);
  expect((await cli('inbox', request?.id ?? '')).stdout).toMatch(forecast);
});

test('a declared restore is listed while it holds the calls, with no counts', async () => {
  expect((await cli('breakers')).stdout).not.toContain('ledger-restored');
  expect((await cli('ledger', 'restored')).stdout).toContain('belayer breakers reset ledger-restored');
  const halted = await cli('run', shop.file('i', { steps: [step('hold', 'I')] }), '--apply', '--id', 'I');
  expect(halted).toMatchObject({ code: 3, stdout: expect.stringContaining('because the ledger has lost commits') });
  const [listed = ''] = (await cli('breakers')).stdout.split('\n\n');
  expect(listed).toMatch(/^ledger-restored +tripped[^]*Every call and every undo[^]*Declared by local/);
  expect(listed).not.toMatch(/spike|Calls|Tools/);
  expect((await cli('breakers', '--json')).json().items[0]).toMatchObject({ calls: null, failures: null });
  expect(effects('I')).toEqual([]);
  expect((await cli('breakers', 'reset', 'ledger-restored')).stdout).toContain('It holds no calls');
  await shop.client.waitForEnd('I');
  expect(effects('I')).toEqual(['held']);
});
