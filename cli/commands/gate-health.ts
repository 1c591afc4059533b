import { clientFor } from '../connect/connection.ts';
import type { ClientOptions } from '../options/command.ts';
import { show } from '../process/output.ts';
import { gateHealthLines } from '../render/policy.ts';

export async function gateHealth(options: ClientOptions & { window: string }): Promise<void> {
  const health = await (await clientFor(options)).gateHealth({ window: options.window });
  show(options, health, () => gateHealthLines(health));
}
