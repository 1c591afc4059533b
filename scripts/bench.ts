// npm run bench [-- speed | storage | memory | profile | search | gate].
// Starts the servers, and lets the contenders in bench/ take turns.
import { execSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import type { ProcessMark } from '../runtime/process/mark.ts';
import { readState } from '../runtime/process/state-file.ts';
import { startAll, type Defer } from '../runtime/process/unwind.ts';
import { startTemporal } from '../runtime/temporal/embedded.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { searchTimes } from './bench-search.ts';
import { sharesOf } from './cpu-profile.ts';

type Ask = <T = number>(measure: string, argument?: number) => Promise<T>;
type Launch = (file: string, more?: object, execArgv?: string[]) => Promise<Ask>;

interface Stage {
  launch: Launch;
  defer: Defer;
  address: string;
  folder: string;
}

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
const shown = (value: number): string => value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2);
const row = (...cells: (string | number)[]): void =>
  console.log(`| ${cells.map((cell) => (typeof cell === 'number' ? shown(cell) : cell)).join(' | ')} |`);

/** Linux counts a process's time in hundredths of a second. */
function temporalCpuMs(folder: string): number {
  const pid = readState<ProcessMark>(join(folder, 'temporal.json'))?.pid;
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

async function speed({ launch, defer, address, folder }: Stage): Promise<void> {
  execSync('npm install --no-package-lock --ignore-scripts --no-audit --no-fund', {
    cwd: 'bench/dbos',
    stdio: 'ignore',
  });
  const postgres = await startPostgres({ durable: true });
  defer(() => postgres.stop());
  const contenders = [
    await launch('belayer'),
    await launch('plain'),
    await launch('dbos/main', { postgres: postgres.url }),
  ];
  const taken = new Map<string, number[][]>();
  for (const ask of contenders) await ask('throughput', 200).then(() => ask('reads', 100));
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const turn of contenders.keys()) {
      const index = (turn + round) % contenders.length;
      const ask = contenders[index] as Ask;
      const note = (name: string, value: number): void => {
        const lists = taken.get(name) ?? contenders.map((): number[] => []);
        taken.set(name, lists).get(name)?.[index]?.push(value);
      };
      const cpuMs = async (): Promise<[number, number]> => [
        (await ask<{ cpuMs: number }>('usage')).cpuMs,
        temporalCpuMs(folder),
      ];
      const before = await cpuMs();
      note('reference tasks/s, 32 at a time', await ask('throughput', 192));
      const after = await cpuMs();
      note('CPU ms a task, in Node', (after[0] - before[0]) / 192);
      note("CPU ms a task, in Temporal's server", (after[1] - before[1]) / 192);
      await sleep(2000);
      const { toGate, toEffect } = await ask<{ toGate: number; toEffect: number }>('latency', 21);
      note('submit → gate, ms', toGate);
      note('approve → effect, ms', toEffect);
      note('a plan of 100 reads, ms', await ask('reads', 100));
    }
  }
  row('Measure', 'Belayer', 'Plain Temporal', 'DBOS', '÷ plain', '÷ DBOS', 'Belayer, range');
  for (const [name, lists] of taken) {
    const [own = 0, plain = 0, dbos = 0] = lists.map(median);
    row(
      name,
      own,
      plain,
      dbos,
      own / plain,
      own / dbos,
      `${shown(Math.min(...(lists[0] ?? [])))}–${shown(Math.max(...(lists[0] ?? [])))}`,
    );
  }
  const connection = await Connection.connect({ address });
  defer(() => connection.close());
  const [own, plain] = contenders as [Ask, Ask];
  const events = async (ask: Ask): Promise<string> =>
    String(
      (await new Client({ connection }).workflow.getHandle((await ask<{ id: string }>('reference')).id).describe())
        .historyLength,
    );
  row('history events', await events(own), await events(plain));
  const [short, long]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    short.push((await own('reads', 100)) / 100);
    long.push((await own('reads', 1000)) / 1000);
  }
  row('ms a step at 100 steps, at 1,000, and their ratio', median(short), median(long), median(long) / median(short));
}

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
  const loads = { throughput: [150, 150], reads: Array<number>(20).fill(100), latency: [25, 25] };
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

const PARTS = { speed, storage, memory, profile, search, gate };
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
