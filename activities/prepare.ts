import type { Reply } from '../core/protocol.ts';
import { editedSteps } from '../core/task/approval/check-edit.ts';
import { focusOf, stepAt } from '../core/task/focus.ts';
import { command, loadFor, reply, type Context } from './context.ts';
import { dryRunAll } from './dry-run.ts';
import { ifDue } from './due.ts';
import { userOf } from './needs.ts';
import { reviewSet } from './review-set.ts';
import { runSteps } from './run-steps.ts';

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
    return reply(context, await runSteps(context, task, profile));
  });
}
