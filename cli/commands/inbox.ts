import type { Client } from '../../client/client.ts';
import type { RequestView } from '../../core/api/requests.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { clientFor } from '../connect/connection.ts';
import type { ClientOptions } from '../options/command.ts';
import { findRequest } from '../options/decision.ts';
import { print, printJson, show } from '../process/output.ts';
import { hintFor } from '../render/hint.ts';
import { blocks } from '../render/layout.ts';
import { decisionLines, requestLines, revealedLines } from '../render/request.ts';
import { heldUpLines } from '../render/task.ts';
import { listRequests } from './list-requests.ts';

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
  return listRequests(client, options);
}
