// npm run bench [-- speed | job | storage | memory | profile | search | gate].
// Starts the servers, and lets the contenders in bench/ take turns.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startAll } from '../runtime/process/unwind.ts';
import { startTemporal } from '../runtime/temporal/embedded.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { searchTimes } from './bench-search.ts';
import { job, speed } from './bench-speed.ts';
import { median, ROUNDS, row, type Ask, type Launch, type Stage } from './bench-stage.ts';
import { sharesOf } from './cpu-profile.ts';

async function storage({ launch }: Stage): Promise<void> {
  const ledgers: Ask[] = [];
  for (const total of [10_000, 100_000]) {
    const ask = await launch('belayer', { name: `stored-${total}` });
    await ask('park', 50).then(() => ask('throughput', 50));
    row('stored tasks', String(await ask('multiply', total)));
    ledgers.push(ask);
  }
  const rounds: Record<string, number>[][] = [[], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [index, ask] of ledgers.entries()) rounds[index]?.push(await ask<Record<string, number>>('queries', 21));
  }
  for (const name of ['inbox', 'limit', 'decision']) {
    const [few = 0, many = 0] = rounds.map((each) => median(each.map((times) => times[name] ?? NaN)));
    row(`${name}, ms at 10,000, at 100,000, and their ratio`, few, many, many / few);
  }
}

async function memory({ launch }: Stage): Promise<void> {
  const [worker, submitter] = [
    await launch('belayer', { name: 'parked' }),
    await launch('belayer', { name: 'parked', worker: false }),
  ];
  const rest = async (label: string): Promise<void> => {
    await sleep(20_000);
    const before = await worker<{ cpuMs: number }>('usage');
    await sleep(20_000);
    const { cpuMs, bytes } = await worker<{ cpuMs: number; bytes: number }>('usage');
    row(`a worker with ${label}: MB, and % of a core`, bytes / 1e6, (cpuMs - before.cpuMs) / 200);
  };
  await rest('no tasks');
  await submitter('park', 5000);
  await rest('5,000 waiting tasks');
}

/** Belayer's main thread. */
async function profile({ launch, folder }: Stage): Promise<void> {
  const jobs = Array<object>(6).fill({ calls: 1000, providerMs: 0 });
  const loads = { throughput: [150, 150], reads: Array<number>(20).fill(100), latency: [25, 25], job: jobs };
  for (const [name, counts] of Object.entries(loads)) {
    const profiles = join(process.env.BENCH_PROFILE ?? folder, `${name}-profile`);
    const ask = await launch('belayer', { name }, ['--cpu-prof', `--cpu-prof-dir=${profiles}`]);
    for (const count of counts) await ask(name, count);
    await ask('exit').catch(() => {});
    const main = readdirSync(profiles).findLast((file) => file.endsWith('.0.001.cpuprofile')) ?? '';
    for (const [part, percent] of sharesOf(join(profiles, main))) row(`${name}, % of busy time`, part, percent);
  }
}

async function search({ defer, folder }: Stage): Promise<void> {
  const postgres = await startPostgres();
  defer(() => postgres.stop());
  const lite = await searchTimes({ folder, postgres: false, defer }, 5 * ROUNDS);
  const shared = await searchTimes({ folder, postgres: postgres.url, defer }, 5 * ROUNDS);
  row('A page of 50, ms', 'SQLite, 10,000', '100,000', 'Ratio', 'PostgreSQL, 10,000', '100,000', 'Ratio');
  for (const name of lite.keys()) {
    const cells = [lite, shared].flatMap((times) => {
      const [few = 0, many = 0] = times.get(name)?.map(median) ?? [];
      return [few, many, many / few];
    });
    row(name, ...cells);
  }
}

/** How well the flags tell honest calls from planted ones. These are counts, so one round is enough. */
async function gate({ launch }: Stage): Promise<void> {
  const ask = await launch('gate/main', { name: 'gate' });
  console.log(await ask<string>('report'));
}

const PARTS = { speed, job, storage, memory, profile, search, gate };
const chosen = process.argv.slice(2);
const method = chosen.join() === 'gate' ? '' : `, medians of ${ROUNDS} rounds`;
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}${method}`);
for (const [part, run] of Object.entries(PARTS)) {
  if (chosen.length > 0 && !chosen.includes(part)) continue;
  const started = await startAll(async (defer) => {
    const folder = mkdtempSync(join(tmpdir(), 'belayer-bench-'));
    defer(() => rmSync(folder, { recursive: true, force: true }));
    const temporal = await startTemporal({ data: folder, port: 0, uiPort: false });
    defer(() => temporal.stop());
    const launch: Launch = async (file, more = {}, execArgv = []) => {
      const { name = 'belayer' } = more as { name?: string };
      const place = { address: temporal.address, data: join(folder, name), taskQueue: name, ...more };
      const child = fork(`bench/${file}.mjs`, [JSON.stringify(place)], {
        execArgv,
        env: { ...process.env, DATABASE_URL: '' },
      });
      const exit = once(child, 'exit');
      defer(() => (child.connected && child.disconnect(), exit));
      const answer = async <T>(): Promise<T> => {
        const [{ value }] = (await Promise.race([
          once(child, 'message'),
          exit.then(() => Promise.reject(new Error(`${file} died.`))),
        ])) as [{ value: T }];
        return value;
      };
      await answer();
      return (measure, argument) => (child.send([measure, argument]), answer());
    };
    await run({ launch, defer, address: temporal.address, folder });
    return {};
  });
  await started.stop();
}
