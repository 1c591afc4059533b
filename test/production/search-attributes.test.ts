import { Client, Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { start } from '../../runtime/start.ts';
import { startTemporal } from '../../runtime/temporal/embedded.ts';
import { folderWith } from '../support/folder.ts';
import { createWorld, step } from '../support/world.ts';

// The development server reads past its cache unless it is told not to. A cluster never does.
const AS_A_CLUSTER = ['--dynamic-config-value', 'system.forceSearchAttributesCacheRefreshOnRead=false'];

test("the worker that registers the search attributes writes them once the cluster's cache has them", async () => {
  const [data, namespace] = [folderWith(), 'fresh'];
  const temporal = await startTemporal({ data, port: 0, uiPort: false, args: AS_A_CLUSTER });
  onTestFinished(() => temporal.stop());
  const { address } = temporal;
  const connection = await Connection.connect({ address });
  onTestFinished(() => connection.close());
  await connection.workflowService.registerNamespace({ namespace, workflowExecutionRetentionPeriod: msToTs('1 day') });
  const { workflow } = new Client({ connection, namespace });
  await expect.poll(() => workflow.count()).toMatchObject({ count: 0 });

  const options = { data, database: false, temporal: { address, namespace }, log: pino({ level: 'silent' }) } as const;
  const belayer = await start({ tools: createWorld().tools }, options);
  onTestFinished(() => belayer.stop());

  async function statusOfNewTask(): Promise<unknown> {
    const { id } = await belayer.client().submit({ apply: true, plan: { steps: [step('read', 'a')] } });
    await belayer.client().waitForEnd(id);
    await workflow.getHandle(id).result();
    return (await workflow.getHandle(id).describe()).typedSearchAttributes.get({
      name: 'BelayerStatus',
      type: 'KEYWORD',
    });
  }
  await expect.poll(statusOfNewTask, { interval: 500, timeout: 90_000 }).toBe('completed');
});
