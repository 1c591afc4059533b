import type { Client } from '../../client/client.ts';
import { collect } from '../../core/api/pages.ts';
import type { RequestView } from '../../core/api/requests.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { clientFor } from '../connect/connection.ts';
import type { ClientOptions } from '../options/command.ts';
import { findRequest } from '../options/decision.ts';
import { print, printJson, show, showList } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { blocks, commands } from '../render/layout.ts';
import { inboxLines } from '../render/lists.ts';
import { decisionLines, requestLines, revealedLines } from '../render/request.ts';
import { heldUpLines } from '../render/task.ts';

interface Options extends ClientOptions {
  status: RequestView['status'];
  kind?: RequestView['kind'];
  task?: string;
  user?: string;
  limit: number;
  reveal?: boolean;
}

async function showOne(client: Client, options: Options, id: string): Promise<void> {
  const hint = hintFor(options);
  const request = await findRequest(client, id, hint);
  if (options.reveal) {
    const revealed = await client.reveal(request.id);
    return show(options, revealed, () => revealedLines(revealed));
  }
  if (options.json) return printJson(request);
  const task = await client.task(request.task);
  const next =
    request.status === 'open'
      ? blocks(heldUpLines(task), decisionLines(request, await client.outlook(task.id), hint))
      : [];
  print(blocks(requestLines(task.request?.id === request.id ? task.request : request), next));
}

export async function inbox(options: Options, id: string | undefined): Promise<void> {
  const client = await clientFor(options);
  if (id !== undefined) return showOne(client, options, id);
  if (options.reveal)
    refuse('bad_request', '--reveal is for one request.', 'Give its id: belayer inbox REQUEST --reveal');
  const { status, kind, task, user, limit } = options;
  const filter = { status, kind, task, user };
  if (options.json) return printJson(await collect((paging) => client.requests({ ...filter, ...paging }), limit));
  const page = await collect((paging) => client.requests({ ...filter, ...paging, view: 'summary' }), limit);
  showList(options, page, `No ${status} requests.`, (requests) => {
    const named = requests.length === 1 ? requests[0]?.id : undefined;
    const read = hintFor(options)('inbox', named ?? 'REQUEST');
    return blocks(inboxLines(requests), commands([[`To read ${named ? 'it' : 'one'} in full`, read]]));
  });
}
