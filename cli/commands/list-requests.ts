import type { Client } from '../../client/client.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { RequestSummary } from '../../core/api/summaries.ts';
import { collectCounted, describeQueue, loadQueue, type QueueFilter } from '../../core/view/queue.ts';
import type { ClientOptions } from '../options/command.ts';
import { print, printJson, showList } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { blocks, commands, para, type Line } from '../render/layout.ts';
import { inboxLines } from '../render/lists.ts';
import { bold, dim } from '../render/paint.ts';

interface Options extends ClientOptions, QueueFilter {
  status: RequestView['status'];
  limit: number;
}

function howToRead(options: Options, requests: RequestSummary[]): Line[] {
  const named = requests.length === 1 ? requests[0]?.id : undefined;
  return commands([[`To read ${named ? 'it' : 'one'} in full`, hintFor(options)('inbox', named ?? 'REQUEST')]]);
}

async function listOpen(client: Client, options: Options, filter: QueueFilter): Promise<void> {
  const { limit } = options;
  const queue = await loadQueue((part) => client.requests(part), filter, limit);
  const yours = queue.yours.slice(0, limit);
  const others = queue.others.slice(0, limit - yours.length);
  if (queue.total === 0) return print([para('No open requests.')]);
  const rest = queue.total - yours.length - others.length;
  print(
    blocks(
      [para(describeQueue(queue))],
      inboxLines(yours),
      others.length > 0 && yours.length > 0 ? [bold('Waiting for others')] : [],
      inboxLines(others),
      rest > 0 ? [para(dim(`${rest} more ${rest === 1 ? 'is' : 'are'} not shown. Raise --limit to see all.`))] : [],
      howToRead(options, [...yours, ...others]),
    ),
  );
}

/** Open requests come in the order of the inbox. Settled ones, and JSON, come as the API gives them: oldest first. */
export async function listRequests(client: Client, options: Options): Promise<void> {
  const { status, kind, task, user, limit } = options;
  const filter = { status, kind, task, user };
  if (options.json)
    return printJson(await collectCounted((paging) => client.requests({ ...filter, ...paging }), limit));
  if (status === 'open') return listOpen(client, options, { kind, task, user });
  const page = await collectCounted((paging) => client.requests({ ...filter, ...paging, view: 'summary' }), limit);
  showList(options, page, `No ${status} requests.`, (all) => blocks(inboxLines(all), howToRead(options, all)));
}
