// Starts the team's workflow for a case and a customer, and waits for its result.
import { Client, Connection, WorkflowFailedError } from '@temporalio/client';
import { dataConverter } from './codec.ts';
import type { suspectFraud } from './workflows.ts';

const [caseId = 'C1', customer = 'sam'] = process.argv.slice(2);
const connection = await Connection.connect({ address: process.env.TEMPORAL_ADDRESS ?? '127.0.0.1:7233' });
try {
  const { workflow } = new Client({ connection, dataConverter });
  const handle = await workflow.start<typeof suspectFraud>('suspectFraud', {
    workflowId: `case-${caseId}`,
    taskQueue: 'fraud',
    args: [caseId, customer],
  });
  console.log(`The workflow ${handle.workflowId} waits for a person to approve the task freeze-${caseId}.`);
  console.log('Its result:', await handle.result());
} catch (error) {
  if (!(error instanceof WorkflowFailedError)) throw error;
  console.error(error.cause?.message ?? error.message);
  process.exitCode = 1;
} finally {
  await connection.close();
}
