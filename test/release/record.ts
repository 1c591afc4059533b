// Plays the scenes on both databases, dumps each ledger in mid-flight, then lets the tasks end for their histories.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client as TemporalClient, Connection, type WorkflowClient } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import type { Client } from '../../client/index.ts';
import type { Belayer } from '../../runtime/start.ts';
import { createWorld, step } from '../support/world.ts';
import { dumpHistory, dumpPostgres, dumpSqlite } from './dumps.ts';
import { startRig, type Dialect, type Rig } from './rig.ts';
import { carry, configFor, SCENES, submissionOf, type Scene } from './scenes.ts';

type Files = Record<string, string>;

/** What the world outside the ledger knew when it was dumped. */
export interface Moment {
  at: number;
  statuses: Record<string, string>;
  /** The idempotency keys under which the provider has made an effect. */
  keys: string[];
}

async function until(what: string, check: () => Promise<boolean>): Promise<void> {
  for (const end = Date.now() + 120_000; !(await check().catch(() => false)); await sleep(100)) {
    if (Date.now() > end) throw new Error(`Gave up waiting for ${what}.`);
  }
}

async function recordLedger(rig: Rig, dialect: Dialect): Promise<Files> {
  const world = createWorld();
  for (const id of ['back', 'failed']) world.script(`write ${id}.refused`, 'refuse');
  for (const call of ['send unknown.lost', 'traced settled.lost']) world.script(call, 'commit-throw');
  const hanging = Object.values(SCENES).flatMap(({ hangsAt }) => hangsAt ?? []);
  for (const call of hanging) world.script(call, 'commit-hang');
  let letPlan!: () => void;
  const mayPlan = new Promise<void>((resolve) => (letPlan = resolve));
  const config = configFor(world.provider, () => mayPlan);
  const belayer = await rig.start(dialect, dialect === 'postgres' && rig.postgresUrl, config);
  const [ann, uma] = [belayer.client('ann'), belayer.client('uma')];
  const submitted: Promise<unknown>[] = [];

  async function play([id, scene]: [string, Scene]): Promise<void> {
    submitted.push(uma.submit(submissionOf(id, scene)));
    await until(id, async () => Boolean(await ann.task(id)));
    for (const action of scene.before ?? []) await ann.decide((await ann.waitForRequest(id))!.id, { action });
    await until(`${id} to be ${scene.pinned}`, async () => {
      const isUnderWay = !scene.hangsAt || world.effects().includes(scene.hangsAt);
      return isUnderWay && (await ann.task(id)).status === scene.pinned;
    });
  }

  try {
    await ann.tripBreaker('bookings');
    await ann.grant({ tool: 'send', user: 'uma', scope: { parameters: { name: 'granted.a' } }, expires_in: '7d' });
    // Those that hang go last, so that none times out before the dump.
    const isLast = ([, { hangsAt, plan }]: [string, Scene]) => Boolean(hangsAt ?? !plan);
    await Promise.all(
      Object.entries(SCENES)
        .filter((entry) => !isLast(entry))
        .map(play),
    );
    await Promise.all(Object.entries(SCENES).filter(isLast).map(play));
    const dump =
      dialect === 'sqlite' ? dumpSqlite(join(rig.folderOf(dialect), 'ledger.db')) : await dumpPostgres(rig.postgresUrl);
    const moment: Moment = { at: Date.now(), statuses: {}, keys: world.calls().map(({ key }) => key) };
    for (const [id, { pinned }] of Object.entries(SCENES)) {
      moment.statuses[id] = (await ann.task(id)).status;
      if (moment.statuses[id] !== pinned) throw new Error(`${id} moved on before the dump. Run this again.`);
    }
    letPlan();
    for (const call of hanging) (await world.hanging(call))();
    await Promise.all(submitted);
    return {
      [`${dialect}.sql`]: dump,
      [`${dialect}.jsonl`]: `${JSON.stringify(moment)}\n`,
      ...(dialect === 'sqlite' && (await recordHistories(rig, belayer))),
    };
  } finally {
    letPlan();
    await belayer.stop();
  }
}

/** A task that a team's workflow runs. Gives the ids of its workflow and its follower's. */
async function recordFollower({ address }: Rig, workflow: WorkflowClient, ann: Client): Promise<string[]> {
  const connection = await NativeConnection.connect({ address });
  const workflowsPath = fileURLToPath(new URL('../team/workflows.ts', import.meta.url));
  const worker = await Worker.create({ connection, namespace: 'sqlite', taskQueue: 'team', workflowsPath });
  const input = { id: 'followed', user: 'uma', apply: true, plan: { steps: [step('send', 'followed.a')] } };
  await worker.runUntil(async () => {
    const parent = await workflow.start('byName', {
      workflowId: 'parent',
      taskQueue: 'team',
      args: [input, 'follower'],
    });
    await until('the follower to wait', async () => {
      const { events } = await workflow.getHandle('follower').fetchHistory();
      return events!.some((event) => event.timerStartedEventAttributes);
    });
    await carry(ann, 'followed');
    await parent.result();
  });
  await connection.close();
  return ['followed', 'follower'];
}

async function recordHistories(rig: Rig, belayer: Belayer): Promise<Files> {
  const connection = await Connection.connect({ address: rig.address });
  const { workflow } = new TemporalClient({ connection, namespace: 'sqlite' });
  const [ann, uma] = [belayer.client('ann'), belayer.client('uma')];
  await ann.resetBreaker('bookings');
  await ann.release('staged', { step: 'a' });
  await Promise.all(Object.keys(SCENES).map((id) => carry(ann, id)));

  // What only Temporal's own clients do, and a task that is long enough to continue as new.
  const begin = (id: string, names: string[]) =>
    uma.submit({ id, apply: true, plan: { steps: names.map((name) => step('send', `${id}.${name}`)) } });
  await Promise.all([begin('signalled', ['a']), begin('cancelled', ['a']), begin('long', ['a', 'b', 'c', 'd', 'e'])]);
  await workflow
    .getHandle('signalled')
    .signal('approve', { request: (await ann.waitForRequest('signalled'))!.id, by: 'ann' });
  await ann.waitForRequest('cancelled');
  await workflow.getHandle('cancelled').cancel();
  await carry(ann, 'long');

  const followed = await recordFollower(rig, workflow, ann);

  const files: Files = {};
  for (const id of [...Object.keys(SCENES), 'signalled', 'cancelled', 'long', ...followed]) {
    await until(`${id} to close`, async () => (await workflow.getHandle(id).describe()).closeTime !== undefined);
    let run: string | undefined;
    for (let back = 0; run !== ''; back += 1) {
      const history = await workflow.getHandle(id, run).fetchHistory();
      files[`histories/${id}.${back}.jsonl`] = dumpHistory(history);
      run = history.events?.[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId ?? '';
    }
  }
  await connection.close();
  return files;
}

/** The fixtures of the present format, by file name. */
export async function record(): Promise<Files> {
  const dialects = ['sqlite', 'postgres'] as const;
  const rig = await startRig([...dialects], ['--dynamic-config-value', 'limit.historyCount.suggestContinueAsNew=50']);
  try {
    return Object.assign({}, ...(await Promise.all(dialects.map((dialect) => recordLedger(rig, dialect)))));
  } finally {
    await rig.stop();
  }
}
