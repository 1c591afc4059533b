import type { Reply } from '../core/protocol.ts';
import type { DryRun } from '../core/task/commands.ts';
import { currentSteps } from '../core/task/focus.ts';
import { PREVIEWS_AT_ONCE } from '../core/task/next.ts';
import { author } from './author.ts';
import { command, reply, type Context } from './context.ts';
import { dryRun } from './dry-run.ts';
import { ifDue } from './due.ts';
import { userOf } from './needs.ts';

export function plan(context: Context): Promise<Reply> {
  return ifDue(context, 'plan', async (task, now) => {
    if (task.authoring?.isOwed) return author(context, task, task.authoring, now);
    const profile = await userOf(context, task);
    const dryRuns: DryRun[] = [];
    const first = task.authoring?.first ?? 0;
    // A lane that throws closes the generator, which stops the others.
    const waiting = (function* () {
      yield* currentSteps(task);
    })();
    const lane = async (): Promise<void> => {
      for (const step of waiting) dryRuns[step.index - first] = await dryRun(context, task, step);
    };
    await Promise.all(Array.from({ length: PREVIEWS_AT_ONCE }, lane));
    return reply(context, await command(context, { type: 'plan', dispatch: context.dispatch, dryRuns }, { profile }));
  });
}
