import type { Client } from '../../client/client.ts';
import type { Decision } from '../../core/api/inputs.ts';
import type { RequestView } from '../../core/api/requests.ts';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { BelayerError, refuse } from '../../core/errors/refusal.ts';
import { offerFor } from '../../core/view/offers.ts';
import { isInteractive, print, printJson } from '../process/output.ts';
import { onStop } from '../process/signals.ts';
import type { Hint } from '../render/hint.ts';
import { moreNeededLines } from '../render/request.ts';
import { nextChange } from './changes.ts';
import { askAtGate, send, type GateMemory } from './gate.ts';
import { story } from './story.ts';
import { waitLive } from './wait.ts';

/** A command that was not told to stay sits out no wait that is meant to last longer. */
const LONG_WAIT_MS = 10 * 60_000;

interface FollowOptions {
  /** Decides each request once it has been shown. Default: ask in a terminal, and otherwise return. */
  answer?: (request: RequestView) => Decision | Promise<Decision>;
  /** Go on following through a long wait and, with nobody to ask, while others decide. Default false. */
  wait?: boolean;
  /** Ask nothing, and print only the last version of the task. Default false. */
  json?: boolean;
  /** Show the plan once it is built. Default: only if it comes up for review. */
  showPlan?: boolean;
  /** Spells the commands to give next. */
  hint: Hint;
}

/** A check, a lock, a limit and an accepted call are work under way. In a terminal, so is an event: it may come at once. */
function isLongWait({ held_up: held }: TaskView, live: boolean): boolean {
  if (held?.kind !== 'time' && (held?.kind !== 'event' || live)) return false;
  return held.until === null || Date.parse(held.until) - Date.now() > LONG_WAIT_MS;
}

/** Someone who has approved for one rule can have a turn in the list of another. */
async function isAskedAgain(client: Client, request: RequestView): Promise<boolean> {
  if (!request.approvers.some(({ stage }) => stage)) return false;
  return offerFor(await client.outlook(request.task), 'approve') !== undefined;
}

/**
 * Shows a task's progress, its gates and its report. Returns the task when it ends, when it needs a person and there
 * is none to ask, when a long wait begins, or on Ctrl-C, which changes nothing.
 */
export async function follow(client: Client, taskId: string, options: FollowOptions): Promise<TaskView> {
  const { answer, wait = false, json = false, showPlan = false, hint } = options;
  const live = !json && isInteractive();
  const narrator = json
    ? { tell: async () => {}, close: async (last: TaskView) => printJson(last) }
    : story(client, { hint, live, showPlan });
  const stop = onStop();
  const memory: GateMemory = {};
  let decided: string | undefined;

  async function advance(task: TaskView): Promise<TaskView | undefined> {
    const { request } = task;
    const isDue =
      request !== null && (request.id !== decided || (live && !answer && (await isAskedAgain(client, request))));
    if (isDue && (answer !== undefined || live)) {
      decided = request.id;
      const later = answer
        ? await send(client, request, await answer(request))
        : await askAtGate(client, task, request, stop.signal, memory);
      if (later?.request?.id === request.id && !json) print(moreNeededLines(later.request));
      return later;
    }
    if (!wait && isLongWait(task, live)) return undefined;
    if (live) return waitLive(client, task, stop.signal);
    const needsSomeone = request !== null || task.status === 'halted';
    return needsSomeone && !wait ? undefined : nextChange(client, task, stop.signal);
  }

  let task: TaskView | undefined;
  try {
    task = await client.task(taskId);
    for (;;) {
      await narrator.tell(task);
      const later: TaskView | undefined = hasEnded(task) || stop.signal.aborted ? undefined : await advance(task);
      if (later === undefined) break;
      task = later;
    }
    await narrator.close(task);
    return task;
  } catch (error) {
    if (task === undefined || !(error instanceof BelayerError) || error.code !== 'unavailable') throw error;
    // Running the plan again would make a second task.
    const again = hint('status', taskId, ['--follow']);
    return refuse('unavailable', error.message, `The task is kept. To go on with it: ${again}`);
  } finally {
    stop.release();
  }
}
