// A plain Temporal worker, whose activity makes the same call as Belayer's tools.
import { fileURLToPath } from 'node:url';
import { cancellationSignal } from '@temporalio/activity';
import { NativeConnection, Worker } from '@temporalio/worker';
import { serve } from './child.ts';
import type { MemberSetup } from './member-main.ts';
import { send } from './tools.ts';
import { arm } from './traps.ts';

const commands = {
  arm,
  async work(place: MemberSetup) {
    const pay = (task: string) =>
      send(place, 'apply', { task, step: 'b', idempotencyKey: task, signal: cancellationSignal() });
    const worker = await Worker.create({
      connection: await NativeConnection.connect(place.temporal),
      taskQueue: 'control',
      workflowsPath: fileURLToPath(new URL('control-workflow.ts', import.meta.url)),
      activities: { pay },
    });
    void worker.run();
  },
};
export type ControlCommands = typeof commands;
serve(commands);
