// The team's workers: one for their workflows, and one for the activities on another task queue.
import { fileURLToPath } from 'node:url';
import { NativeConnection, Worker } from '@temporalio/worker';
import * as activities from './activities.ts';
import { dataConverter } from './codec.ts';

const connection = await NativeConnection.connect({ address: process.env.TEMPORAL_ADDRESS ?? '127.0.0.1:7233' });
const workflowsPath = fileURLToPath(new URL('workflows.ts', import.meta.url));
const workers = await Promise.all([
  Worker.create({ connection, dataConverter, taskQueue: 'fraud', workflowsPath }),
  Worker.create({ connection, dataConverter, taskQueue: 'accounts', activities }),
]);
console.log('The workers are ready.');
await Promise.all(workers.map((worker) => worker.run()));
await connection.close();
