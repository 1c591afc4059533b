import type { Client } from '../../client/client.ts';
import type { Outlook } from '../../core/api/outlook.ts';
import { hasEnded, type TaskView } from '../../core/api/views.ts';
import { print } from '../process/output.ts';
import { cancelHint } from '../render/cancel.ts';
import type { Hint } from '../render/hint.ts';
import { commands, para, type Line } from '../render/layout.ts';
import { offerLines } from '../render/offers.ts';
import { planLines } from '../render/plan.ts';
import { decisionLines, requestLines } from '../render/request.ts';
import { haltLines, heldUpLines, isBuilt, reportLines, stagedStep, waitLines } from '../render/task.ts';
import { progress } from './progress.ts';

interface Story {
  /** Prints what is new in this version of the task. */
  tell(task: TaskView): Promise<void>;
  /** Prints the report, or else where the task was left and how to go on. */
  close(task: TaskView): Promise<void>;
}

export function closingLines(task: TaskView, outlook: Outlook, hint: Hint): Line[] {
  if (hasEnded(task) && task.report !== null) return reportLines(task, task.report, outlook, hint);
  if (task.request !== null) {
    return [para(`Task ${task.id} is waiting for a decision.`), ...decisionLines(task.request, outlook, hint)];
  }
  const staged = stagedStep(task);
  const state = task.status === 'waiting' ? 'goes on waiting' : 'goes on';
  const goesOn = `Task ${task.id} ${state}${staged ? `: step ${staged.step} still runs when its window ends` : ''}.`;
  return [
    ...(task.status === 'halted' ? haltLines(task, hint) : [para(goesOn)]),
    ...waitLines(task, outlook, hint),
    ...commands([['To follow it', hint('status', task.id, ['--follow'])]]),
    ...offerLines(outlook, [
      task.status === 'rolling_back'
        ? ['cancel', 'To stop undos that a person asked for', hint('cancel', task.id, ['--no-rollback'])]
        : ['cancel', 'To cancel it', cancelHint(task, hint)],
    ]),
  ];
}

/** A task as it unfolds. Nothing is said twice, and nothing printed is changed, so it reads the same in a log. */
export function story(
  client: Client,
  { hint, live, showPlan }: { hint: Hint; live: boolean; showPlan: boolean },
): Story {
  const news = progress(hint, live);
  let owesPlan = showPlan;
  let shownRequest: string | undefined;
  let shownWait = '';
  let shownEvent: string | undefined;
  let last: 'nothing' | 'steps' | 'block' = 'nothing';
  const say = (kind: 'steps' | 'block', lines: Line[]): void => {
    if (lines.length === 0) return;
    const joins = last === 'nothing' || (last === 'steps' && kind === 'steps');
    print(joins ? lines : ['', ...lines]);
    last = kind;
  };
  return {
    async tell(task) {
      const request = task.request?.id === shownRequest ? null : task.request;
      shownRequest = task.request?.id;
      if (owesPlan && isBuilt(task)) {
        // A review holds the plan.
        if (request?.kind !== 'plan') say('block', planLines(task));
        owesPlan = false;
      }
      say('steps', news(task, !live && stagedStep(task) ? await client.outlook(task.id) : undefined));
      if (request !== null) say('block', requestLines(request));
      // With `live` the spinner says this, unless a prompt takes its place.
      const held = task.held_up;
      if (held === null) shownWait = '';
      // During each try of a check, its words lack what the last one found.
      else if (request !== null || (!live && !shownWait.startsWith(held.message))) {
        say('block', heldUpLines(task));
        shownWait = held.message;
      }
      if (live && held?.event !== undefined && held.event !== shownEvent)
        say('block', waitLines(task, await client.outlook(task.id), hint));
      shownEvent = held?.event;
    },
    async close(task) {
      // The spinner that said what it waits for has been wiped.
      if (live && task.request === null) say('block', heldUpLines(task));
      say('block', closingLines(task, await client.outlook(task.id), hint));
    },
  };
}
