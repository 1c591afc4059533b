import { clientFor } from '../connect/connection.ts';
import { act, clientCommand, type ClientOptions } from '../options/command.ts';
import { show } from '../process/output.ts';
import { gateHealthLines } from '../render/policy.ts';

export const gateHealth = clientCommand('gate-health', {
  summary: 'Show how requests are decided, and warn of rubber-stamping',
  examples: ['gate-health --window 7d'],
})
  .option('--window <duration>', 'how far back to look', '30d')
  .action(
    act(async (options: ClientOptions & { window: string }) => {
      const health = await (await clientFor(options)).gateHealth({ window: options.window });
      show(options, health, () => gateHealthLines(health));
    }),
  );
