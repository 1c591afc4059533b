import { clientFor } from '../connect/connection.ts';
import type { ClientOptions } from '../options/command.ts';
import { show, showList } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { blocks } from '../render/layout.ts';
import { agentLines } from '../render/policy.ts';

export async function listAgents(options: ClientOptions): Promise<void> {
  const page = await (await clientFor(options)).agents();
  showList(options, page, 'The policy has no agents.', (items) =>
    blocks(...items.map((agent) => agentLines(agent, hintFor(options)))),
  );
}

export async function acceptAgent(options: ClientOptions & { digest?: string }, id: string): Promise<void> {
  const agent = await (await clientFor(options)).acceptAgent(id, { digest: options.digest });
  show(options, agent, () => agentLines(agent, hintFor(options)));
}
