import type { Client } from '../../client/client.ts';
import { collect } from '../../core/api/pages.ts';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { withKeptTask } from '../connect/embedded.ts';
import { follow } from '../follow/index.ts';
import type { ClientOptions } from '../options/command.ts';
import { exitCodeOfTask } from '../process/exit.ts';
import { print, printJson } from '../process/output.ts';
import { hintFor, type Hint } from '../render/hint.ts';
import { blocks, type Line } from '../render/layout.ts';
import { offerLines } from '../render/offers.ts';
import { planLines } from '../render/plan.ts';
import { decisionLines, requestLines } from '../render/request.ts';
import { itemCommands } from '../render/set.ts';
import {
  decidedLines,
  haltLines,
  heldUpLines,
  overviewLines,
  reportLines,
  stagedStep,
  waitLines,
  windowCommands,
} from '../render/task.ts';

interface Options extends ClientOptions {
  follow?: boolean;
  plan?: boolean;
}

async function lines(client: Client, task: TaskView, withPlan: boolean, hint: Hint): Promise<Line[]> {
  const { request, report } = task;
  const outlook = await client.outlook(task.id);
  if (request?.kind === 'plan') return blocks(requestLines(request), decisionLines(request, outlook, hint));
  const staged = stagedStep(task);
  const requests = await collect((paging) => client.requests({ task: task.id, view: 'summary', ...paging }));
  return blocks(
    withPlan ? planLines(task) : [],
    overviewLines(task, withPlan, hint),
    decidedLines(requests.items),
    [...heldUpLines(task), ...waitLines(task, outlook, hint)],
    haltLines(task, hint),
    staged ? offerLines(outlook, windowCommands(task, staged, hint)) : [],
    request ? blocks(requestLines(request), decisionLines(request, outlook, hint)) : [],
    report && hasEnded(task) ? reportLines(task, report, outlook, hint) : request?.set ? [] : itemCommands(task, hint),
  );
}

export async function status(options: Options, id: string): Promise<number> {
  const { json, plan = false } = options;
  const hint = hintFor(options);
  const task = await withKeptTask(options, { worker: options.follow }, async (client) => {
    if (options.follow) return follow(client, id, { json, wait: true, showPlan: plan, hint });
    const found = await client.task(id);
    if (json) printJson(found);
    else print(await lines(client, found, plan, hint));
    return found;
  });
  return exitCodeOfTask(task);
}
