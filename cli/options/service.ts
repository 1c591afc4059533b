// What `dev`, `worker` and `serve` share: the ready line, and stopping in good order.
import { once } from 'node:events';
import { refuse } from '../../core/errors/refusal.ts';
import { guardProcess } from '../../runtime/process/guard.ts';
import { EXIT } from '../process/exit.ts';
import { print, printJson } from '../process/output.ts';
import { onStop } from '../process/signals.ts';
import { blocks, fields, indent, para, type Field, type Line } from '../render/layout.ts';
import { bold, dim, green } from '../render/paint.ts';
import type { Globals } from './command.ts';

export interface Service {
  url: string | null;
  temporalAddress: string;
  temporalUi: string | null;
  /** More addresses, for people. */
  extras?: Field[];
  next?: Line[];
  probesUrl?: string | null;
  broken?: Promise<void>;
  stop(): Promise<void>;
}

export interface TemporalOptions extends Globals {
  temporalAddress?: string;
  namespace?: string;
  taskQueue?: string;
}

export interface ProcessOptions extends TemporalOptions {
  publicUrl?: string;
}

function announce(title: string, service: Service, { json }: Globals): void {
  const { url, temporalAddress, temporalUi, probesUrl, extras = [], next = [] } = service;
  const metrics = probesUrl ? `${probesUrl}/metrics` : undefined;
  if (json)
    return printJson({
      ready: true,
      url,
      temporal_address: temporalAddress,
      temporal_ui: temporalUi,
      metrics_url: metrics,
    });
  const places = fields([
    ['API', url],
    ['Temporal', temporalAddress],
    ['Temporal UI', temporalUi],
    ['Metrics', metrics],
    ...extras,
  ]);
  print(blocks([para(`${bold(green(`${title} is ready.`))} ${dim('Ctrl-C stops it.')}`)], indent('  ', places), next));
}

/** Runs until a signal comes. A signal during the start is kept for its end, so that no part is left behind. */
export async function runService(title: string, options: Globals, start: () => Promise<Service>): Promise<void> {
  const stop = onStop();
  const service = await start();
  guardProcess();
  if (!stop.signal.aborted) {
    announce(title, service, options);
    await Promise.race([once(stop.signal, 'abort'), ...(service.broken ? [service.broken] : [])]);
  }
  if (!options.json) print([para(dim('Stopping once the calls under way have ended.'))], process.stderr);
  // npm and tsx pass on the Ctrl-C that the terminal has already sent to the whole group, so a quick repeat is an echo.
  setTimeout(() => process.on('SIGINT', () => process.exit(EXIT.error)), 1000).unref();
  const isBroken = !stop.signal.aborted;
  await service.stop();
  if (isBroken) refuse('unavailable', 'The worker stopped by itself.', 'The log says why. Start it again.');
}
