// What large content, long plans and long sessions cost, at a size and at ten times that. See docs/evidence.md.
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineTool } from 'belayer';
import { startTestStack } from 'belayer/testing';
import Database from 'libsql';
import { z } from 'zod';

const MB = 1_000_000;
/** The steps that are timed. */
const TIMED = 40;

const prose = (bytes) =>
  randomBytes(bytes / 2)
    .toString('hex')
    .replace(/(.{6})./g, '$1 ');
const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const cpuMs = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1000;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** The process's CPU time at each call of a timed tool. */
let ticks = [];
async function tick({ pause = 0 }) {
  ticks.push(cpuMs());
  await sleep(pause);
}
const msPerTick = () => median(ticks.slice(1).map((at, index) => at - ticks[index]));

const tool = (name, effect, shape, more) =>
  defineTool({ name, description: name, effect, input: z.object(shape), ...more });
const config = {
  tools: [
    tool('send', 'irreversible', { body: z.string() }, { apply: () => null }),
    tool('fetch', 'read', { bytes: z.number() }, { untrusted: true, apply: ({ bytes }) => ({ text: prose(bytes) }) }),
    tool('tick', 'read', { pause: z.number().optional() }, { apply: tick }),
    tool('save', 'write', { path: z.string() }, { facts: ({ path }) => ({ paths: [path] }), apply: tick, undo() {} }),
  ],
  policy: { soft_window: '0s' },
};

const folder = mkdtempSync(join(tmpdir(), 'belayer-bench-'));
process.env.TMPDIR = folder;
const stack = await startTestStack(config);
const client = stack.client();
const ledger = new Database(
  join(
    folder,
    readdirSync(folder, { recursive: true }).find((name) => name.endsWith('ledger.db')),
  ),
);
const pragma = (name) => ledger.prepare(`pragma ${name}`).all()[0][name];
const storedBytes = () => (pragma('page_count') - pragma('freelist_count')) * pragma('page_size');
const get = (path, signal) =>
  fetch(`${stack.url}/v1/${path}`, { headers: { authorization: `Bearer ${stack.token}` }, signal });
const bytesOf = async (path) => (await (await get(path)).arrayBuffer()).byteLength;

/** Runs a plan until its timed steps have been called, and looks at no view meanwhile. */
async function timed(steps, session) {
  ticks = [];
  const { id } = await client.submit({ apply: true, session, plan: { steps } });
  while (ticks.length < TIMED) await sleep(200);
  return { id, ms: msPerTick() };
}

async function parameters(scale) {
  const [session, before] = [`large-${scale}`, storedBytes()];
  for (const body of times(3, () => prose(scale * 0.5 * MB))) {
    const { id } = await client.submit({
      apply: true,
      session,
      plan: { steps: [{ tool: 'send', parameters: { body } }] },
    });
    await client.waitForRequest(id);
  }
  return {
    'Stored for a parameter of 0.5 or 5 MB, MB': (storedBytes() - before) / 3 / MB,
    'A page of three such tasks in full, MB': (await bytesOf(`tasks?session=${session}`)) / MB,
    'The same with view=summary, KB': (await bytesOf(`tasks?session=${session}&view=summary`)) / 1000,
  };
}

async function results(scale) {
  const fetches = times(6 * scale, () => ({ tool: 'fetch', parameters: { bytes: 5 * MB } }));
  const { ms } = await timed([...fetches, ...times(TIMED, () => ({ tool: 'tick' }))]);
  return { 'A step after 6 or 60 results of 5 MB, CPU ms': ms };
}

async function streams(scale, view) {
  const over = new AbortController();
  let bytes = 0;
  const listen = async () => {
    for await (const chunk of (await get(`events?${view}`, over.signal)).body) bytes += chunk.length;
  };
  const listening = Promise.allSettled(times(20, listen));
  const { id, ms } = await timed(times(100 * scale, () => ({ tool: 'tick', parameters: { pause: 300 } })));
  const sent = bytes / ticks.length;
  over.abort();
  await listening;
  await client.cancel(id);
  await client.waitForEnd(id);
  const what = `20 streams of ${view || 'whole tasks'} on 100 or 1,000 steps`;
  return { [`${what}, KB a step`]: sent / 1000, [`${what}, CPU ms a step`]: ms };
}

async function session(scale) {
  const name = `reads-${scale}`;
  const steps = times(20 * scale, () => ({ tool: 'fetch', parameters: { bytes: 0.1 * MB } }));
  await client.waitForEnd((await client.submit({ apply: true, session: name, plan: { steps } })).id);
  const { ms } = await timed(
    times(TIMED, (index) => ({ tool: 'save', parameters: { path: `notes/day${index}.txt` } })),
    name,
  );
  return { 'A write after 20 or 200 untrusted results of 100 KB, CPU ms': ms };
}

const PARTS = {
  parameters,
  results,
  summaries: (scale) => streams(scale, 'view=summary'),
  streams: (scale) => streams(scale, ''),
  session,
};
const shown = (value) => value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
try {
  const idle = () => timed(times(TIMED, () => ({ tool: 'tick' })));
  for (let round = 0; round < 5; round += 1) await idle();
  console.log(`A step with nothing before it takes ${shown((await idle()).ms)} ms of CPU.\n`);
  console.log('| Measure | Smaller | Ten times that | Ratio |');
  for (const part of chosen) {
    const [small, large] = [await PARTS[part](1), await PARTS[part](10)];
    for (const [name, value] of Object.entries(small))
      console.log(`| ${name} | ${shown(value)} | ${shown(large[name])} | ${shown(large[name] / value)} |`);
  }
} finally {
  ledger.close();
  await stack.stop();
  rmSync(folder, { recursive: true, force: true });
}
