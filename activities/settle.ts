import type { Reply } from '../core/protocol.ts';
import { misfitsOf } from '../core/task/answers/vet.ts';
import type { Reconciliation } from '../core/task/commands.ts';
import { callbackFor } from '../core/task/execution/settle.ts';
import { focusOf, isAccepted, polledIn } from '../core/task/focus.ts';
import { phaseOf } from '../core/task/moves.ts';
import { PREVIEWS_AT_ONCE } from '../core/task/next.ts';
import { itemAround, pagesOf } from '../core/task/pages.ts';
import type { Step, Task } from '../core/task/types.ts';
import { messageOf } from '../core/tool/describe.ts';
import { positiveDurationSchema } from '../core/values/duration.ts';
import { isObject } from '../core/values/json.ts';
import { loadLarge } from '../ledger/large/load.ts';
import { command, reply, type Context } from './context.ts';
import { ifDue } from './due.ts';
import { keep } from './effect.ts';
import { inSlot, lacks, toolFor } from './needs.ts';
import { storedInput } from './stored-input.ts';
import { toolContext, withinTime } from './tool-call.ts';

export function settle(context: Context): Promise<Reply> {
  return ifDue(context, 'settle', async (task, askedAt) => {
    const step = focusOf(task);
    const { dispatch } = context;
    if (!step || !pagesOf(task, step)) {
      const answer = step ? await ask(context, task, step) : { found: UNSURE };
      return reply(context, await command(context, { type: 'settle', dispatch, askedAt, ...answer }));
    }
    const due = polledIn(task, step).filter(({ settleAt }) => (settleAt ?? Infinity) <= askedAt);
    const asked = due.slice(0, Math.max(PREVIEWS_AT_ONCE, step.set?.concurrency ?? 0));
    const answers = await Promise.all(
      asked.map(async (each) => ({ index: each.index, ...(await ask(context, task, each)) })),
    );
    return reply(context, await command(context, { type: 'settle_items', dispatch, askedAt, answers }));
  });
}

const UNSURE: Reconciliation = { outcome: 'unsure' };
const THREW: Reconciliation = { outcome: 'threw' };
const NO_RESULT: Reconciliation = {
  outcome: 'unknown',
  message: 'The provider says that it happened, but gave no result that the later steps can use. Give one.',
};
const UNEXPLAINED = {
  failed: 'The provider says that it failed.',
  unknown: 'The provider cannot say what came of it.',
};

async function ask(context: Context, task: Task, step: Step): Promise<{ found: Reconciliation; given: number }> {
  await loadLarge(context.ledger, [step]);
  return { found: await reconcile(context, task, step), given: callbackFor(step).number };
}

/** Anything but a clear answer is no evidence. */
async function reconcile(context: Context, task: Task, step: Step): Promise<Reconciliation> {
  if (!isAccepted(step) && (step.state !== 'unknown' || !step.traits.reconciles)) return UNSURE;
  const tool = toolFor(context, step);
  if (!tool.reconcile) lacks(`reconcile for ${tool.name}`);
  const input = await storedInput(context, tool, task, step);
  const answer: unknown = await inSlot(context, task, tool, () =>
    withinTime(step.traits.timeoutMs, (signal) =>
      tool.reconcile?.(input, { ...toolContext(context, task, step), signal }),
    ).catch(() => {
      context.log.warn({ task: task.id, step: step.id }, "The tool's reconcile failed.");
      return THREW;
    }),
  );
  if (answer === THREW) return THREW;
  if (!isObject(answer)) return UNSURE;
  if (answer.outcome === 'absent') return { outcome: 'absent' };
  if (answer.outcome === 'pending')
    return { outcome: 'pending', pauseMs: positiveDurationSchema.safeParse(answer.askAgainIn).data };
  if (answer.outcome === 'failed' || answer.outcome === 'unknown')
    return {
      outcome: answer.outcome,
      message: typeof answer.message === 'string' ? messageOf(answer.message) : UNEXPLAINED[answer.outcome],
    };
  if (answer.outcome !== 'applied') return UNSURE;
  if (phaseOf(step) === 'undo') return { outcome: 'applied' };
  const result = answer.result === undefined ? undefined : keep(answer.result).result;
  await loadLarge(context.ledger, [...task.steps, ...(itemAround(task, step) ?? [])]);
  const misfits = await misfitsOf(context.ledger.settings.catalogue, task, step, result);
  return misfits.length > 0 ? NO_RESULT : { outcome: 'applied', result };
}
