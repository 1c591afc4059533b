import { clientFor } from '../connect/connection.ts';
import { act, clientCommand, command, withList, type ClientOptions } from '../options/command.ts';
import { show, showList } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { blocks } from '../render/layout.ts';
import { agentLines } from '../render/policy.ts';

const list = command('list', {
  summary: 'Show what each agent may do, and what it asks for',
  examples: ['agents list'],
}).action(
  act(async (options: ClientOptions) => {
    const page = await (await clientFor(options)).agents();
    showList(options, page, 'The policy has no agents.', (items) =>
      blocks(...items.map((agent) => agentLines(agent, hintFor(options)))),
    );
  }),
);

const accept = command('accept', {
  summary: 'Let a manifest that widens take effect',
  more: 'Needs the role operator.',
  examples: ['agents accept support-bot'],
})
  .argument('<agent>', "the agent's id")
  .option('--digest <digest>', 'refuse unless it is still the manifest that agents list showed')
  .action(
    act(async (options: ClientOptions & { digest?: string }, id: string) => {
      const agent = await (await clientFor(options)).acceptAgent(id, { digest: options.digest });
      show(options, agent, () => agentLines(agent, hintFor(options)));
    }),
  );

export const agents = withList(
  clientCommand('agents', {
    summary: 'List agents, and accept a wider manifest',
    examples: ['agents', 'agents accept support-bot'],
  }),
  list,
  accept,
);
