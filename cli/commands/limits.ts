import { clientFor } from '../connect/connection.ts';
import { act, clientCommand, type ClientOptions } from '../options/command.ts';
import { showList } from '../process/output.ts';
import { blocks } from '../render/layout.ts';
import { limitLines } from '../render/policy.ts';

interface Options extends ClientOptions {
  user?: string;
  session?: string;
  task?: string;
  agent?: string;
}

export const limits = clientCommand('limits', {
  summary: 'Show each limit, and how much of it is used',
  examples: ['limits', 'limits --user ann --session chat-7'],
})
  .option('--user <user>', 'whose use to show (default: yours)')
  .option('--session <session>', 'for limits per session')
  .option('--task <task>', 'for limits per task')
  .option('--agent <agent>', 'for limits per agent')
  .action(
    act(async (options: Options) => {
      const { user, session, task, agent } = options;
      const page = await (await clientFor(options)).limits({ user, session, task, agent });
      showList(options, page, 'No limits.', (items) => blocks(...items.map(limitLines)));
    }),
  );
