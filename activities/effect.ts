// The only place where a tool's `apply` or `undo` is called: claim, act, record.
import { setTimeout as sleep } from 'node:timers/promises';
import { BelayerError } from '../core/errors/refusal.ts';
import { isTooDeep, isTooLong } from '../core/plan/bounds.ts';
import type { User } from '../core/policy/user.ts';
import type { CallReport, Claim, Ended, WorkCommand } from '../core/task/commands.ts';
import { phaseOf } from '../core/task/moves.ts';
import type { Step, Task } from '../core/task/types.ts';
import { isAcceptance } from '../core/tool/accepted.ts';
import { messageOf } from '../core/tool/describe.ts';
import { isNotApplied } from '../core/tool/not-applied.ts';
import type { Tool, ToolContext } from '../core/tool/types.ts';
import { toJson, type Json } from '../core/values/json.ts';
import type { Outcome } from '../ledger/run.ts';
import { command, type Context } from './context.ts';
import { toolFor } from './needs.ts';
import { inSpan } from './span.ts';
import { storedInput } from './stored-input.ts';
import { TimedOut, toolContext, withinTime } from './tool-call.ts';
import { hearWakes, isLate } from './wakes.ts';

export async function claimAndAct(context: Context, claim: WorkCommand, profile?: User): Promise<Outcome> {
  await hearWakes(context);
  const { outcome, calls } = await claimAndBegin(context, claim, profile);
  const [call] = calls.values();
  return call ? record(context, await call) : outcome;
}

/** A claim may first have to ask Temporal or the config's `users` function, for which a record must not wait. */
export function mayClaimWait(context: Context): boolean {
  return isLate(context) || !context.ledger.settings.users;
}

/**
 * Sends a command that may claim calls, and begins each that it did claim. They are given by their steps' indexes.
 * Unless the command only records, `hearWakes` comes first.
 */
export async function claimAndBegin(
  context: Context,
  claim: WorkCommand,
  profile?: User,
): Promise<{ outcome: Outcome; calls: Map<number, Promise<CallReport>> }> {
  let claimedAt = 0;
  // Timed inside the transaction: a wait for the lock comes before the deadline is set, and a freeze after it does not.
  const outcome = await command(context, claim, { profile, alongside: async () => void (claimedAt = Date.now()) });
  // Only the transaction that wrote the claim has this event. Whoever finds a claim does not act.
  const steps = outcome.events.flatMap(
    ({ name, step }) => ((name === 'call_claimed' || name === 'undo_claimed') && step) || [],
  );
  const { dispatch } = claim;
  const begin = async (step: Step): Promise<CallReport> => {
    const made: Claim = { index: step.index, phase: phaseOf(step), claimedAt: outcome.now };
    const call = (): Promise<Ended> =>
      act({ ...context, dispatch }, outcome.task, step, made, claimedAt + step.traits.timeoutMs);
    return { dispatch, claim: made, ended: await inSpan(outcome.task, step, made, call) };
  };
  return { outcome, calls: new Map(steps.map((step) => [step.index, begin(step)])) };
}

async function act(context: Context, task: Task, step: Step, claim: Claim, deadline: number): Promise<Ended> {
  const tool = toolFor(context, step);
  const unmade = (error: string, retryable: boolean = false): Ended => ({ outcome: 'not_applied', retryable, error });
  const parsed = await storedInput(context, tool, task, step).then(
    (data) => ({ data }),
    () => undefined,
  );
  if (!parsed) return unmade(`Its parameters no longer fit the input of ${step.tool}.`);
  const isUndo = claim.phase === 'undo';
  // A worker that was frozen after its claim must not begin a call that may have been judged absent since.
  const leftMs = deadline - Date.now();
  if (leftMs <= 0) return unmade('Its worker was held up past the deadline, so the call was not made.', true);

  const call = async (signal: AbortSignal): Promise<unknown> => {
    const given: ToolContext = {
      ...toolContext(context, task, step),
      signal,
      save: (data) => save(context, step, given, data),
    };
    return isUndo
      ? tool.undo?.(parsed.data, structuredClone(step.result ?? null), given)
      : tool.apply(parsed.data, given);
  };
  let running: Promise<Ended> | undefined;
  try {
    return await withinTime(
      leftMs,
      (signal) => (running = call(signal).then((value) => returned(tool, value), threw)),
      step.traits.timeoutMs,
    );
  } catch (error) {
    // The call may yet end. An error then says nothing new, but a result does.
    const late = running?.then((ended) =>
      ended.outcome === 'threw' ? undefined : record(context, { dispatch: context.dispatch, claim, ended }),
    );
    late?.catch(() => context.log.warn({ task: task.id, step: step.id }, 'A late result could not be recorded.'));
    return { outcome: error instanceof TimedOut ? 'timed_out' : 'threw', error: messageOf(error) };
  }
}

export function keep(value: unknown): { result?: Json; note?: string } {
  try {
    const result = toJson(value);
    if (!isTooDeep(result) && !isTooLong(result)) return { result };
    return { note: 'Its result was dropped: it is past the limit of 10 MiB or 64 levels of nesting.' };
  } catch {
    return { note: 'Its result was dropped: it is not JSON.' };
  }
}

function returned(tool: Tool, value: unknown): Ended {
  if (!isAcceptance(value)) return { outcome: 'returned', ...keep(value) };
  if (tool.reconcile) return { outcome: 'accepted', handle: keep(value.handle).result ?? null };
  return {
    outcome: 'threw',
    error: `The provider accepted the call, but ${tool.name} has no reconcile to learn how it ends. Give it one.`,
  };
}

function threw(error: unknown): Ended {
  const message = messageOf(error);
  return isNotApplied(error)
    ? { outcome: 'not_applied', retryable: error.retryable, error: message }
    : { outcome: 'threw', error: message };
}

async function save(context: Context, { index }: Step, given: ToolContext, value: Json): Promise<void> {
  const { result: data } = keep(value);
  // Plain errors: only the tool knows whether it has made its effect yet.
  if (data === undefined) throw new Error('What a tool saves must be JSON, of 10 MiB at most.');
  const { refusal } = await command(context, { type: 'save', dispatch: context.dispatch, data, index });
  if (refusal) throw new Error(refusal.message);
  given.saved = structuredClone(data);
}

/** Recording is retried for as long as the worker lives. The call never is. */
export async function record(context: Context, report: CallReport): Promise<Outcome> {
  for (let pauseMs = 50; ; pauseMs = Math.min(pauseMs * 2, 2000)) {
    try {
      const outcome = await command(context, { type: 'record', ...report });
      if (outcome.mustWake) context.wake(outcome.task);
      return outcome;
    } catch (error) {
      if (!(error instanceof BelayerError) || error.code !== 'unavailable') throw error;
      await sleep(pauseMs, undefined, { signal: context.stopped });
    }
  }
}
