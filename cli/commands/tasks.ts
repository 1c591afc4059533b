import { collect } from '../../core/api/pages.ts';
import type { TaskSearch } from '../../core/api/search.ts';
import type { TaskStatus } from '../../core/api/views.ts';
import { clientFor } from '../connect/connection.ts';
import type { ClientOptions } from '../options/command.ts';
import { printJson, showList } from '../process/output.ts';
import { taskListLines } from '../render/lists.ts';

interface Options extends ClientOptions, Omit<TaskSearch, 'q'> {
  search?: string;
  status?: TaskStatus;
  user?: string;
  session?: string;
  limit: number;
}

export async function tasks(options: Options): Promise<void> {
  const { status, user, session, search, tool, since, until, limit } = options;
  const client = await clientFor(options);
  const filter = { status, user, session, q: search, tool, since, until };
  if (options.json) return printJson(await collect((paging) => client.tasks({ ...filter, ...paging }), limit));
  const page = await collect((paging) => client.tasks({ ...filter, ...paging, view: 'summary' }), limit);
  showList(
    options,
    page,
    search === undefined ? 'No tasks.' : 'No task matches. Every word must be there, and whole.',
    taskListLines,
  );
}
