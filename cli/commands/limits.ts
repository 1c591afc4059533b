import { clientFor } from '../connect/connection.ts';
import type { ClientOptions } from '../options/command.ts';
import { showList } from '../process/output.ts';
import { blocks } from '../render/layout.ts';
import { limitLines } from '../render/policy.ts';

interface Options extends ClientOptions {
  user?: string;
  session?: string;
  task?: string;
  agent?: string;
}

export async function limits(options: Options): Promise<void> {
  const { user, session, task, agent } = options;
  const page = await (await clientFor(options)).limits({ user, session, task, agent });
  showList(options, page, 'No limits.', (items) => blocks(...items.map(limitLines)));
}
