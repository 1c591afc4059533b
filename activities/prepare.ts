import type { User } from '../core/policy/user.ts';
import type { Reply } from '../core/protocol.ts';
import { followersOf } from '../core/task/batch.ts';
import { focusOf } from '../core/task/focus.ts';
import { next, runFrom } from '../core/task/next.ts';
import type { Task } from '../core/task/types.ts';
import type { Outcome } from '../ledger/run.ts';
import { ifDue, reply, type Context } from './context.ts';
import { claimAndAct } from './effect.ts';
import { examine } from './examine.ts';

/** No further step is begun after this, so that the workflow gets to hear its signals. */
const RUN_MS = 1000;

export function prepare(context: Context): Promise<Reply> {
  return ifDue(context, 'prepare', async (task) => {
    const first = focusOf(task);
    const run = new Set((first ? runFrom(task, first) : []).map(({ index }) => index));
    const mayGoOn = ({ task: later, now, mustWake }: Outcome): boolean =>
      !mustWake &&
      !context.stopping.aborted &&
      performance.now() - context.startedAt < RUN_MS &&
      next(later, now).kind === 'prepare' &&
      run.has(focusOf(later)?.index ?? -1);
    const profile = await context.ledger.settings.user(task.user);
    let outcome = await prepareStep(context, task, profile);
    while (mayGoOn(outcome))
      outcome = await prepareStep({ ...context, dispatch: outcome.task.dispatch }, outcome.task, profile);
    return reply(context, outcome);
  });
}

/** A step that needs neither a person nor a window is claimed and made at once. */
async function prepareStep(context: Context, task: Task, profile: User): Promise<Outcome> {
  const step = focusOf(task);
  const steps = step ? [step, ...followersOf(task, step)] : [];
  const examined = await Promise.all(steps.map((each) => examine(context, task, each)));
  return claimAndAct(context, { type: 'prepare', dispatch: context.dispatch, examined }, profile);
}
