import type { User } from '../core/policy/user.ts';
import type { Reply } from '../core/protocol.ts';
import { followersOf } from '../core/task/approval/batch.ts';
import { editedSteps } from '../core/task/approval/check-edit.ts';
import { focusOf, stepAt } from '../core/task/focus.ts';
import { next, runFrom } from '../core/task/next.ts';
import type { Task } from '../core/task/types.ts';
import type { Outcome } from '../ledger/run.ts';
import { command, loadFor, reply, type Context } from './context.ts';
import { dryRun, dryRunAll } from './dry-run.ts';
import { ifDue } from './due.ts';
import { claimAndAct } from './effect.ts';
import { inSlot, Stalled, toolFor, userOf } from './needs.ts';
import { reviewSet } from './review-set.ts';

/** No further step is begun after this, so that the workflow gets to hear its signals. */
const RUN_MS = 1000;

export function prepare(context: Context): Promise<Reply> {
  return ifDue(context, 'prepare', async (task) => {
    const profile = await userOf(context, task);
    if (task.request?.edit) {
      const { edit } = task.request;
      for (const { index } of edit.steps) await loadFor(context, task, stepAt(task, index));
      const dryRuns = await dryRunAll(context, task, editedSteps(task, edit));
      return reply(
        context,
        await command(context, { type: 'check_edit', dispatch: context.dispatch, dryRuns }, { profile }),
      );
    }
    const first = focusOf(task);
    if (first?.set) return reviewSet(context, task, first, profile);
    const run = new Set((first ? runFrom(task, first) : []).map(({ index }) => index));
    const mayGoOn = ({ task: later, now, mustWake }: Outcome): boolean =>
      !mustWake &&
      !context.stopping.aborted &&
      performance.now() - context.startedAt < RUN_MS &&
      next(later, now).kind === 'prepare' &&
      run.has(focusOf(later)?.index ?? -1);
    let outcome = await prepareStep(context, task, profile);
    while (mayGoOn(outcome)) {
      const further = prepareStep({ ...context, dispatch: outcome.task.dispatch }, outcome.task, profile);
      // A later step that cannot be done here is left to an activity of its own.
      const made = await further.catch(unlessStalled);
      if (!made) break;
      outcome = made;
    }
    return reply(context, outcome);
  });
}

function unlessStalled(error: unknown): undefined {
  if (!(error instanceof Stalled)) throw error;
}

/** A step that needs neither a person nor a window is claimed and made at once. */
async function prepareStep(context: Context, task: Task, profile: User): Promise<Outcome> {
  const { dispatch } = context;
  const step = focusOf(task);
  if (!step) return command(context, { type: 'sync', dispatch });
  return inSlot(context, task, toolFor(context, step), async () => {
    const dryRuns = await Promise.all([step, ...followersOf(task, step)].map((each) => dryRun(context, task, each)));
    return claimAndAct(context, { type: 'prepare', dispatch, dryRuns }, profile);
  });
}
