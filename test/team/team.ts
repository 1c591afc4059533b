// A team's own Temporal worker and client, beside Belayer's.
import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import type { DataConverter, Payload } from '@temporalio/common';
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { vi } from 'vitest';
import { unseal } from './codec.ts';

export const workflowsPath = fileURLToPath(new URL('workflows.ts', import.meta.url));
let bundle: ReturnType<typeof bundleWorkflowCode> | undefined;

export async function startTeam(address: string, dataConverter: DataConverter, more: Partial<WorkerOptions> = {}) {
  const connection = await NativeConnection.connect({ address });
  const code =
    more.workflowsPath || more.activities
      ? {}
      : { workflowBundle: await (bundle ??= bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('WARN') })) };
  const worker = await Worker.create({ connection, taskQueue: 'team', dataConverter, ...code, ...more });
  const running = worker.run();
  const client = new Client({ connection, dataConverter });
  const events = async (id: string, run?: string) => (await client.workflow.getHandle(id, run).fetchHistory()).events!;
  return {
    client,
    events,
    begin: (type: string, workflowId: string, args: unknown[], options = {}) =>
      client.workflow.start(type, { workflowId, taskQueue: 'team', args, ...options }),
    /** To its first or its last workflow task. */
    async reset(workflowId: string, to: 'first' | 'last') {
      const completed = async () =>
        (await events(workflowId)).filter((each) => each.workflowTaskCompletedEventAttributes);
      await vi.waitUntil(async () => (await completed()).length > 0, { timeout: 30_000 });
      const tasks = await completed();
      await client.workflowService.resetWorkflowExecution({
        namespace: 'default',
        workflowExecution: { workflowId },
        workflowTaskFinishEventId: tasks.at(to === 'first' ? 0 : -1)!.eventId,
        requestId: crypto.randomUUID(),
        reason: 'test',
      });
    },
    async stop() {
      worker.shutdown();
      await running;
      await connection.close();
    },
  };
}

/** All the text in a history: as it is stored, or as someone with the codec's key reads it. */
export function textIn(value: unknown, hasKey: boolean): string {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (typeof value !== 'object' || value === null) return String(value);
  const opened = hasKey && 'data' in value && value.data instanceof Uint8Array ? unseal(value as Payload) : value;
  return Object.values(opened)
    .map((inner) => textIn(inner, hasKey))
    .join(' ');
}
