import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { connect } from 'belayer/client';
import { start } from 'belayer/runtime';
import { destination, pino } from 'pino';
import { configFor, jobOf, REFERENCE, submission, TOKEN } from './config.mjs';
import { inLanes, median, newId, place, reach, serve, timed } from './contender.mjs';
import { multiply } from './multiply.mjs';

const { address, data, taskQueue, worker, database, http } = place;
const log = pino(destination({ dest: join(data, `${process.pid}.log`), mkdir: true, sync: true }));
const belayer = await start(
  configFor((id) => reach(`effect ${id}`)),
  {
    data,
    worker,
    database,
    key: database && TOKEN.repeat(2),
    server: http && { port: 0 },
    temporal: { address, taskQueue },
    log,
  },
);
const client = http ? connect({ url: belayer.url, token: TOKEN }) : belayer.client();
const temporal = new Client({ connection: await Connection.connect({ address }) });

async function ended(id) {
  const { status } = await (http ? client.waitForEnd(id) : temporal.workflow.getHandle(id).result());
  if (status !== 'completed') throw new Error(`${id} is ${status}.`);
}

async function toGate(id, tools = REFERENCE) {
  await client.submit(submission(id, tools));
  return client.waitForRequest(id);
}

serve({
  async begin(id) {
    const request = await toGate(id);
    return { approve: () => client.decide(request.id, { action: 'approve' }), ended: () => ended(id) };
  },
  async beginJob(id, calls, providerMs) {
    await client.submit(jobOf(id, calls, providerMs));
    const request = await client.waitForRequest(id);
    return { approve: () => client.decide(request.id, { action: 'approve' }), ended: () => ended(id) };
  },
  async reads(id, count) {
    await client.submit(submission(id, Array(count).fill('read')));
    // Once the task has changed, its workflow exists.
    await client.task(id, { after: 1 });
    await ended(id);
  },
  park: (count) => inLanes(count, 32, () => toGate(newId())),
  multiply: async (total) => multiply(join(data, 'ledger.db'), total),
  async queries(count) {
    const times = { inbox: [], limit: [], decision: [] };
    for (let i = 0; i < count; i += 1) {
      const request = await toGate(newId());
      times.inbox.push(await timed(() => client.requests({ status: 'open', limit: 50 })));
      times.limit.push(await timed(() => client.limits()));
      times.decision.push(await timed(() => client.decide(request.id, { action: 'approve' })));
      await ended(request.task);
    }
    return Object.fromEntries(Object.entries(times).map(([name, each]) => [name, median(each)]));
  },
});
