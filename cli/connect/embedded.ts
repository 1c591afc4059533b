import type { Client } from '../../client/client.ts';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { hadDev } from '../../runtime/dev/file.ts';
import type { ClientOptions } from '../options/command.ts';
import { print } from '../process/output.ts';
import { onStop } from '../process/signals.ts';
import { hintFor } from '../render/hint.ts';
import { commands, para } from '../render/layout.ts';
import { dim } from '../render/paint.ts';
import { clientFor, clientOfDev, findClient } from './connection.ts';
import { warnOfStaleConfig } from './stale-config.ts';

type Work = (client: Client) => Promise<TaskView>;

/** Works on a task through the Belayer that is running or, if there is none, through a dev inside this process. */
export async function withAnyBelayer(options: ClientOptions, work: Work): Promise<TaskView> {
  const running = await findClient(options);
  if (running === undefined) return withOwnDev(options, true, work);
  await warnOfStaleConfig(options);
  return work(running);
}

/**
 * The same for a task that exists, so a folder that no dev has used is refused. Only a command that follows the task
 * asks for a `worker`: with one, a step whose window ended meanwhile would go out before a cancel could reach it.
 */
export async function withKeptTask(
  options: ClientOptions,
  { worker = false }: { worker?: boolean },
  work: Work,
): Promise<TaskView> {
  if (!hadDev(options.data)) return work(await clientFor(options));
  const running = await findClient(options);
  return running === undefined ? withOwnDev(options, worker, work) : work(running);
}

async function withOwnDev(options: ClientOptions, worker: boolean, work: Work): Promise<TaskView> {
  const { config, data } = options;
  print([para(dim(`No dev is running with ${data}, so one runs inside this command.`)), ''], process.stderr);
  // Loaded here, as it takes longer than all else that a command does when a dev is running.
  const [{ startDev }, { createLog }] = await Promise.all([
    import('../../runtime/dev/start.ts'),
    import('../../runtime/monitoring/log.ts'),
  ]);
  const stop = onStop();
  try {
    const dev = await startDev({ config, data, port: 0, worker, log: createLog('error') });
    try {
      if (stop.signal.aborted) refuse('cannot_start', 'Interrupted before any work began.', 'Nothing was changed.');
      const task = await work(clientOfDev(dev, options));
      // `apply` starts a dev of its own, so a plan under review needs no warning.
      if (!hasEnded(task) && task.request?.kind !== 'plan') {
        const purpose = 'Belayer stops with this command. The task is kept, and goes on once this is running';
        print(['', ...commands([[purpose, hintFor(options)('dev')]])], process.stderr);
      }
      return task;
    } finally {
      await dev.stop();
    }
  } finally {
    stop.release();
  }
}
