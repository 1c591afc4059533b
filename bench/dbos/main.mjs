import { DBOS } from '@dbos-inc/dbos-sdk';
import { place, reach, reached, serve } from '../contender.mjs';

const step = (mark) => DBOS.runStep(async () => reach(mark), { name: 'step' });

const reference = DBOS.registerWorkflow(
  async (id) => {
    for (const name of ['read', 'read', 'read', 'write']) await step(`${name} ${String(id)}`);
    await DBOS.recv('approve', 3600);
    await step(`effect ${String(id)}`);
  },
  { name: 'reference' },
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
  reads,
});
