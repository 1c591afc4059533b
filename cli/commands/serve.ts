import { act, wholeNumber } from '../options/command.ts';
import { runService, processCommand, type ProcessOptions } from '../options/service.ts';

interface Options extends ProcessOptions {
  host: string;
  port: number;
}

export const serve = processCommand('serve', {
  summary: 'Run the HTTP API',
  more: 'It refuses to start unless the config has principals to authenticate.',
  examples: ['serve --host 0.0.0.0 --public-url https://belayer.example.com'],
})
  .option('--host <address>', 'the address to listen on', '127.0.0.1')
  .option('--port <port>', 'the port; 0 picks a free one', wholeNumber(0, 65_535), 7411)
  .action(
    act((options: Options) =>
      runService('The server', options, async () => {
        const { config, data, host, port, temporalAddress: address, namespace, taskQueue, publicUrl } = options;
        const { startService } = await import('../../runtime/start-service.ts');
        const started = await startService(config, {
          data,
          worker: false,
          server: { host, port },
          temporal: { address, namespace, taskQueue },
          publicUrl,
        });
        return { ...started, url: started.url ?? null, temporalUi: null };
      }),
    ),
  );
