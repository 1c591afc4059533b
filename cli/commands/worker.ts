import { findDev } from '../../runtime/dev/file.ts';
import { act, wholeNumber } from '../options/command.ts';
import { runService, processCommand, type Service, type ProcessOptions } from '../options/service.ts';

interface Options extends ProcessOptions {
  host: string;
  port?: number;
  slots?: number;
}

async function startWorker(options: Options): Promise<Service> {
  const { data, host, port, temporalAddress: address, namespace, taskQueue, publicUrl } = options;
  const { startBesideDev, startService } = await import('../../runtime/start-service.ts');
  const dev = address === undefined ? await findDev(data) : undefined;
  const parts = {
    data,
    worker: true,
    slots: options.slots,
    server: false,
    probes: port === undefined ? undefined : { host, port },
    temporal: dev
      ? { address: dev.temporalAddress, namespace: 'default', taskQueue, security: { tls: false } }
      : { address, namespace, taskQueue },
    publicUrl: publicUrl ?? dev?.url,
  };
  const started = await (dev ? startBesideDev(dev, options.config, parts) : startService(options.config, parts));
  return { ...started, url: dev?.url ?? null, temporalUi: dev?.temporalUi ?? null };
}

export const worker = processCommand('worker', {
  summary: 'Run the workflows and the tools',
  more: 'If a dev owns the data folder, the worker joins it, with its Temporal, its mail catcher and its config.',
  examples: ['worker --temporal-address temporal.internal:7233', 'worker --data .belayer'],
})
  .option('--port <port>', 'serve /healthz, /readyz and /metrics on this port', wholeNumber(0, 65_535))
  .option(
    '--slots <count>',
    'calls at once, of all tools together; default: BELAYER_SLOTS, else 200',
    wholeNumber(1, 10_000),
  )
  .option('--host <address>', 'the address for --port', '127.0.0.1')
  .action(act((options: Options) => runService('The worker', options, () => startWorker(options))));
