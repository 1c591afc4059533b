import { startService } from '../../runtime/start-service.ts';
import { runService, type ProcessOptions } from '../options/service.ts';

interface Options extends ProcessOptions {
  host: string;
  port: number;
}

export function serve(options: Options): Promise<void> {
  return runService('The server', options, async () => {
    const { config, data, host, port, temporalAddress: address, namespace, taskQueue, publicUrl } = options;
    const started = await startService(config, {
      data,
      worker: false,
      server: { host, port },
      temporal: { address, namespace, taskQueue },
      publicUrl,
    });
    return { ...started, url: started.url ?? null, temporalUi: null };
  });
}
