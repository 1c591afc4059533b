import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { AT_ONCE, place, provide, reach, reached, serve } from './contender.mjs';

const { address } = place;
const taskQueue = 'plain';
Runtime.install({ logger: new DefaultLogger('ERROR') });
const worker = await Worker.create({
  connection: await NativeConnection.connect({ address }),
  taskQueue,
  workflowsPath: fileURLToPath(new URL('plain-workflows.mjs', import.meta.url)),
  activities: { step: async (mark) => reach(mark), provide },
});
void worker.run();
const { workflow } = new Client({ connection: await Connection.connect({ address }) });

serve({
  async begin(id) {
    // It counts as at its gate as soon as the write has run, which is a little before its workflow is.
    const [handle] = await Promise.all([
      workflow.start('reference', { workflowId: id, taskQueue, args: [id] }),
      reached(`write ${id}`),
    ]);
    return { approve: () => handle.signal('approve'), ended: () => handle.result() };
  },
  async beginJob(id, calls, providerMs) {
    const handle = await workflow.start('job', { workflowId: id, taskQueue, args: [calls, AT_ONCE, providerMs] });
    return { approve: () => handle.signal('approve'), ended: () => handle.result() };
  },
  reads: (id, count) => workflow.execute('reads', { workflowId: id, taskQueue, args: [id, count] }),
});
