import type { Client } from '@temporalio/client';
import { NativeConnection, Worker, type NativeConnectionOptions } from '@temporalio/worker';
import type { Logger } from 'pino';
import { Capacity, DEFAULT_SLOTS } from '../activities/capacity.ts';
import { createActivities } from '../activities/index.ts';
import { catchStrays } from '../activities/strays.ts';
import type { Workflows } from '../client/temporal.ts';
import { HEARTBEAT_MS, type Reply } from '../core/protocol.ts';
import { traitsOf } from '../core/tool/catalogue.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { fitting } from './fitting.ts';
import { sendNotices } from './notices.ts';
import { lookForRestore, watchForRestore } from './restores.ts';
import { installRuntime, sdkLogger } from './sdk-log.ts';
import { sweep } from './sweep.ts';
import { tidy } from './tidy.ts';

interface WorkerOptions {
  ledger: Ledger;
  workflows: Workflows;
  connection: NativeConnectionOptions;
  clientOn(connection: NativeConnection): Client;
  namespace: string;
  taskQueue: string;
  searchable: () => boolean;
  publicUrl: string | undefined;
  log: Logger;
  slots: number | undefined;
}

/** For activities that run no tool, such as those that find that a tool has no room. */
const SPARE_SLOTS = 50;

export interface RunningWorker {
  isRunning(): boolean;
  /** Resolves if it stops without being told to. */
  broken: Promise<void>;
  /** Lets the calls under way end and be recorded. */
  stop(): Promise<void>;
}

export async function startWorker(options: WorkerOptions): Promise<RunningWorker> {
  const { ledger, workflows, namespace, taskQueue, log, slots = DEFAULT_SLOTS } = options;
  const logger = sdkLogger(log);
  installRuntime(logger);
  const [stopping, stopped] = [new AbortController(), new AbortController()];
  const { catalogue } = ledger.settings;
  const timeouts = [...[...catalogue.values()].map(traitsOf), ...(catalogue.absent ?? [])].map(
    (each) => each.timeoutMs,
  );
  // A dry run, then the call, then its record.
  const graceMs = 2 * Math.max(0, ...timeouts) + 10_000;

  const handedOver = new Map<string, Promise<Reply>>();
  catchStrays();

  const [fitted] = await Promise.all([
    fitting(ledger.settings.temporal, logger),
    lookForRestore(ledger, workflows.runs),
  ]);
  const connection = await NativeConnection.connect(options.connection);
  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue,
    ...fitted,
    activities: createActivities({
      ...options,
      capacity: new Capacity(slots),
      handedOver,
      marksIn: (id, run) => workflows.runs.marksIn(id, run),
      suspects: { turn: Promise.resolve() },
      earlierMarks: (id, run) => workflows.runs.earlierMarks(id, run),
      wake: (task) => workflows.wakeSoon(task),
      wakeNow: (task) => workflows.wake(task),
      startOf: (task) => workflows.startOf(task),
      heedParent: (task, cancelled) => workflows.heedParent(task, cancelled),
      stopping: stopping.signal,
      stopped: stopped.signal,
    }),
    maxConcurrentActivityTaskExecutions: slots + SPARE_SLOTS,
    shutdownGraceTime: graceMs,
    maxHeartbeatThrottleInterval: HEARTBEAT_MS,
    // Waiting tasks cost no memory beyond these, and a dead worker's tasks move on after a second.
    maxCachedWorkflows: 200,
    stickyQueueScheduleToStartTimeout: '1s',
  }).catch(async (error: unknown) => {
    await connection.close();
    throw error;
  });
  const running = worker
    .run()
    .catch((error: unknown) => log.error({ cause: String(error) }, 'The worker has stopped.'));
  workflows.useWorker(options.clientOn(connection));
  const sweeping = sweep(ledger, workflows, log, stopping.signal);
  const watching = watchForRestore(ledger, workflows.runs, stopping.signal);
  const tidying = tidy(ledger, stopping.signal);
  const telling = sendNotices(ledger, options.publicUrl, stopping.signal);

  return {
    isRunning: () => worker.getState() === 'RUNNING',
    broken: new Promise((resolve) => void running.then(() => stopping.signal.aborted || resolve())),
    async stop() {
      stopping.abort();
      workflows.useWorker(undefined);
      if (worker.getState() === 'RUNNING') worker.shutdown();
      const giveUp = setTimeout(() => stopped.abort(), graceMs);
      await Promise.all([running, telling, sweeping, watching, tidying]);
      await Promise.allSettled(handedOver.values());
      await workflows.settled();
      clearTimeout(giveUp);
      stopped.abort();
      await connection.close();
    },
  };
}
