// What a set costs at 1,000 calls and at 10,000. The worker is a process of its own, and this one is the server and the
// approver, who looks at the task twice a second throughout. See docs/evidence.md.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { defineTool } from 'belayer';
import { start } from 'belayer/runtime';
import { destination, pino } from 'pino';
import { z } from 'zod';

const [address, data, role] = process.argv.slice(2);
const cpuMs = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1000;

const paid = new Map();
const config = {
  tools: [
    defineTool({
      name: 'list',
      description: 'Lists orders',
      effect: 'read',
      input: z.object({ batch: z.string(), length: z.int() }),
      apply: ({ batch, length }) => ({
        orders: Array.from({ length }, (_, i) => ({
          id: `${batch}-${i}`,
          email: `${batch}-${i}@example.com`,
          cents: 1 + (i % 4),
        })),
      }),
    }),
    defineTool({
      name: 'pay',
      description: 'Pays an order back',
      effect: 'irreversible',
      input: z.object({ order: z.string(), to: z.string(), cents: z.int() }),
      facts: ({ to, cents }) => ({ recipients: [to], amount: { minor: cents, currency: 'USD' } }),
      preview: ({ order }) => ({ summary: `Pay back ${order}` }),
      apply: ({ order }) => ({ times: paid.set(order, (paid.get(order) ?? 0) + 1).get(order) }),
    }),
  ],
  policy: {
    cancel_window: '0s',
    limits: [{ id: 'payments', tools: ['pay'], per: 'user', window: '1h', max_calls: 1_000_000 }],
    breakers: [{ id: 'spike', tools: ['pay'], max_calls: 50, max_failures: 5 }],
  },
};
const log = pino(destination({ dest: join(data, `${process.pid}.log`), sync: true }));
const belayer = await start(config, { data, worker: role === 'worker', temporal: { address }, log });

if (role === 'worker') {
  process.on('message', () => {
    const counts = [...paid.values()];
    paid.clear();
    process.send({
      cpuMs: cpuMs(),
      peakMb: process.resourceUsage().maxRSS / 1024,
      once: counts.filter((n) => n === 1).length,
    });
  });
  process.on('disconnect', () => void belayer.stop().then(() => process.exit()));
  process.send({});
} else {
  await compare();
  await belayer.stop();
}

async function compare() {
  const connection = await Connection.connect({ address });
  const temporal = new Client({ connection });
  const shown = (value) => value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2);
  console.log('| Measure | 1,000 | 10,000 | Ratio |');
  for (const concurrency of [16, 1]) {
    const worker = fork(import.meta.filename, [address, data, 'worker']);
    const ask = async () => (worker.send({}), (await once(worker, 'message'))[0]);
    await once(worker, 'message');
    // The first run warms the worker up, and is not counted.
    const runs = [];
    for (const length of [1000, 1000, 10_000]) runs.push(await measure(temporal, ask, length, concurrency));
    const [, small, large] = runs;
    for (const [name, value] of Object.entries(small))
      console.log(
        `| ${concurrency} at a time: ${name} | ${shown(value)} | ${shown(large[name])} | ${shown(large[name] / value)} |`,
      );
    if (concurrency === 1) {
      const began = performance.now();
      const { report } = await belayer.client().waitForEnd((await submit(10_001, 1)).id);
      console.log(`\n10,001 items end after ${shown(performance.now() - began)} ms: ${report.message}`);
    }
    worker.disconnect();
    await once(worker, 'exit');
  }
  await connection.close();
}

function submit(length, concurrency) {
  const pay = { order: { $ref: 'item.id' }, to: { $ref: 'item.email' }, cents: { $ref: 'item.cents' } };
  const steps = [
    { id: 'hit', tool: 'list', parameters: { batch: Math.random().toString(36).slice(2, 8), length } },
    {
      id: 'all',
      for_each: { $ref: 'hit.orders' },
      key: 'id',
      concurrency,
      steps: [{ id: 'pay', tool: 'pay', parameters: pay }],
    },
  ];
  return belayer.client().submit({ apply: true, plan: { steps } });
}

async function measure(temporal, ask, length, concurrency) {
  const client = belayer.client();
  const [before, began, ownCpuMs] = [await ask(), performance.now(), cpuMs()];
  let task = await submit(length, concurrency);
  const request = await client.waitForRequest(task.id);
  const reviewMs = performance.now() - began;
  let viewBytes = JSON.stringify(await client.task(task.id)).length;
  await client.decide(request.id, { action: 'approve', phrase: request.phrase });
  const ended = temporal.workflow.getHandle(task.id).result();
  for (let isOver = false; !isOver;) {
    isOver = await Promise.race([ended.then(() => true), sleep(500, false)]);
    task = await client.task(task.id);
    viewBytes = Math.max(viewBytes, JSON.stringify(task).length);
  }
  const [wallMs, after] = [performance.now() - began, await ask()];
  if (task.status !== 'completed' || after.once !== length)
    throw new Error(`${after.once} of ${length} were paid once.`);
  return {
    'ms a call, from submission to end': wallMs / length,
    'of that, until the review opens': reviewMs / length,
    "the worker's CPU ms a call": (after.cpuMs - before.cpuMs) / length,
    "the server's CPU ms a call": (cpuMs() - ownCpuMs) / length,
    "the worker's peak memory, MB": after.peakMb,
    'the largest task view, KB': viewBytes / 1000,
    'history events': (await temporal.workflow.getHandle(task.id).describe()).historyLength,
  };
}
