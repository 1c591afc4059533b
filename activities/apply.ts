import type { Reply } from '../core/protocol.ts';
import { needsSecondCheck } from '../core/task/execution/claim.ts';
import { focusOf } from '../core/task/focus.ts';
import type { Phase } from '../core/task/moves.ts';
import { reply, sync, type Context } from './context.ts';
import { dryRun } from './dry-run.ts';
import { ifDue } from './due.ts';
import { claimAndAct } from './effect.ts';
import { inSlot, lacks, toolFor, userOf } from './needs.ts';
import { storedInput } from './stored-input.ts';

/** Makes a call, or its undo. */
export function apply(context: Context, phase: Phase): Promise<Reply> {
  return ifDue(context, phase, async (task) => {
    const step = focusOf(task);
    if (!step) return sync(context);
    const tool = toolFor(context, step);
    const profile = needsSecondCheck(step) ? await userOf(context, task) : undefined;
    if (phase === 'undo' && !tool.undo) lacks(`undo for ${tool.name}`);
    // If this worker cannot make it, that must come out before the claim.
    if (!profile) await storedInput(context, tool, task, step);
    return inSlot(context, task, tool, async () => {
      const dryRuns = profile ? [await dryRun(context, task, step)] : [];
      return reply(
        context,
        await claimAndAct(context, { type: 'claim', phase, dispatch: context.dispatch, dryRuns }, profile),
      );
    });
  });
}
