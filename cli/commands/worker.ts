import { findDev } from '../../runtime/dev/file.ts';
import { startBesideDev, startService } from '../../runtime/start-service.ts';
import { runService, type Service, type ProcessOptions } from '../options/service.ts';

interface Options extends ProcessOptions {
  host: string;
  port?: number;
  slots?: number;
}

async function startWorker(options: Options): Promise<Service> {
  const { data, host, port, temporalAddress: address, namespace, taskQueue, publicUrl } = options;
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

export function worker(options: Options): Promise<void> {
  return runService('The worker', options, () => startWorker(options));
}
