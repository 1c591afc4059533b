import { isObject } from '../core/json.ts';
import type { Reply } from '../core/protocol.ts';
import type { Reconciliation } from '../core/task/commands.ts';
import { focusOf } from '../core/task/focus.ts';
import type { Step, Task } from '../core/task/types.ts';
import { command, ifDue, reply, type Context } from './context.ts';
import { keep } from './effect.ts';
import { toolContext, withinTime } from './tool-call.ts';

export function settle(context: Context): Promise<Reply> {
  return ifDue(context, 'settle', async (task, askedAt) => {
    const step = focusOf(task);
    const found = step?.state === 'unknown' ? await reconcile(context, task, step) : UNSURE;
    return reply(context, await command(context, { type: 'settle', dispatch: context.dispatch, askedAt, found }));
  });
}

const UNSURE: Reconciliation = { outcome: 'unsure' };

/** Anything but a clear answer is no evidence. */
async function reconcile(context: Context, task: Task, step: Step): Promise<Reconciliation> {
  const tool = context.ledger.settings.catalogue.get(step.tool);
  try {
    const answer: unknown = await withinTime(step.traits.timeoutMs, async (signal) =>
      tool?.reconcile?.(await tool.input.parseAsync(structuredClone(step.call?.parameters)), {
        ...toolContext(context, task, step),
        signal,
      }),
    );
    if (!isObject(answer)) return UNSURE;
    if (answer.outcome === 'applied')
      return { outcome: 'applied', result: answer.result === undefined ? undefined : keep(answer.result).result };
    return answer.outcome === 'absent' ? { outcome: 'absent' } : UNSURE;
  } catch {
    context.log.warn({ task: task.id, step: step.id }, "The tool's reconcile failed.");
    return UNSURE;
  }
}
