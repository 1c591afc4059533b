import type { Outlook } from '../../core/api/outlook.ts';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { withAnyBelayer } from '../connect/embedded.ts';
import { built } from '../follow/changes.ts';
import { closingLines } from '../follow/story.ts';
import { readSubmission, type SubmitOptions } from '../options/submit.ts';
import { EXIT, exitCodeOfTask } from '../process/exit.ts';
import { print, printJson } from '../process/output.ts';
import { hintFor, type Hint } from '../render/hint.ts';
import { blocks, type Line } from '../render/layout.ts';
import { planLines } from '../render/plan.ts';
import { decisionLines, requestLines } from '../render/request.ts';
import { isBuilt } from '../render/task.ts';

function lines(task: TaskView, outlook: Outlook, hint: Hint): Line[] {
  const { request } = task;
  if (request?.kind !== 'plan') {
    const stuck = request?.kind === 'stalled' ? requestLines(request) : [];
    return blocks(isBuilt(task) ? planLines(task) : [], stuck, closingLines(task, outlook, hint));
  }
  return blocks(requestLines(request), decisionLines(request, outlook, hint));
}

export async function plan(options: SubmitOptions, path: string | undefined): Promise<number> {
  const submit = await readSubmission(path, options);
  const task = await withAnyBelayer(options, async (client) => {
    const shown = await built(client, await submit(client));
    if (options.json) printJson(shown);
    else print(lines(shown, await client.outlook(shown.id), hintFor(options)));
    return shown;
  });
  return hasEnded(task) || !isBuilt(task) ? exitCodeOfTask(task) : EXIT.done;
}
