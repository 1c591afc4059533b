import { connect } from '../../client/index.ts';
import { check } from '../../core/errors/problem.ts';
import { orRefuse } from '../../core/errors/refusal.ts';
import { durationSchema } from '../../core/values/duration.ts';
import { serveMcp } from '../../runtime/mcp-stdio.ts';
import { findServer, serverOfDev, type Server } from '../connect/connection.ts';
import type { ClientOptions } from '../options/command.ts';
import { onStop } from '../process/signals.ts';

interface Options extends ClientOptions {
  user?: string;
  agent?: string;
  wait: string;
  names: 'dotted' | 'plain';
}

export async function mcp(options: Options): Promise<void> {
  const { user, agent, config, data } = options;
  const waitMs = orRefuse(check(durationSchema, options.wait, ['--wait']), 'bad_request', 'The command');
  const stop = onStop();
  const serve = ({ url, token }: Server): Promise<void> => {
    const routes = connect({ url, token, via: 'mcp' });
    const plainNames = options.names === 'plain';
    return serveMcp({ routes, secret: token, url, terms: { user, agent }, waitMs, plainNames }, stop.signal);
  };
  const running = await findServer(options);
  if (running) return serve(running);

  // Loaded here, so that an agent whose Belayer is running does not wait for it.
  const { startDev } = await import('../../runtime/dev/start.ts');
  const dev = await startDev({ config, data, port: 0 });
  try {
    await serve(serverOfDev(dev, options));
  } finally {
    await dev.stop();
  }
}
