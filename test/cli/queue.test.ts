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
