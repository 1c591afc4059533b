import { act, command, wholeNumber, type Globals } from '../options/command.ts';
import { runService } from '../options/service.ts';
import { hintFor } from '../render/hint.ts';
import { commands } from '../render/layout.ts';
import { logLine } from '../render/log.ts';

interface Options extends Globals {
  port?: number;
  worker: boolean;
}

export const dev = command('dev', {
  summary: 'Run everything on this machine',
  more: 'Temporal and its UI, the ledger, a worker, the API and a mail catcher, on loopback. All state is kept in the data folder.',
  examples: ['dev', 'dev --port 0 --no-worker --json'],
})
  .option('--port <port>', "the API's port (default: 7411); 0 picks free ports for all parts", wholeNumber(0, 65_535))
  .option('--no-worker', 'leave the work to belayer worker')
  .action(
    act((options: Options) =>
      runService('Belayer', options, async () => {
        const { config, data, port, worker } = options;
        const [{ startDev }, { createLog }] = await Promise.all([
          import('../../runtime/dev/start.ts'),
          import('../../runtime/monitoring/log.ts'),
        ]);
        const forPeople = { write: (json: string) => void process.stderr.write(logLine(json)) };
        const log = createLog('info', process.stderr.isTTY && !options.json ? forPeople : undefined);
        const started = await startDev({ config, data, port, worker, log });
        const hint = hintFor(options);
        return {
          ...started,
          extras: [
            ['Inbox', started.token === null ? started.url : `${started.url}/#token=${started.token}`],
            ['Caught mail', started.mailUrl],
            ['Data', data],
          ],
          next: commands([
            worker
              ? ['To run a plan, in another terminal', hint('run', 'plan.yaml')]
              : ['Nothing runs until a worker joins', hint('worker')],
          ]),
        };
      }),
    ),
  );
