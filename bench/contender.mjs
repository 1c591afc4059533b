// Each contender is a process of its own, which runs the same measures on request.
import { setTimeout as sleep } from 'node:timers/promises';

export const place = JSON.parse(process.argv[2]);

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function inLanes(count, lanes, work) {
  let taken = 0;
  const lane = async () => {
    while (taken < count) await work((taken += 1));
  };
  await Promise.all(Array.from({ length: lanes }, lane));
}

const waiting = new Map();
/** What a step's body calls, so that the time at which it ran is known. */
export const reach = (mark) => waiting.get(mark)?.();
export const reached = (mark) => new Promise((resolve) => waiting.set(mark, () => (waiting.delete(mark), resolve())));

/** How many calls of a job are under way at once. */
export const AT_ONCE = 32;

let provided = 0;
/** The body of a job's call: a provider that takes this long to answer. */
export async function provide(ms) {
  if (ms > 0) await sleep(ms);
  provided += 1;
}

let ids = 0;
export const newId = () => `t${process.pid}-${(ids += 1)}`;

/**
 * `begin(id)` resolves at the gate, with a function that approves and one that waits for the workflow's end.
 * The last step calls `reach('effect ' + id)`. `beginJob(id, calls, providerMs)` does the same for a job of many calls.
 */
export function serve({ begin, beginJob, reads, ...own }) {
  async function reference(pauseMs = 0) {
    const id = newId();
    let task;
    const toGate = await timed(async () => (task = await begin(id)));
    if (pauseMs > 0) await sleep(pauseMs);
    const effect = reached(`effect ${id}`);
    let approved = Promise.resolve();
    const toEffect = await timed(() => ((approved = task.approve()), effect));
    await approved;
    await task.ended();
    return { id, toGate, toEffect };
  }
  const measures = {
    ...own,
    usage: async () => ({
      bytes: process.memoryUsage.rss(),
      cpuMs: Object.values(process.cpuUsage()).reduce((a, b) => a + b) / 1000,
    }),
    exit: () => process.exit(),
    reference: () => reference(),
    throughput: async (count) => (1000 * count) / (await timed(() => inLanes(count, 32, () => reference()))),
    async latency(count) {
      const runs = [];
      // Untimed pauses keep what is left of one stretch's work out of the next.
      while (runs.length < count) runs.push(await sleep(30).then(() => reference(100)));
      return { toGate: median(runs.map((run) => run.toGate)), toEffect: median(runs.map((run) => run.toEffect)) };
    },
    async job({ calls, providerMs }) {
      const task = await beginJob(newId(), calls, providerMs);
      await sleep(200);
      const before = provided;
      const ms = await timed(() => task.approve().then(task.ended));
      if (provided - before !== calls) throw new Error(`A job of ${calls} calls made ${provided - before}.`);
      return (1000 * calls) / ms;
    },
    reads: (count) => timed(() => reads(newId(), count)),
  };
  process.on('message', ([name, ...args]) => void measures[name](...args).then((value) => process.send({ value })));
  process.once('disconnect', () => process.exit());
  process.send({});
}
