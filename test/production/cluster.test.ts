import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { step } from '../support/world.ts';
import { cluster, postgres, range, servers, setUp, via } from './cluster.ts';

beforeAll(setUp, 300_000);
afterAll(() => cluster.stop());

test('of 20 approvals and a rejection through two servers, one wins and the rest are told who', async () => {
  await via(0, 'uma').submit({ id: 'race', apply: true, plan: { steps: [step('send', 'race')] } });
  const { id } = (await via(1).waitForRequest('race'))!;
  const tries = range(21).map((index) => ({
    by: index === 3 ? 'uma' : index % 4 < 2 ? 'ann' : 'bob',
    action: index === 3 ? ('reject' as const) : ('approve' as const),
  }));
  const answers = await Promise.allSettled(tries.map(({ by, action }, index) => via(index, by).decide(id, { action })));
  const winners = tries.filter((_, index) => answers[index]?.status === 'fulfilled');
  expect(winners).toHaveLength(1);
  const { by, action } = winners[0]!;
  const refusals = answers.flatMap((answer) => (answer.status === 'rejected' ? [answer.reason.refusal] : []));
  expect(refusals).toMatchObject(range(20).map(() => ({ code: 'already_decided', decided_by: by, action })));
  await via(0).waitForEnd('race');
  expect(cluster.world.effects('race')).toEqual(action === 'approve' ? ['send race'] : []);
});

test('while the ledger is down callers get 503 and no call goes out, and a result from then is kept', async () => {
  cluster.world.script('send down.a', 'commit-hang');
  const plan = { steps: [step('send', 'down.a'), step('write', 'down.b')] };
  await via(0).submit({ id: 'down', apply: true, plan });
  await via(0).decide((await via(0).waitForRequest('down'))!.id, { action: 'approve' });
  const answer = await cluster.world.hanging('send down.a');
  const { url } = servers[0]!;
  await postgres.restart(async () => {
    answer();
    await expect(via(0).submit({ plan })).rejects.toMatchObject({ status: 503, code: 'unavailable' });
    await expect(via(1).cancel('down')).rejects.toMatchObject({ status: 503 });
    expect([(await fetch(`${url}/readyz`)).status, (await fetch(`${url}/healthz`)).status]).toEqual([503, 200]);
    expect(await (await fetch(`${url}/metrics`)).text()).toContain('belayer_ledger_up 0');
    await sleep(500);
    expect(cluster.world.calls('down')).toHaveLength(1);
  });
  expect((await via(0).waitForEnd('down')).plan.steps[0]?.result).toEqual({ name: 'down.a' });
  expect(cluster.world.effects('down')).toEqual(['send down.a', 'write down.b']);
  expect((await fetch(`${url}/readyz`)).status).toBe(200);
});
