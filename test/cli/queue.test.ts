import { expect, test } from 'vitest';
import { step, useShop } from './shop.ts';

const shop = useShop();

test('inbox puts a flagged request first from beyond its limit and counts all, and audit reads as sentences', async () => {
  const refund = (order: string) => step('refund', order, { cents: 100 });
  for (const id of ['A', 'B', 'C']) await shop.gate(id, refund(id));
  const repeat = await shop.gate('again', refund('A'));
  const { stdout } = await shop.cli('inbox', '--limit', '2');
  expect(stdout).toMatch(
    new RegExp(`^4 requests need you\\.\\n\\n${repeat.id}[^]*Flag:[^]*Task A,[^]*2 more are not shown`),
  );
  expect(stdout).not.toContain('Task B');
  expect(JSON.parse((await shop.cli('inbox', '--limit', '2', '--json')).stdout)).toMatchObject({ total: 4 });

  await shop.client.decide(repeat.id, { action: 'reject' });
  const history = (await shop.cli('audit', '--task', 'again')).stdout;
  expect(history).toMatch(/local +Step refund was rejected\./);
});

test('status gives the amount, the editor and each decision, and says what a command would lead to', async () => {
  const first = await shop.gate('edited', step('refund', 'E', { cents: 900 }));
  const { request } = await shop.client.decide(first.id, { action: 'edit', parameters: { cents: 700 } });
  expect((await shop.cli('status', 'edited')).stdout).toMatch(/cents +900[^]*To approve:[^]*Runs now: step 1/);
  await shop.client.decide(request?.id ?? '', { action: 'approve' });
  await shop.client.waitForEnd('edited');
  const { stdout } = await shop.cli('status', 'edited');
  expect(stdout).toContain('7.00 USD. Edited by local. Approved by local.');
  expect(stdout).toMatch(new RegExp(`Decisions[^]*Edited by local \\(request ${first.id}\\)[^]*Approved by local`));
  expect((await shop.cli('inbox', first.id)).stdout).toContain('Nothing ran as this request shows it.');
});

test('status sums up a long task, and undo warns of a step that needs what it takes back', async () => {
  const steps = Array.from({ length: 40 }, (_, i) => ({ ...step('hold', `H${i + 1}`), id: `s${i + 1}` }));
  await shop.client.submit({
    id: 'long',
    apply: true,
    plan: { steps: steps.with(1, { ...steps[1]!, needs: ['s1'] } as never) },
  });
  await shop.client.waitForEnd('long');
  const { stdout } = await shop.cli('status', 'long');
  expect(stdout).toMatch(/40 of 40 steps done[^]*--plan[^]*and 35 more/);
  expect(stdout).not.toContain('H20');
  const undone = await shop.cli('undo', 'long', 's1');
  expect(undone.stderr).toContain('would still stand, and it needs step 1 (Hold order H1).');
});
