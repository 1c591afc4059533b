// npm run check:upgrade
// The released code leaves tasks in flight on a real Temporal, and is killed. Today's build carries those same runs to
// their ends, on the same ledger, and a provider counts every effect. It needs a clone that has the released commit.
import assert from 'node:assert/strict';
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Client as TemporalClient, Connection, type WorkflowHandle } from '@temporalio/client';
import type * as Clients from '../../../client/index.ts';
import { KEY } from '../../support/principals.ts';
import { createWorld } from '../../support/world.ts';
import { startRig, type Dialect, type Rig } from '../rig.ts';
import { FLIGHTS, WINDOW_MS } from './flights.ts';
import type { Given } from './member.ts';

/** The last commit that wrote format 1. */
const RELEASED = '1f4d7d4';
const DIALECTS = ['sqlite', 'postgres'] as const;
const PATIENCE = { timeout: '3m' };
const today = fileURLToPath(new URL('../../../', import.meta.url));
const flights = Object.entries(FLIGHTS);

async function until(what: string, check: () => Promise<boolean>): Promise<void> {
  for (const end = Date.now() + 60_000; !(await check()); await sleep(100))
    if (Date.now() > end) throw new Error(`Gave up waiting for ${what}.`);
}

async function startProvider() {
  const world = createWorld();
  const calledAt = new Map<string, number>();
  const server = createServer((request, response) => {
    void json(request)
      .then((body): Promise<unknown> => {
        const { what, key } = body as { what: string; key: string };
        if (request.url !== '/call') return world.provider.has(key);
        calledAt.set(what, Date.now());
        return world.provider.call(what, key);
      })
      .then(
        (answer) => response.end(JSON.stringify(answer)),
        () => response.destroy(),
      );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { world, calledAt, url, stop: () => server.close().closeAllConnections() };
}

/** A process of one build, and that build's own client. */
async function launch(given: Given) {
  const child = fork(new URL('member.ts', import.meta.url), [JSON.stringify(given)], { silent: true });
  let log = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (log = `${log}${text}`.slice(-4000)));
  const exit = once(child, 'exit');
  const [{ url }] = await Promise.race([once(child, 'message'), exit.then(() => Promise.reject(new Error(log)))]);
  const { connect }: typeof Clients = await import(pathToFileURL(`${given.root}/dist/client/index.js`).href);
  return { ann: connect({ url, token: 'token-of-ann' }), kill: () => (child.kill('SIGKILL'), exit) };
}

async function upgrade(rig: Rig, dialect: Dialect, released: string): Promise<string> {
  const { world, calledAt, ...provider } = await startProvider();
  const connection = await Connection.connect({ address: rig.address });
  const { workflow } = new TemporalClient({ connection, namespace: dialect });
  const options = {
    data: rig.folderOf(dialect),
    database: dialect === 'postgres' && rig.postgresUrl,
    key: KEY,
    server: { port: 0 },
    temporal: { address: rig.address, namespace: dialect },
  };
  const given = { providerUrl: provider.url, window: `${WINDOW_MS}ms`, options };
  let member = await launch({ ...given, root: released });
  const decide = async (id: string, decision: Clients.Decision) => {
    const request = await member.ann.waitForRequest(id, PATIENCE);
    assert.ok(request, `${id} ended without asking.`);
    await member.ann.decide(request.id, decision);
  };
  const runs = new Map<string, WorkflowHandle>();

  try {
    const began = Date.now();
    await Promise.all(
      flights.map(async ([id, { submission, script = {}, before = [], left }]) => {
        for (const [call, mode] of Object.entries(script)) world.script(call, mode);
        await member.ann.submit({ id, ...submission() });
        for (const action of before) await decide(id, { action });
        const isLeft = async () =>
          Object.keys(script).every((call) => calledAt.has(call)) && (await member.ann.task(id)).status === left;
        await until(`${id} to be ${left}`, isLeft);
        runs.set(id, workflow.getHandle(id, (await workflow.getHandle(id).describe()).runId));
      }),
    );
    const hasTimer = async (id: string) =>
      (await runs.get(id)!.fetchHistory()).events!.some((event) => event.timerStartedEventAttributes);
    for (const [id, { isTimed }] of flights) if (isTimed) await until(`the timer of ${id}`, () => hasTimer(id));
    await member.kill();
    for (const [id, { made }] of flights) assert.deepEqual({ id, made: world.effects(`${id}.`) }, { id, made });
    const earlier = world.effects().length;

    member = await launch({ ...given, root: today });
    await Promise.all(
      flights.map(async ([id, { act, after = [], ends }]) => {
        await act?.(member.ann);
        for (const decision of after) await decide(id, decision);
        assert.deepEqual({ id, ends: (await member.ann.waitForEnd(id, PATIENCE)).status }, { id, ends });
      }),
    );
    for (const [id, { made, toCome, isTimed }] of flights) {
      assert.deepEqual({ id, effects: world.effects(`${id}.`) }, { id, effects: [...made, ...toCome] });
      if (isTimed) assert.ok(calledAt.get(toCome[0]!)! >= began + WINDOW_MS, `${id} went on before its time.`);
      // The sweep would start a new run for a task whose old one had broken, so the task's end alone shows too little.
      const run = runs.get(id)!;
      await until(`the run of ${id} to close`, async () => (await run.describe()).closeTime !== undefined);
      const events = (await run.fetchHistory()).events ?? [];
      const failures = events.flatMap((event) => event.workflowTaskFailedEventAttributes?.failure?.message ?? []);
      assert.deepEqual({ id, failures: failures.filter((text) => text !== 'UnhandledCommand') }, { id, failures: [] });
      const { status } = await run.describe();
      assert.equal(status.name, FLIGHTS[id]!.ends === 'failed' ? 'FAILED' : 'COMPLETED', `The run of ${id}`);
    }
    assert.ok((await member.ann.verifyAudit()).intact, 'The audit does not verify.');
    const later = world.effects().length - earlier;
    return `${dialect}: ${flights.length} tasks ended. ${earlier} effects before the upgrade and ${later} after, each once.`;
  } finally {
    await member.kill();
    provider.stop();
    await connection.close();
  }
}

const git = (...args: string[]) => execFileSync('git', args, { cwd: today, stdio: 'inherit' });
const folder = mkdtempSync(join(tmpdir(), 'belayer-released-'));
try {
  const released = join(folder, RELEASED);
  git('worktree', 'add', '--quiet', '--detach', released, RELEASED);
  try {
    // Today's dependencies include all of the release's.
    symlinkSync(join(today, 'node_modules'), join(released, 'node_modules'), 'junction');
    execFileSync(process.execPath, ['scripts/build.mjs'], { cwd: released, stdio: 'inherit' });
    const rig = await startRig([...DIALECTS]);
    try {
      for (const dialect of DIALECTS) console.log(await upgrade(rig, dialect, released));
    } finally {
      await rig.stop();
    }
  } finally {
    git('worktree', 'remove', '--force', released);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
