// What the commands that settle a request share.
import type { Client } from '../../client/client.ts';
import type { Decision } from '../../core/api/inputs.ts';
import type { Offer } from '../../core/api/outlook.ts';
import type { RequestView } from '../../core/api/requests.ts';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { BelayerError, refuse } from '../../core/errors/refusal.ts';
import { offerFor } from '../../core/view/offers.ts';
import { withKeptTask } from '../connect/embedded.ts';
import { isEditPending } from '../follow/gate.ts';
import { follow } from '../follow/index.ts';
import { leftOutLine, reviewedAgain } from '../follow/leave-out.ts';
import { EXIT, exitCodeOfTask } from '../process/exit.ts';
import { print, printJson } from '../process/output.ts';
import { hintFor, type Hint } from '../render/hint.ts';
import { blocks, commands, para, prose, type Line } from '../render/layout.ts';
import { bold } from '../render/paint.ts';
import { decisionLines, moreNeededLines, requestLines } from '../render/request.ts';
import { heldUpLines } from '../render/task.ts';
import { delegation, type DelegateOptions } from './command.ts';

export interface DecideOptions extends DelegateOptions {
  digest?: string;
  follow?: boolean;
}

/** How long an edit that leaves items out waits to show the request for the rest. */
const REVIEW_MS = 10_000;

const SAID: Partial<Record<Decision['action'], string>> = {
  approve: 'Approved',
  reject: 'Rejected',
  edit: 'Edited',
  answer: 'Answered',
};

/** A task's id is never taken for its open request, which may have changed since the person looked. */
export async function findRequest(client: Client, id: string, hint: Hint, user?: string): Promise<RequestView> {
  try {
    return await client.request(id, { on_behalf_of: user });
  } catch (error) {
    if (!(error instanceof BelayerError) || error.code !== 'not_found') throw error;
    const task = await client.task(id).catch(() => undefined);
    if (task === undefined) throw error;
    const remedy = task.request
      ? `Its open request is ${task.request.id}. Read it with "${hint('inbox', task.request.id)}".`
      : `It has no open request. See "${hint('status', task.id)}".`;
    return refuse('bad_request', `${task.id} is a task, not a request.`, remedy);
  }
}

async function sequelLines(
  client: Client,
  options: DecideOptions,
  task: TaskView,
  settled: RequestView,
  isPending: boolean,
): Promise<Line[]> {
  const hint = hintFor(options);
  if (isPending) return blocks(heldUpLines(task), commands([['To see what becomes of it', hint('status', task.id)]]));
  if (task.request?.id === settled.id) return moreNeededLines(task.request);
  if (task.request !== null) {
    const outlook = await client.outlook(task.id, { on_behalf_of: options.onBehalfOf });
    return blocks(requestLines(task.request), decisionLines(task.request, outlook, hint));
  }
  if (hasEnded(task)) return commands([['To see the report', hint('status', task.id)]]);
  return commands([['To follow the task', hint('status', task.id, ['--follow'])]]);
}

/** Undefined if the server would refuse the action whatever came with it, so that nothing need be typed in vain. */
export async function offerAt(
  client: Client,
  request: RequestView,
  action: Decision['action'],
  { onBehalfOf }: DelegateOptions,
): Promise<Offer | undefined> {
  if (request.status !== 'open') return undefined;
  return offerFor(await client.outlook(request.task, { on_behalf_of: onBehalfOf }), action);
}

type MakeDecision = (request: RequestView, client: Client) => Decision | Promise<Decision>;

/** Sends the decision that `make` gives for a request. Exits 0 once it is taken, whatever becomes of the task. */
export function decide(options: DecideOptions, id: string, make: MakeDecision): Promise<number> {
  return withRequest(options, id, (request, client) => settle(client, options, request, make));
}

/** For a command that has more to do with a request than to `settle` it. */
export async function withRequest(
  options: DecideOptions,
  id: string,
  work: (request: RequestView, client: Client) => Promise<TaskView>,
  worker: boolean | undefined = options.follow,
): Promise<number> {
  const task = await withKeptTask(options, { worker }, async (client) =>
    work(await findRequest(client, id, hintFor(options), options.onBehalfOf), client),
  );
  return options.follow ? exitCodeOfTask(task) : EXIT.done;
}

export async function settle(
  client: Client,
  options: DecideOptions,
  request: RequestView,
  make: MakeDecision,
): Promise<TaskView> {
  const hint = hintFor(options);
  const decision = {
    ...(await make(request, client)),
    digest: options.digest ?? request.digest,
    ...delegation(options),
  };
  const answer = await client.decide(request.id, decision);
  const { leave_out: leftOut } = decision;
  const task = leftOut ? await reviewedAgain(client, answer, request, AbortSignal.timeout(REVIEW_MS)) : answer;
  const isPending = isEditPending(task, request, decision);
  const word = isPending ? 'Edit not yet checked' : (SAID[decision.action] ?? 'Resolved');
  const said = [leftOut ? leftOutLine(leftOut.map(String)) : para(`${bold(`${word}:`)} ${prose(request.summary)}`)];
  if (decision.grant) said.push(...commands([['Such calls now have a grant. To see or revoke it', hint('grants')]]));
  if (!options.follow) {
    if (options.json) printJson(task);
    else print(blocks(said, await sequelLines(client, options, task, request, isPending)));
    return task;
  }
  if (!options.json) print([...said, '']);
  return follow(client, task.id, { json: options.json, hint });
}
