import { afterEach, expect, test } from 'vitest';
import { KEYS } from './process.ts';
import { DIRECTORY, shopConfig, step, useShop } from './shop.ts';

const shop = useShop({
  config: shopConfig(`${DIRECTORY}, policy: { soft_window: '0s', cancel_window: '0s', stall_timeout: '1s' }`),
});
const { cli, effects } = shop;
afterEach(() => shop.directory(true));

test('a plan that cannot be built is not shown as one, and is tried again with resolve', async () => {
  shop.directory(false);
  const planned = await cli('plan', shop.file('a', { steps: [step('hold', 'A')] }), '--id', 'A');
  expect(planned.code).toBe(6);
  expect(planned.stdout).toMatch(
    /^┌ A task is stuck\n│ Its plan cannot be built[^]*What went wrong\n.*The directory is down/,
  );
  const [, id = ''] = /Try again:\n +belayer resolve (\S+) retry/.exec(planned.stdout) ?? [];
  expect((await cli('inbox', '--kind', 'stalled')).stdout).toContain(`${id}  A task is stuck`);
  expect((await cli('inbox', id)).stdout).toContain(`belayer resolve ${id} keep`);
  shop.directory(true);
  expect((await cli('resolve', id, 'retry')).code).toBe(0);
  expect((await cli('apply', 'A')).code).toBe(0);
  expect(effects('A')).toEqual(['held']);
});

test('a follower is asked about a step that cannot be run, and rolls back', async () => {
  const request = await shop.gate('B', step('hold', 'B'), step('refund', 'B', { cents: 100 }));
  shop.directory(false);
  await shop.client.decide(request.id, { action: 'approve' });
  const run = shop.terminal(['status', 'B', '--follow']);
  await run.sees(/The step refund cannot be run[^]*What now\?[^]*Give up, and keep/);
  shop.directory(true);
  run.type(KEYS.down, KEYS.down, KEYS.enter);
  expect(await run.exit).toBe(5);
  expect(effects('B')).toEqual(['held', 'freed']);
});
