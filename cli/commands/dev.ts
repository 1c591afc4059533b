import { existsSync } from 'node:fs';
import { startDev } from '../../runtime/dev/start.ts';
import { createLog } from '../../runtime/monitoring/log.ts';
import type { Globals } from '../options/command.ts';
import { runService } from '../options/service.ts';
import { hintFor } from '../render/hint.ts';
import { commands } from '../render/layout.ts';
import { logLine } from '../render/log.ts';

interface Options extends Globals {
  port?: number;
  worker: boolean;
}

export function dev(options: Options): Promise<void> {
  return runService('Belayer', options, async () => {
    const { config, data, port, worker } = options;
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
          ? ['To run a plan, in another terminal', hint('run', existsSync('plan.yaml') ? 'plan.yaml' : 'PLAN_FILE')]
          : ['Nothing runs until a worker joins', hint('worker')],
      ]),
    };
  });
}
