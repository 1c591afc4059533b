// Plays the scenes on both databases, dumps each ledger in mid-flight, then lets the tasks end for their histories.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client as TemporalClient, Connection, type WorkflowClient } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Worker } from '@temporalio/worker';
import type { Config, Policy } from '../../index.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import type { Belayer } from '../../runtime/start.ts';
import { declareRestore } from '../../runtime/storage/commands.ts';
import { installRuntime } from '../../worker/sdk-log.ts';
import { sql } from '../support/postgres.ts';
import { KEY } from '../support/principals.ts';
import { createWorld, step } from '../support/world.ts';
import { dumpHistory, dumpPostgres, dumpSqlite, loadSqlite } from './dumps.ts';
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
  for (const end = Date.now() + 180_000; !(await check().catch(() => false)); await sleep(100)) {
    if (Date.now() > end) throw new Error(`Gave up waiting for ${what}.`);
  }
}

/** One ledger, to be dumped and put back. */
function storeOf(rig: Rig, dialect: Dialect) {
  const [data, database] = [rig.folderOf(dialect), dialect === 'postgres' && rig.postgresUrl];
  const file = join(data, 'ledger.db');
  return {
    start: (config: Config, options?: Parameters<Rig['start']>[3]) => rig.start(dialect, database, config, options),
    dump: async () => (database ? dumpPostgres(database) : dumpSqlite(file)),
    async restore(dump: string) {
      if (database) await sql(database, `drop schema belayer cascade; ${dump}`);
      else {
        for (const end of ['', '-wal', '-shm']) rmSync(file + end, { force: true });
        loadSqlite(file, dump);
      }
      await declareRestore({ data, database, key: KEY });
    },
  };
}

/** Leaves the task `doubt` in a ledger that was restored from before its first two calls. */
async function loseCalls(store: ReturnType<typeof storeOf>, config: Config): Promise<void> {
  const belayer = await store.start(config);
  const ann = belayer.client('ann');
  await belayer.client('uma').submit(submissionOf('doubt', SCENES.doubt!));
  const first = (await ann.waitForRequest('doubt'))!;
  const backup = await store.dump();
  await ann.decide(first.id, { action: 'approve' });
  await ann.waitForRequest('doubt');
  await belayer.stop();
  await store.restore(backup);
}

async function recordLedger(rig: Rig, dialect: Dialect, workflow: WorkflowClient): Promise<Files> {
  const world = createWorld();
  for (const id of ['back', 'failed', 'set-back', 'accepted-undo']) world.script(`write ${id}.refused`, 'refuse');
  for (const call of ['send unknown', 'traced settled', 'send set-unknown', 'read check'])
    world.script(`${call}.lost`, 'commit-throw');
  const hanging = Object.values(SCENES).flatMap(({ hangsAt }) => hangsAt ?? []);
  for (const call of hanging) world.script(call, 'commit-hang');
  let letGo!: () => void;
  const held = new Promise<void>((resolve) => (letGo = resolve));
  const config = configFor(world.provider, () => held);
  const store = storeOf(rig, dialect);
  await loseCalls(store, config);

  const server = await store.start(config, { worker: false, server: { port: 0 } });
  const [ann, bob, uma] = [server.client('ann'), server.client('bob'), server.client('uma')];
  const lacking = { ...config, tools: config.tools?.filter((tool) => !('name' in tool && tool.name === 'new')) };
  const hasty = { ...lacking, policy: { ...(config.policy as Policy), stall_timeout: '1s', undo_period: '1s' } };
  const startWorker = (given: Config) => store.start(given, { publicUrl: server.url! });
  let worker = await startWorker(hasty);
  const submitted: Promise<unknown>[] = [];
  const callBack = (id: string, body: string) => fetch(world.calls(`${id}.`)[0]!.key, { method: 'POST', body });

  async function isPinned(id: string): Promise<boolean> {
    const { pinned, holds, hangsAt } = SCENES[id]!;
    const { task } = await readTask(server.internals.ledger, id);
    const isUnderWay = !hangsAt || world.effects().includes(hangsAt);
    return task !== undefined && isUnderWay && (holds?.(task) ?? true) && (await ann.task(id)).status === pinned;
  }
  const pin = (id: string) => until(`${id} to be pinned in ${dialect}`, () => isPinned(id));

  async function play(id: string, scene: Scene): Promise<void> {
    const { parent, after, callsBack } = scene;
    if (after) await pin(after);
    if (parent) {
      const args = [{ ...submissionOf(id, scene), user: 'uma' }, parent.follower];
      await workflow.start('byName', { workflowId: parent.workflow, taskQueue: 'team', args });
    } else submitted.push(uma.submit(submissionOf(id, scene)));
    await until(id, async () => Boolean(await ann.task(id)));
    for (const each of scene.before ?? [])
      await ann.decide((await ann.waitForRequest(id))!.id, typeof each === 'string' ? { action: each } : each);
    await scene.meanwhile?.(ann, bob);
    if (callsBack) await until(`the callback of ${id}`, async () => (await callBack(id, callsBack)).ok);
    await pin(id);
  }
  // Those that hang go last, so that none times out before the dump.
  const turnOf = ({ isEarly, isLast, hangsAt, plan }: Scene) =>
    isEarly ? 'early' : isLast || hangsAt || !plan ? 'last' : 'middle';
  const playAll = (turn: ReturnType<typeof turnOf>) =>
    Promise.all(
      Object.entries(SCENES).flatMap(([id, scene]) =>
        id !== 'doubt' && turnOf(scene) === turn ? play(id, scene) : [],
      ),
    );

  try {
    await until('the restore to be taken in', async () => {
      await ann.resetBreaker('ledger-restored');
      return isPinned('doubt');
    });
    // This takes a minute, which is the least time before an erasure.
    await playAll('early');
    await worker.stop();
    worker = await startWorker(lacking);
    await ann.tripBreaker('bookings');
    await ann.grant({ tool: 'send', user: 'uma', scope: { parameters: { name: 'granted.a' } }, expires_in: '7d' });
    await playAll('middle');
    await playAll('last');
    const dump = await store.dump();
    const keys = world.calls().flatMap(({ key }) => (key.startsWith('http') ? [] : key));
    const moment: Moment = { at: Date.now(), statuses: {}, keys };
    for (const [id, { pinned }] of Object.entries(SCENES)) {
      if (!(await isPinned(id))) throw new Error(`${id} moved on before the dump. Run this again.`);
      moment.statuses[id] = pinned;
    }
    letGo();
    for (const call of hanging) (await world.hanging(call))();
    await Promise.all(submitted);
    const files = { [`${dialect}.sql`]: dump, [`${dialect}.jsonl`]: `${JSON.stringify(moment)}\n` };
    if (dialect !== 'sqlite') return files;

    await worker.stop();
    worker = await startWorker(config);
    for (const job of ['job accepted.a', 'job accepted-undo.b']) await world.provider.call('finish', job);
    await callBack('accepted', SCENES.accepted!.callsBack!);
    return { ...files, ...(await recordHistories(server, workflow)) };
  } finally {
    letGo();
    await worker.stop();
    await server.stop();
  }
}

async function recordHistories(belayer: Belayer, workflow: WorkflowClient): Promise<Files> {
  const [ann, uma] = [belayer.client('ann'), belayer.client('uma')];
  await ann.resetBreaker('bookings');
  await ann.release('staged', { step: 'a' });
  await Promise.all(
    Object.entries(SCENES).map(async ([id, { needsTime, parent }]) => {
      if (needsTime) await ann.cancel(id);
      if (parent?.goesOn === false) await workflow.getHandle(parent.workflow).cancel();
      else await carry(ann, id);
    }),
  );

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

  const followers = Object.values(SCENES).flatMap(({ parent }) => parent?.follower ?? []);
  const files: Files = {};
  for (const id of [...Object.keys(SCENES), 'signalled', 'cancelled', 'long', ...followers]) {
    await until(`${id} to close`, async () => (await workflow.getHandle(id).describe()).closeTime !== undefined);
    let run: string | undefined;
    for (let back = 0; run !== ''; back += 1) {
      const history = await workflow.getHandle(id, run).fetchHistory();
      files[`histories/${id}.${back}.jsonl`] = dumpHistory(history);
      run = history.events?.[0]?.workflowExecutionStartedEventAttributes?.continuedExecutionRunId ?? '';
    }
  }
  return files;
}

/** Records one ledger while a team's worker runs beside it. */
async function recordBesideTeam(rig: Rig, namespace: Dialect): Promise<Files> {
  const { address } = rig;
  const [native, connection] = [await NativeConnection.connect({ address }), await Connection.connect({ address })];
  const workflowsPath = fileURLToPath(new URL('../team/workflows.ts', import.meta.url));
  const team = await Worker.create({ connection: native, namespace, taskQueue: 'team', workflowsPath });
  try {
    return await team.runUntil(() =>
      recordLedger(rig, namespace, new TemporalClient({ connection, namespace }).workflow),
    );
  } finally {
    await Promise.all([native.close(), connection.close()]);
  }
}

/** The fixtures of the present format, by file name. */
export async function record(): Promise<Files> {
  installRuntime(new DefaultLogger('ERROR'));
  const dialects = ['sqlite', 'postgres'] as const;
  const rig = await startRig([...dialects], ['--dynamic-config-value', 'limit.historyCount.suggestContinueAsNew=50']);
  try {
    return Object.assign({}, ...(await Promise.all(dialects.map((dialect) => recordBesideTeam(rig, dialect)))));
  } finally {
    await rig.stop();
  }
}
