import { DBOS } from '@dbos-inc/dbos-sdk';
import { AT_ONCE, inLanes, place, provide, reach, reached, serve } from '../contender.mjs';

const step = (mark) => DBOS.runStep(async () => reach(mark), { name: 'step' });

const reference = DBOS.registerWorkflow(
  async (id) => {
    for (const name of ['read', 'read', 'read', 'write']) await step(`${name} ${String(id)}`);
    await DBOS.recv('approve', 3600);
    await step(`effect ${String(id)}`);
  },
  { name: 'reference' },
);

const job = DBOS.registerWorkflow(
  async (calls, providerMs) => {
    await DBOS.recv('approve', 3600);
    await inLanes(calls, AT_ONCE, () => DBOS.runStep(() => provide(providerMs), { name: 'provide' }));
  },
  { name: 'job' },
);

const reads = DBOS.registerWorkflow(
  async (id, count) => {
    for (let i = 0; i < count; i += 1) await step(`read ${String(id)}`);
  },
  { name: 'reads' },
);

DBOS.setConfig({ name: 'bench', systemDatabaseUrl: place.postgres, logLevel: 'error', runAdminServer: false });
await DBOS.launch();

serve({
  async begin(id) {
    const [handle] = await Promise.all([
      DBOS.startWorkflow(reference, { workflowID: id })(id),
      reached(`write ${String(id)}`),
    ]);
    return { approve: () => DBOS.send(id, true, 'approve'), ended: () => handle.getResult() };
  },
  async beginJob(id, calls, providerMs) {
    const handle = await DBOS.startWorkflow(job, { workflowID: id })(calls, providerMs);
    return { approve: () => DBOS.send(id, true, 'approve'), ended: () => handle.getResult() };
  },
  reads,
});
