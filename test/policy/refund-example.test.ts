import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { refundConfig } from '../../examples/refund/belayer.config.ts';
import { Shop } from '../../examples/refund/shop.ts';
import { belayer } from '../cli/process.ts';
import { startStack } from '../support/stack.ts';

it('allows, flags, denies and halts as its story tells', async () => {
  const shop = new Shop();
  const stack = await startStack(refundConfig(shop));
  onTestFinished(() => stack.stop());
  const env = { ...process.env, BELAYER_URL: stack.url };
  const { stdout } = await promisify(execFile)(process.execPath, ['--import', 'tsx', 'examples/refund/story.ts'], {
    env,
  });
  const [, small, , sixth, spike, reset] = stdout.split(/^\d\. .*\n/m).map((part) => part.trim());

  expect(small).toBe('done.');
  const [planted, ...others] = (await stack.direct().requests()).items;
  expect(others).toEqual([]);
  expect(planted).toMatchObject({
    tier: 4,
    recommended: 'reject',
    phrase: '480.00 USD',
    items: [{ consequence: expect.stringContaining("leaves the shop's account") }],
  });
  expect(planted?.flags).toEqual([
    { code: 'unusual_amount', message: '480.00 USD is 4 times the usual 120.00 USD.' },
    { code: 'untrusted_source', message: expect.stringContaining('support.read') },
    { code: 'limit_exceeded', message: expect.stringContaining('refund-amount') },
  ]);
  expect(sixth).toMatch(/^(done\.\n){4}refused\..*refund-session.*hand the conversation to a person\.$/);
  expect(spike?.split('\n').toSorted()).toEqual([...Array(5).fill('completed'), ...Array(3).fill('halted')]);
  expect(reset).toBe('8 of 8 went through.');
  expect([...shop.refunds.values()].map(({ cents }) => cents)).toEqual([...Array(5).fill(1500), ...Array(8).fill(900)]);
});

it('passes its policy tests', async () => {
  const run = await belayer([
    'policy',
    'test',
    'examples/refund/policy.test.yaml',
    '--config',
    'examples/refund/belayer.config.ts',
  ]);
  expect([run.code, run.stderr]).toEqual([0, '']);
});
