import type { Reply } from '../core/protocol.ts';
import { followersOf } from '../core/task/batch.ts';
import { focusOf } from '../core/task/focus.ts';
import { ifDue, type Context } from './context.ts';
import { claimAndAct } from './effect.ts';
import { examine } from './examine.ts';

/** A step that needs neither a person nor a window is claimed and made at once. */
export function prepare(context: Context): Promise<Reply> {
  return ifDue(context, 'prepare', async (task) => {
    const step = focusOf(task);
    const steps = step ? [step, ...followersOf(task, step)] : [];
    const profile = await context.ledger.settings.user(task.user);
    const examined = await Promise.all(steps.map((each) => examine(context, task, each)));
    return claimAndAct(context, { type: 'prepare', dispatch: context.dispatch, examined }, profile);
  });
}
