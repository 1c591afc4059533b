import { afterAll, beforeAll, expect, it } from 'vitest';
import { startCluster, type Cluster, type Member } from '../support/processes.ts';
import { tamper } from '../support/tamper.ts';
import { step } from '../support/world.ts';
import { codeOf, driving, statuses, until } from './driving.ts';

let cluster: Cluster;
let server: Member;
let worker: Member;
beforeAll(async () => {
  cluster = await startCluster();
  [server, worker] = await Promise.all([cluster.server(), cluster.worker()]);
});
afterAll(() => cluster.stop());
const { begin, asked, answer, ended } = driving((principal) => server.as(principal));

it('keeps an approval and a submission that were answered while no worker was up, by a server that then died', async () => {
  await begin('down', [step('send', 'down.a')]);
  await asked('down');
  await worker.kill();
  await Promise.all([answer('down', 'approve'), begin('fresh', [step('write', 'fresh.a')])]);
  await server.kill();
  [server, worker] = await Promise.all([cluster.server(), cluster.worker()]);
  expect([(await ended('down')).status, (await ended('fresh')).status]).toEqual(['completed', 'completed']);
  expect([...cluster.world.effects('down'), ...cluster.world.effects('fresh')]).toEqual([
    'send down.a',
    'write fresh.a',
  ]);
});

it('makes each write once, and the plan once, through a restart at every gate', async () => {
  await begin('gates', [
    step('write', 'gates.a'),
    step('send', 'gates.b'),
    step('write', 'gates.c'),
    step('send', 'gates.d'),
  ]);
  for (const end of ['kill', 'stop'] as const) {
    await asked('gates');
    await worker[end]();
    worker = await cluster.worker();
    await answer('gates', 'approve');
  }
  await ended('gates');
  expect(cluster.world.effects('gates')).toEqual(['write gates.a', 'send gates.b', 'write gates.c', 'send gates.d']);
  expect(
    (await server.as('ann').audit({ task: 'gates' })).items.filter(({ event }) => event === 'plan_built'),
  ).toHaveLength(1);
});

it('never repeats a call whose worker was killed after the provider committed', async () => {
  const { world } = cluster;
  await worker.kill();
  worker = await cluster.worker({ overrides: { timeout: '8s' } });
  const calls = { asked: 'send', traced: 'pay', light: 'write' };
  for (const [id, tool] of Object.entries(calls)) {
    world.script(`${tool} ${id}.a`, 'commit-hang');
    await begin(id, [
      step(tool, `${id}.a`, { parameters: tool === 'pay' ? { cents: 500 } : {} }),
      step('write', `${id}.b`),
    ]);
    if (tool !== 'write') await answer(id, 'approve');
    await world.hanging(`${tool} ${id}.a`);
  }
  await worker.kill();
  worker = await cluster.worker();

  expect(statuses(await ended('traced'))).toEqual(['done', 'done']);
  for (const id of ['asked', 'light']) {
    expect((await asked(id)).kind).toBe('unknown_outcome');
    expect(statuses(await server.as('ann').task(id))).toEqual(['unknown', 'pending']);
    await answer(id, 'applied');
    await ended(id);
  }
  for (const [id, tool] of Object.entries(calls))
    expect(world.effects(id)).toEqual([`${tool} ${id}.a`, `write ${id}.b`]);
});

it('lets a call under way end and be recorded when its worker is told to stop', async () => {
  cluster.world.script('send gentle.a', 'hang');
  await begin('gentle', [step('send', 'gentle.a')]);
  await answer('gentle', 'approve');
  const letGo = await cluster.world.hanging('send gentle.a');
  const stopped = worker.stop();
  setTimeout(letGo, 1000);
  await stopped;
  expect(statuses(await server.as('ann').task('gentle'))).toEqual(['done']);
});

it('refuses an approval of a request that expired while no worker was up', async () => {
  await worker.kill();
  worker = await cluster.worker({ policy: { requests_expire: '3s' } });
  await begin('old', [step('send', 'old.a'), step('write', 'old.b')]);
  const { id } = await asked('old');
  await worker.kill();
  await until(async () => (await server.as('ann').request(id)).status === 'expired');
  expect(await codeOf(server.as('ann').decide(id, { action: 'approve' }))).toBe('expired');
  worker = await cluster.worker();
  await cluster.temporal.workflow.getHandle('old').result();
  expect(statuses(await ended('old'))).toEqual(['expired', 'skipped']);
  expect(cluster.world.effects('old')).toEqual([]);
});

it('makes no call while its audit record cannot be written', async () => {
  await begin('full', [step('send', 'full.a')]);
  await asked('full');
  const refusing = (event: string) =>
    cluster.postgres
      ? `alter table audit add constraint is_full check (record not like '%${event}%') not valid`
      : `create trigger is_full before insert on audit when new.record like '%${event}%' begin select raise(fail, 'full'); end`;
  const mend = cluster.postgres ? 'alter table audit drop constraint is_full' : 'drop trigger is_full';
  await tamper(cluster, refusing('request_decided'));
  expect(await codeOf(answer('full', 'approve'))).toBe('unavailable');
  await tamper(cluster, `${mend}; ${refusing('call_claimed')}`);
  await answer('full', 'approve');
  await until(() => cluster.logs.join('').match(/"task":"full","code":"unavailable"/g)?.[1]);
  expect(cluster.world.calls('full')).toEqual([]);
  await tamper(cluster, mend);
  expect((await ended('full')).plan.steps[0]).toMatchObject({ status: 'done', attempts: 1 });
  expect(cluster.world.effects('full')).toEqual(['send full.a']);
});
