import { afterAll, beforeAll, expect, it } from 'vitest';
import { until } from '../spine/driving.ts';
import { startCluster, type Cluster, type Member } from '../support/processes.ts';
import { step } from '../support/world.ts';

let cluster: Cluster;
let server: Member;
beforeAll(async () => {
  cluster = await startCluster({
    policy: { limits: [{ id: 'few', tools: ['write'], per: 'global', window: '1h', max_calls: 7 }] },
  });
  [server] = await Promise.all([cluster.server(), cluster.worker(), cluster.worker()]);
});
afterAll(() => cluster.stop());

async function race(tool: string, session: string, count: number) {
  const submit = (_: unknown, i: number) =>
    server.as('uma').submit({
      session,
      apply: true,
      plan: { steps: [step(tool, `${session}.n${i}`, { parameters: { note: 'x' } })] },
    });
  await Promise.all(Array.from({ length: count }, submit));
  return until(async () => {
    const found = (await server.as('uma').tasks({ session })).items.map(({ status }) => status);
    return found.every((status) => ['completed', 'failed', 'waiting', 'halted'].includes(status)) && found;
  });
}

it('holds a denying limit among tasks that race through two workers', async () => {
  expect((await race('write', 'limit', 40)).filter((status) => status === 'failed')).toHaveLength(33);
  expect(cluster.world.effects('limit')).toHaveLength(7);
  expect(new Set(cluster.logs.join('').match(/"pid":\d+(?=.*plan_built)/g)).size).toBe(2);
});

it("holds a grant's count", async () => {
  await server.as('uma').grant({ tool: 'send', scope: { parameters: { note: 'x' } }, expires_in: '1h', max_uses: 5 });
  expect((await race('send', 'grant', 40)).filter((status) => status === 'waiting')).toHaveLength(35);
  expect(cluster.world.effects('grant')).toHaveLength(5);
});

it('lets exactly 50 refunds through in a minute before the default breaker trips', async () => {
  await server.as('ann').grant({ tool: 'pay', user: 'uma', scope: { amount_up_to: '5.00 USD' }, expires_in: '1h' });
  const submit = (_: unknown, i: number) =>
    server
      .as('uma')
      .submit({ apply: true, plan: { steps: [step('pay', `spike.n${i}`, { parameters: { cents: 100 } })] } });
  await Promise.all(Array.from({ length: 53 }, submit));
  await until(
    async () =>
      (await server.as('uma').tasks({ status: 'halted' })).items.length === 3 &&
      cluster.world.effects('spike').length >= 50,
  );
  expect(cluster.world.effects('spike')).toHaveLength(50);
});
