// Belayer beside plain Temporal and DBOS. Each is a process of its own, and they take turns.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import type { ProcessMark } from '../runtime/process/mark.ts';
import { readState } from '../runtime/process/state-file.ts';
import { startPostgres } from '../test/support/postgres.ts';
import { median, ROUNDS, row, shown, type Ask, type Stage } from './bench-stage.ts';

type Contenders = Record<string, Ask>;
type Measures = Record<string, number>;

const TASKS = 192;

/** Linux counts a process's time in hundredths of a second. */
function temporalCpuMs(folder: string): number {
  const pid = readState<ProcessMark>(join(folder, 'temporal.json'))?.pid;
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  return 10 * (Number(fields[11]) + Number(fields[12]));
}

/** The two peers, and the PostgreSQL server that DBOS uses. */
async function peersOn({
  launch,
  defer,
}: Stage): Promise<{ peers: Contenders & { 'Plain Temporal': Ask }; postgres: string }> {
  execSync('npm install --no-package-lock --ignore-scripts --no-audit --no-fund', {
    cwd: 'bench/dbos',
    stdio: 'ignore',
  });
  const postgres = await startPostgres({ durable: true });
  defer(() => postgres.stop());
  const peers = {
    'Plain Temporal': await launch('plain'),
    DBOS: await launch('dbos/main', { postgres: postgres.url }),
  };
  return { peers, postgres: postgres.url };
}

/** Prints each contender's median and range, with its ratios to the peers' medians. */
async function compare(contenders: Contenders, measure: (ask: Ask) => Promise<Measures>): Promise<void> {
  const entries = Object.entries(contenders);
  const taken = new Map(entries.map(([name]): [string, Measures[]] => [name, []]));
  for (let round = 0; round < ROUNDS; round += 1) {
    const first = round % entries.length;
    for (const [name, ask] of [...entries.slice(first), ...entries.slice(0, first)])
      taken.get(name)?.push(await measure(ask));
  }
  row('Measure', 'Contender', 'Median', 'Range', '÷ plain', '÷ DBOS');
  for (const what of Object.keys([...taken.values()][0]?.[0] ?? {})) {
    const valuesOf = (name: string): number[] => taken.get(name)?.map((each) => each[what] ?? NaN) ?? [];
    for (const name of taken.keys()) {
      const values = valuesOf(name);
      const ratios = ['Plain Temporal', 'DBOS'].map((peer) => median(values) / median(valuesOf(peer)));
      row(what, name, median(values), `${shown(Math.min(...values))}–${shown(Math.max(...values))}`, ...ratios);
    }
  }
}

export async function speed(stage: Stage): Promise<void> {
  const { launch, defer, address, folder } = stage;
  const { peers } = await peersOn(stage);
  const own = await launch('belayer');
  const contenders = {
    Belayer: own,
    'Belayer over HTTP': await launch('belayer', { name: 'http', http: true }),
    ...peers,
  };
  for (const ask of Object.values(contenders)) await ask('throughput', 200).then(() => ask('reads', 100));
  await compare(contenders, async (ask) => {
    const cpuMs = async (): Promise<[number, number]> => [
      (await ask<{ cpuMs: number }>('usage')).cpuMs,
      temporalCpuMs(folder),
    ];
    const before = await cpuMs();
    const perSecond = await ask('throughput', TASKS);
    const after = await cpuMs();
    await sleep(2000);
    const { toGate, toEffect } = await ask<{ toGate: number; toEffect: number }>('latency', 21);
    return {
      'reference tasks/s, 32 at a time': perSecond,
      'CPU ms a task, in Node': (after[0] - before[0]) / TASKS,
      "CPU ms a task, in Temporal's server": (after[1] - before[1]) / TASKS,
      'submit → gate, ms': toGate,
      'approve → effect, ms': toEffect,
      'a plan of 100 reads, ms': await ask('reads', 100),
    };
  });

  const connection = await Connection.connect({ address });
  defer(() => connection.close());
  const events = async (ask: Ask): Promise<string> => {
    const { id } = await ask<{ id: string }>('reference');
    return String((await new Client({ connection }).workflow.getHandle(id).describe()).historyLength);
  };
  row('history events, in Belayer and in plain Temporal', await events(own), await events(peers['Plain Temporal']));
  const [short, long]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round += 1) {
    short.push((await own('reads', 100)) / 100);
    long.push((await own('reads', 1000)) / 1000);
  }
  row('ms a step at 100 steps, at 1,000, and their ratio', median(short), median(long), median(long) / median(short));
}

/** One job of irreversible calls, 32 at a time, from its approval to its end. */
export async function job(stage: Stage): Promise<void> {
  const { peers, postgres } = await peersOn(stage);
  const contenders = {
    'Belayer on SQLite': await stage.launch('belayer'),
    'Belayer on PostgreSQL': await stage.launch('belayer', { name: 'shared', database: postgres }),
    ...peers,
  };
  for (const ask of Object.values(contenders)) await ask('job', { calls: 1000, providerMs: 0 });
  await compare(contenders, async (ask) => ({
    'calls/s, of 1,000': await ask('job', { calls: 1000, providerMs: 0 }),
    'calls/s, of 640 that take 200 ms': await ask('job', { calls: 640, providerMs: 200 }),
  }));
}
