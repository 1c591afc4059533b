import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { belayer, KEYS } from './process.ts';
import { shopConfig, step, useShop } from './shop.ts';

const TOKENS = {
  ann: 'ann-0123456789abcdef0123456789',
  chat: 'chat-0123456789abcdef0123456789',
  sid: 'sid-0123456789abcdef0123456789',
};
const config = shopConfig(`
  principals: [
    { id: 'ann', kind: 'person', roles: ['approver', 'operator', 'auditor'], token: '${TOKENS.ann}', totp_secret: 'JBSWY3DPEHPK3PXP' },
    { id: 'sid', kind: 'person', roles: ['security'], token: '${TOKENS.sid}' },
    { id: 'chat', kind: 'service', roles: ['delegate'], token: '${TOKENS.chat}' },
  ],
  policy: {
    soft_window: '0s', cancel_window: '0s', cooling_off: '0s',
    rules: [{ id: 'not-that-one', match: { parameters: { order: '666' } }, action: 'deny', instead: 'Ask Ann' },
      { id: 'in-order', match: { parameters: { order: 'staged' } }, approvers: [{ role: 'operator' }, { role: 'security' }] }],
    limits: [{ id: 'holds', tools: ['orders.hold'], per: 'user', window: '1d', max_calls: 4 }],
    breakers: [{ id: 'hold-spike', tools: ['orders.hold'], max_calls: 50 }],
    agents: { bot: { autonomy: 'draft', tools: ['orders.*'], user: 'ann', review_by: '2020-01-01' } },
  }`);
const shop = useShop({ config, token: TOKENS.ann });
const { cli, effects } = shop;

test('approve --always covers later calls in its scope, until it is revoked', async () => {
  const request = await shop.gate('A1', step('refund', '7', { cents: 1000 }));
  const always = ['approve', request.id, '--always', '--param', 'order=7', '--up-to', '20.00 USD'];
  expect(await cli(...always)).toMatchObject({ code: 2, stderr: expect.stringContaining('--expires-in') });
  expect((await cli(...always, '--expires-in', '1d', '--follow')).code).toBe(0);
  await shop.client.call({ tool: 'orders.refund', parameters: { order: '7', cents: 1100 } });
  expect(effects('7')).toEqual(['refunded 1000', 'refunded 1100']);

  const [grant] = (await cli('grants', '--json')).json().items;
  expect(grant.scope).toEqual({ parameters: { order: '7' }, amount_up_to: '20.00 USD' });
  expect((await cli('grants', 'revoke', grant.id)).stdout).toContain('revoked');
  expect((await shop.gate('A2', step('refund', '7', { cents: 1200 }))).kind).toBe('confirm');
});

test('grants add makes a grant, and refuses one that is too long', async () => {
  const add = ['grants', 'add', 'email.send', '--recipient', '*@example.com', '--max-uses', '2', '--expires-in'];
  const [made, tooLong] = await Promise.all([cli(...add, '1h'), cli(...add, '31d')]);
  expect(made.stdout).toMatch(/email\.send for ann[^]*0 of 2/);
  expect(tooLong).toMatchObject({ code: 2, stderr: expect.stringContaining('30 days') });
});

test('a tripped breaker halts a run until it is reset, and the limit shows the call', async () => {
  expect((await cli('breakers', 'trip', 'hold-spike')).stdout).toContain('belayer breakers reset hold-spike');
  const halted = await cli('run', shop.file('b', { steps: [step('hold', 'B')] }), '--apply', '--id', 'B');
  expect(halted).toMatchObject({ code: 3, stdout: expect.stringContaining('hold-spike') });
  expect(effects('B')).toEqual([]);
  expect((await cli('breakers', 'reset', 'hold-spike')).code).toBe(0);
  await shop.client.waitForEnd('B');
  expect(effects('B')).toEqual(['held']);
  expect((await cli('limits')).stdout).toMatch(
    /holds {2}at most 4 calls a day for each user[^]*Fullest users +ann: 1 call spent, 0 calls reserved \(25%\)/,
  );
});

test('a large amount needs a code, or a delegate that attests', async () => {
  const request = await shop.gate('C', step('refund', 'C', { cents: 60_000 }));
  const approve = ['approve', request.id, '--phrase', '600.00 USD', '--json'];
  expect((await cli(...approve, '--code', 'wrong')).json().code).toBe('reauth_required');
  const delegated = ['--token', TOKENS.chat, '--on-behalf-of', 'ann', '--authenticated-at', new Date().toISOString()];
  expect((await cli(...approve, ...delegated)).code).toBe(0);
  await shop.client.waitForEnd('C');
  expect(effects('C')).toEqual(['refunded 60000']);
});

test('agents, gate health and the audit chain can be read', async () => {
  await shop.client.decide((await shop.gate('D', step('refund', 'D', { cents: 1 }))).id, { action: 'reject' });
  const [agents, stale, health, verified] = await Promise.all([
    cli('agents'),
    cli('agents', 'accept', 'nobody'),
    cli('gate-health'),
    cli('audit', 'verify', '--task', 'D'),
  ]);
  expect(agents.stdout).toMatch(/bot {2}autonomy[^]*2020-01-01, overdue/);
  expect(stale).toMatchObject({ code: 1, stderr: expect.stringContaining('nobody') });
  expect(health.stdout).toMatch(/^ann +\d+ +\d+%/m);
  expect(verified).toMatchObject({ code: 0, stdout: expect.stringMatching(/intact: \d+ records in 1 chain/) });
});

test('policy explain names the rule, and keeps a numeric id as text', async () => {
  const { code, stdout } = await cli('policy', 'explain', 'orders.refund', 'order=666', 'cents=100');
  expect(code).toBe(0);
  expect(stdout).toMatch(/orders\.refund {2}deny[^]*not-that-one[^]*Ask Ann/);
});

test('policy test places a wrong verdict, and every problem of its file', async () => {
  const tests = `tests:
  - name: Small refunds are asked for
    call: { tool: orders.refund, parameters: { order: X, cents: 4999 } }
    expect: { outcome: confirm, tier: 3, flags: [] }
  - call: { tool: orders.refund, parameters: { order: X, cents: 5000 } }
    expect:
      outcome: confirm
      tier: 3
      rules: [not-that-one]
`;
  writeFileSync(join(shop.cwd, 'tests.yaml'), tests);
  const faulty = tests.replace('orders.refund', 'orders.refnd').replace('flags', 'flag').replace('5000', 'many');
  const [failed, invalid] = await Promise.all([
    cli('policy', 'test', 'tests.yaml'),
    belayer(['policy', 'test', '-'], { cwd: shop.cwd, input: faulty }),
  ]);
  expect(failed.code).toBe(5);
  expect(failed.stdout).toMatch(
    /tests\.yaml:8:\d+: Expected tier 3, but got 4\.\n.*tests\.yaml:9:[^]*1 passed, 1 failed/,
  );
  expect(invalid.code).toBe(2);
  expect(invalid.stderr.match(/^<stdin>:\d+/gm)).toEqual(['<stdin>:3', '<stdin>:4', '<stdin>:5']);
});

test('a later stage is offered no approval until its turn comes, and a policy test names the stages', async () => {
  const request = await shop.gate('staged', step('refund', 'staged', { cents: 100 }));
  const sid = shop.terminal(['status', 'staged', '--follow'], { BELAYER_TOKEN: TOKENS.sid });
  expect(await sid.sees(/It is not your turn[^]*Reject/)).not.toContain('Approve');
  expect((await cli('approve', request.id)).stdout).toMatch(/operator. Approved by ann\n.*security. Their turn now/);
  await sid.sees(/It is your turn[^]*Approve[^]*Reject/);
  sid.type(KEYS.down, KEYS.enter);
  expect([await sid.exit, effects('staged')]).toEqual([0, ['refunded 100']]);

  const call = { tool: 'orders.refund', parameters: { order: 'staged', cents: 100 } };
  const stages = [{ role: 'operator' }, { role: 'security' }];
  const tests = [stages, stages.toReversed()].map((approvers) => ({ call, expect: { outcome: 'confirm', approvers } }));
  writeFileSync(join(shop.cwd, 'stages.json'), JSON.stringify({ tests }));
  expect((await cli('policy', 'test', 'stages.json')).stdout).toContain('1 passed, 1 failed');
});
