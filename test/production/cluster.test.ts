// Two servers and three workers, as processes, on one PostgreSQL. `npm run campaign:restarts` runs it for longer.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import type { Client } from '../../client/index.ts';
import { codeOf, until } from '../spine/driving.ts';
import { sql, type TestPostgres } from '../support/postgres.ts';
import { startCluster, type Cluster, type Member } from '../support/processes.ts';
import { step } from '../support/world.ts';

const ROUNDS = Number(process.env.BELAYER_RESTART_ROUNDS ?? 1);
vi.setConfig({ testTimeout: 900_000 * ROUNDS, hookTimeout: 300_000 });

let cluster: Cluster;
let postgres: TestPostgres;
let servers: Member[];
let workers: Member[];
const via = (index: number, principal = 'ann'): Client => servers[index % 2]!.as(principal);
const range = (length: number) => Array.from({ length }, (_, index) => index);

/** As a caller should: the same request again, for as long as the answer is 503 or none. */
async function insist<T>(ask: () => Promise<T>): Promise<T> {
  for (; ; await sleep(200)) {
    try {
      return await ask();
    } catch (error) {
      if ((error as { code?: string }).code !== 'unavailable') throw error;
    }
  }
}

beforeAll(async () => {
  cluster = await startCluster({
    ledger: 'postgres',
    policy: {
      limits: [
        { id: 'shared', tools: ['put'], per: 'global', max_calls: 60 },
        { id: 'each', tools: ['put'], per: 'user', max_calls: 25 },
      ],
      breakers: [{ id: 'watch', tools: ['put'], max_calls: 1000, max_failures: 1000 }],
    },
    overrides: { timeout: '10s', settleAfter: '1s' },
  });
  postgres = cluster.postgres!;
  // All at once, on an empty database.
  [servers, workers] = await Promise.all([
    Promise.all(range(2).map(() => cluster.server())),
    Promise.all(range(3).map(() => cluster.worker())),
  ]);
});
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

test('200 racing tasks fill two overlapping limits exactly, with no deadlock', async () => {
  const ends = await Promise.all(
    range(200).map(async (index) => {
      const [id, user] = [`limit-${index}`, `user-${index % 3}`];
      await insist(() => via(index, 'shop').submit({ id, user, apply: true, plan: { steps: [step('put', id)] } }));
      // These take the policy's chain, a grant's lock and the breaker's beside the claims.
      if (index % 20 === 0) {
        const grant = await insist(() =>
          via(index).grant({ tool: 'put', user, scope: { paths: ['x'] }, expires_in: '1h' }),
        );
        await insist(() => via(index + 1).revokeGrant(grant.id));
        await insist(() => via(index).resetBreaker('watch'));
      }
      return insist(() => via(index + 1).waitForEnd(id));
    }),
  );
  const done = ends.filter(({ status }) => status === 'completed');
  expect(cluster.world.effects('limit-').toSorted()).toEqual(done.map(({ id }) => `put ${id}`).toSorted());
  expect([done.length, ends.filter(({ report }) => report?.reason === 'denied').length]).toEqual([60, 140]);
  for (const index of range(3)) expect(done.filter(({ user }) => user === `user-${index}`).length).toBeLessThan(26);
  expect(await sql(postgres.url, 'select sum(deadlocks)::int as n from pg_stat_database')).toEqual([{ n: 0 }]);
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

/** Submits and approves once each. So a lost submission or approval would leave the task missing or waiting. */
async function drive(index: number): Promise<string> {
  const id = `load-${index}`;
  const steps = [step('read', `${id}.r`), step('write', `${id}.w`), step('traced', `${id}.t`), step('send', `${id}.s`)];
  await insist(() => via(index).submit({ id, apply: true, plan: { on_failure: 'keep', steps } }));
  const decided = new Set<string>();
  for (let request; (request = await insist(() => via(index + 1).waitForRequest(id)));) {
    const { id: asked, kind, items } = request;
    const name = `${items[0]?.tool} ${id}.${items[0]?.step}`;
    expect(decided, `${name} is asked for again`).not.toContain(`${kind} ${name}`);
    const happened = cluster.world.effects(`${id}.`).includes(name);
    const action = kind === 'confirm' ? 'approve' : happened ? 'applied' : 'not_applied';
    // A first try can be stored and its answer lost, and a late result can settle an unknown outcome.
    const code = await codeOf(insist(() => via(index).decide(asked, { action })));
    expect(kind === 'confirm' ? ['ok', 'already_decided'] : ['ok', 'already_decided', 'stale']).toContain(code);
    if (kind === 'confirm') decided.add(`${kind} ${name}`);
  }
  return id;
}

test('restarting PostgreSQL, Temporal, every worker and a server under load loses nothing and repeats nothing', async () => {
  const ids: string[] = [];
  const load = { begun: 0, isOver: false };
  const callers = Promise.all(
    range(6).map(async () => {
      while (!load.isOver && load.begun < 2000 * ROUNDS) ids.push(await drive((load.begun += 1)));
    }),
  );
  const restarts = range(ROUNDS).flatMap((round) => [
    () => postgres.restart(() => sleep(500)),
    () => cluster.restartTemporal(),
    ...range(3).map((index) => async () => {
      await workers[index]![(round + index) % 3 === 0 ? 'stop' : 'kill']();
      workers[index] = await cluster.worker();
    }),
    async () => {
      const { url, kill } = servers[round % 2]!;
      await kill();
      servers[round % 2] = await cluster.server({ port: Number(new URL(url).port) });
    },
  ]);
  try {
    for (const restart of [...restarts, async () => {}]) {
      const before = ids.length;
      await Promise.race([callers, until(() => ids.length > before)]);
      await Promise.race([callers, restart()]);
    }
  } finally {
    load.isOver = true;
  }
  await callers;

  const calls = cluster.world.calls('load-').filter(({ what }) => !what.startsWith('read'));
  expect(new Set(calls.map(({ what }) => what)).size).toBe(calls.length);
  let completed = 0;
  for (const id of ids) {
    const { report, status } = await via(0).task(id);
    const made = cluster.world.effects(`${id}.`).filter((what) => !what.startsWith('read'));
    expect([id, report?.stands]).toEqual([id, made.map((what) => what.at(-1))]);
    expect(['completed', 'failed']).toContain(report?.reason);
    completed += Number(status === 'completed');
  }
  expect(await via(0).verifyAudit({})).toMatchObject({ intact: true });
  console.info(`${restarts.length} restarts, ${ids.length} tasks, ${completed} completed, ${calls.length} effects`);
});
