// What whoever reaches Temporal can do, where that could be anyone.
import { afterAll, describe, expect, test, vi } from 'vitest';
import type * as oidc from '../../core/config/oidc.ts';
import type { Progress } from '../../core/protocol.ts';
import type { Policy } from '../../index.ts';
import { diagnose } from '../../runtime/doctor/index.ts';
import { folderWith } from '../support/folder.ts';
import { startStack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';
import { until } from './driving.ts';

// The test's own Temporal stands for one elsewhere on the network.
vi.mock('../../core/config/oidc.ts', async (original) => ({
  ...(await original<typeof oidc>()),
  isLoopback: () => false,
}));

const world = createWorld();
const noted = (note: string) => ({ parameters: { note } });
const POLICY: Policy = {
  cancel_window: '1h',
  rules: [
    { id: 'hers', match: { users: ['uma'], ...noted('user') }, action: 'allow', cancel_window: '0s' },
    { id: 'its', match: { agents: ['bot'], ...noted('agent') }, action: 'allow', cancel_window: '0s' },
    { id: 'anyone', match: { users: ['*'], ...noted('anyone') }, action: 'allow', cancel_window: '0s' },
    { id: 'allowed', match: noted('window'), action: 'allow' },
    { id: 'quick', match: { users: ['uma'], ...noted('window') }, cancel_window: '0s' },
    { id: 'at-once', match: { parameters: { note: ['grant', 'plain'] } }, cancel_window: '0s' },
    { id: 'not-hers', match: { users: ['uma'], ...noted('denied') }, action: 'deny' },
  ],
};
const stack = await startStack({ tools: world.tools, policy: POLICY });
afterAll(() => stack.stop());
const ann = stack.as('ann');
await stack.as('uma').grant({ tool: 'send', scope: noted('grant'), expires_in: '1h' });

const inputOf = (id: string, note: string) => ({
  user: 'uma',
  apply: true,
  plan: { steps: [step('send', id, noted(note))] },
  ...(note === 'agent' && { agent: 'bot' }),
});
const startThere = (id: string, note: string) =>
  stack.temporal.workflow.start('task', { taskQueue: 'belayer', workflowId: id, args: [inputOf(id, note)] });
const requestOf = (id: string) =>
  until(() =>
    ann.task(id).then(
      ({ request }) => request,
      () => null,
    ),
  );
const statusOf = (id: string) =>
  ann.task(id).then(
    ({ status }) => status,
    () => null,
  );
const PRIVILEGES = ['grant', 'user', 'agent', 'window'];

describe('with direct_signals unset', () => {
  test('a signal cannot approve, and `progress` gives the remedy', async () => {
    const handle = await startThere('approve', 'plain');
    await handle.signal('approve', { request: (await requestOf('approve')).id, by: 'ann' });
    const refused = await until(async () => (await handle.query<Progress>('progress')).refused);
    expect(refused).toMatchObject({ code: 'forbidden', remedy: expect.stringContaining('direct_signals: true') });
    expect([(await handle.query<Progress>('progress')).waiting_for?.by_signal, world.effects('approve')]).toEqual([
      false,
      [],
    ]);
  });

  test.each(['reject', 'cancel'])('a signal can %s', async (name) => {
    const handle = await startThere(name, 'plain');
    await handle.signal(name, { request: (await requestOf(name)).id, by: 'ann' });
    await expect.poll(() => statusOf(name)).toBe('stopped');
  });

  test.each(['grant', 'user', 'agent'])('a task started there is not covered by the %s that it names', async (note) => {
    await startThere(`raw-${note}`, note);
    const request = await requestOf(`raw-${note}`);
    expect([request.why.join(), world.effects(`raw-${note}`)]).toEqual([
      expect.stringContaining('through Temporal'),
      [],
    ]);
    await ann.decide(request.id, { action: 'approve' });
    await expect.poll(() => statusOf(`raw-${note}`)).toBe(note === 'grant' ? 'completed' : 'staged');
  });

  test.each([
    ['window', 'staged'],
    ['anyone', 'completed'],
    ['denied', 'failed'],
  ])('under the rule for %s, a task started there is %s', async (note, status) => {
    await startThere(`raw-${note}`, note);
    await expect.poll(() => statusOf(`raw-${note}`)).toBe(status);
    expect(world.effects(`raw-${note}`)).toHaveLength(status === 'completed' ? 1 : 0);
  });

  test.each(PRIVILEGES)('a task that a service submits keeps the benefit of the %s', async (note) => {
    await stack.as('shop').submit({ id: `shop-${note}`, ...inputOf(`shop-${note}`, note) });
    await expect.poll(() => statusOf(`shop-${note}`)).toBe('completed');
  });
});

test('with direct_signals true, a signal approves and a task started there counts as its user', async () => {
  await stack.restart({ tools: world.tools, policy: { ...POLICY, direct_signals: true } });
  const handle = await startThere('trusted', 'plain');
  await handle.signal('approve', { request: (await requestOf('trusted')).id, by: 'ann' });
  await expect.poll(() => statusOf('trusted')).toBe('completed');
  for (const note of PRIVILEGES) await startThere(`trusted-${note}`, note);
  for (const note of PRIVILEGES) await expect.poll(() => statusOf(`trusted-${note}`)).toBe('completed');
});

test.each([
  ['{}', /^Temporal is not trusted, because it is not on loopback.*direct_signals: true/],
  ['{ direct_signals: true }', /^Temporal is trusted, because the policy sets/],
])('under the policy %s, doctor says which holds', async (policy, message) => {
  const data = folderWith({ 'belayer.config.mjs': `export default { policy: ${policy} };` });
  const found = await diagnose({
    data,
    config: `${data}/belayer.config.mjs`,
    temporal: { address: stack.temporalAddress },
  });
  expect(found.find(({ check }) => check === 'Signals')?.message).toMatch(message);
});
