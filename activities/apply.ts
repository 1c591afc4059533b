import type { Reply } from '../core/protocol.ts';
import { needsSecondCheck } from '../core/task/claim.ts';
import { focusOf } from '../core/task/focus.ts';
import type { Phase } from '../core/task/moves.ts';
import { ifDue, reply, type Context } from './context.ts';
import { claimAndAct } from './effect.ts';
import { examine } from './examine.ts';

/** Makes a call, or its undo. */
export function apply(context: Context, phase: Phase): Promise<Reply> {
  return ifDue(context, phase, async (task) => {
    const step = focusOf(task);
    const claim = { type: 'claim', phase, dispatch: context.dispatch } as const;
    if (!step || !needsSecondCheck(step)) return reply(context, await claimAndAct(context, { ...claim, examined: [] }));
    const profile = await context.ledger.settings.user(task.user);
    return reply(
      context,
      await claimAndAct(context, { ...claim, examined: [await examine(context, task, step)] }, profile),
    );
  });
}
