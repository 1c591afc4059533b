import { Option } from 'commander';
import { collect } from '../../core/api/pages.ts';
import { taskStatusSchema, type TaskStatus } from '../../core/api/views.ts';
import { clientFor } from '../connect/connection.ts';
import { act, clientCommand, wholeNumber, type ClientOptions } from '../options/command.ts';
import { showList } from '../process/output.ts';
import { taskListLines } from '../render/lists.ts';

interface Options extends ClientOptions {
  status?: TaskStatus;
  user?: string;
  session?: string;
  limit: number;
}

export const tasks = clientCommand('tasks', {
  summary: 'List tasks, newest first',
  examples: ['tasks', 'tasks --status needs_attention'],
})
  .addOption(new Option('--status <status>', 'only those with this status').choices(taskStatusSchema.options))
  .option('--user <user>', "only this user's")
  .option('--session <session>', "only this session's")
  .option('--limit <count>', 'at most this many', wholeNumber(1), 20)
  .action(
    act(async (options: Options) => {
      const { status, user, session, limit } = options;
      const client = await clientFor(options);
      const page = await collect((paging) => client.tasks({ status, user, session, ...paging }), limit);
      showList(options, page, 'No tasks.', taskListLines);
    }),
  );
