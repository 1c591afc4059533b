import { findDev } from '../../runtime/dev-file.ts';
import { act } from '../command.ts';
import { runService, temporalCommand, type Service, type TemporalOptions } from '../service.ts';

async function startWorker(options: TemporalOptions): Promise<Service> {
  const { data, temporalAddress: address, namespace, taskQueue, publicUrl } = options;
  const [{ start }, { loadConfig }, { joinDev }] = await Promise.all([
    import('../../runtime/start.ts'),
    import('../../runtime/load-config.ts'),
    import('../../runtime/dev-config.ts'),
  ]);
  const dev = address === undefined ? await findDev(data) : undefined;
  const started = await start(await (dev ? joinDev(dev, options.config) : loadConfig(options.config)), {
    data,
    database: dev ? false : undefined,
    worker: true,
    server: false,
    temporal: dev
      ? { address: dev.temporalAddress, namespace: 'default', taskQueue }
      : { address, namespace, taskQueue },
    publicUrl: publicUrl ?? dev?.url,
  });
  return { ...started, url: dev?.url ?? null, temporalUi: dev?.temporalUi ?? null };
}

export const worker = temporalCommand('worker', {
  summary: 'Run the workflows and the tools',
  more: 'If a dev owns the data folder, the worker joins it, with its Temporal, its mail catcher and its config.',
  examples: ['worker --temporal-address temporal.internal:7233', 'worker --data .belayer'],
}).action(act((options: TemporalOptions) => runService('The worker', options, () => startWorker(options))));
