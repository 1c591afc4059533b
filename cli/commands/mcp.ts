import { Option } from 'commander';
import { connect } from '../../client/index.ts';
import { check } from '../../core/errors/problem.ts';
import { orRefuse } from '../../core/errors/refusal.ts';
import { durationSchema } from '../../core/values/duration.ts';
import { findServer, serverOfDev, type Server } from '../connect/connection.ts';
import { act, clientCommand, type ClientOptions } from '../options/command.ts';
import { onStop } from '../process/signals.ts';

interface Options extends ClientOptions {
  user?: string;
  agent?: string;
  wait: string;
  names: 'dotted' | 'plain';
}

export const mcp = clientCommand('mcp', {
  summary: 'Offer the tools to an agent, over MCP on standard input and output',
  more: 'Each call is guarded, and the agent has no way to approve. If no dev is running, one runs inside this command.',
  examples: ['mcp --url https://belayer.example.com --token "$BOT_TOKEN"', 'mcp --config belayer.config.ts'],
})
  .option('--user <user>', 'for a service: whom the calls are for')
  .option('--agent <agent>', "for a service: call under this agent's manifest")
  .option('--wait <duration>', 'how long a call waits before it answers pending', '25s')
  .addOption(
    new Option('--names <style>', 'how tools are listed: orders_refund, or orders.refund')
      .choices(['plain', 'dotted'])
      .default('plain'),
  )
  .action(
    act(async (options: Options) => {
      const { user, agent, config, data } = options;
      const waitMs = orRefuse(check(durationSchema, options.wait, ['--wait']), 'bad_request', 'The command');
      const { serveMcp } = await import('../../runtime/mcp-stdio.ts');
      const stop = onStop();
      const serve = ({ url, token }: Server): Promise<void> => {
        const routes = connect({ url, token, via: 'mcp' });
        const plainNames = options.names === 'plain';
        return serveMcp({ routes, secret: token, url, terms: { user, agent }, waitMs, plainNames }, stop.signal);
      };
      const running = await findServer(options);
      if (running) return serve(running);

      const { startDev } = await import('../../runtime/dev/start.ts');
      const dev = await startDev({ config, data, port: 0 });
      try {
        await serve(serverOfDev(dev, options));
      } finally {
        await dev.stop();
      }
    }),
  );
