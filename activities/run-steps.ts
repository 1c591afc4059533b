// Takes a plan's steps to their gates, one after another, and makes the calls that need neither a person nor a window.
// One call's record and the next step's claim share a commit where that delays neither.
import { suspectsOf } from '../core/policy/tracing/suspects.ts';
import type { User } from '../core/policy/user.ts';
import { followersOf } from '../core/task/approval/batch.ts';
import type { CallReport, DryRun } from '../core/task/commands.ts';
import { obstacleTo } from '../core/task/content/references.ts';
import { focusOf, stepAt } from '../core/task/focus.ts';
import { next, runFrom } from '../core/task/next.ts';
import type { Step, Task } from '../core/task/types.ts';
import type { Outcome } from '../ledger/run.ts';
import { command, type Context } from './context.ts';
import { dryRun } from './dry-run.ts';
import { claimAndBegin, record } from './effect.ts';
import { inSlot, Stalled, toolFor } from './needs.ts';
import { withinTime } from './tool-call.ts';

/** No further step is begun after this, so that the workflow gets to hear its signals. */
const RUN_MS = 1000;
/** How long a call that has ended may go unrecorded while the next one's parameters are checked. */
const LONGEST_DELAY_MS = 5;

/** The last command's outcome and, if that claimed a call, how the call ended. That has yet to be recorded. */
interface Made {
  outcome: Outcome;
  report?: CallReport | undefined;
}

export async function runSteps(context: Context, task: Task, profile: User): Promise<Outcome> {
  const first = focusOf(task);
  if (!first) return command(context, { type: 'sync', dispatch: context.dispatch });
  const run = new Set(runFrom(task, first).map(({ index }) => index));
  const nextIn = (later: Task, { now, mustWake }: Outcome): Step | undefined => {
    const hasTime = !context.stopping.aborted && performance.now() - context.startedAt < RUN_MS;
    const step = hasTime && !mustWake && next(later, now).kind === 'prepare' ? focusOf(later) : undefined;
    return step && run.has(step.index) ? step : undefined;
  };

  let { outcome, report } = await prepareStep(context, task, first, profile);
  for (;;) {
    const under = (): Context => ({ ...context, dispatch: outcome.task.dispatch });
    const ahead = report && onceRecorded(outcome.task, report);
    const early = ahead && nextIn(ahead, outcome);
    let made = report && early && (await recordAndPrepare(under(), ahead, early, profile, report));
    if (!made) {
      if (report) outcome = await record(context, report);
      const step = nextIn(outcome.task, outcome);
      // A later step that cannot be done here is left to an activity of its own.
      made = step && (await prepareStep(under(), outcome.task, step, profile).catch(unlessStalled));
    }
    if (!made) return outcome;
    ({ outcome, report } = made);
  }
}

function unlessStalled(error: unknown): undefined {
  if (!(error instanceof Stalled)) throw error;
}

async function prepareStep(context: Context, task: Task, step: Step, profile: User): Promise<Made> {
  return inSlot(context, task, toolFor(context, step), async () => {
    const dryRuns = await Promise.all([step, ...followersOf(task, step)].map((each) => dryRun(context, task, each)));
    return make(context, profile, { dryRuns });
  });
}

async function make(
  context: Context,
  profile: User,
  brought: { dryRuns: DryRun[]; report?: CallReport },
): Promise<Made> {
  const given = { type: 'prepare', dispatch: context.dispatch, ...brought } as const;
  const { outcome, calls } = await claimAndBegin(context, given, profile);
  if (brought.report && outcome.mustWake) context.wake(outcome.task);
  const [call] = calls.values();
  return { outcome, report: await call };
}

/** The task as the next step's references will find it, if the call has simply succeeded. */
function onceRecorded(task: Task, { claim, ended }: CallReport): Task | undefined {
  const step = stepAt(task, claim.index);
  if (ended.outcome !== 'returned' || step.expect || task.doubt) return undefined;
  return { ...task, steps: task.steps.with(step.index, { ...step, state: 'done', result: ended.result }) };
}

/**
 * Gives nothing, and has sent nothing, unless the step can be judged at once and without the earlier result in the ledger.
 * That is where the flags look for a call's values, and for whether its session has read untrusted content.
 */
async function recordAndPrepare(
  context: Context,
  task: Task,
  step: Step,
  profile: User,
  report: CallReport,
): Promise<Made | undefined> {
  const isAfterUntrusted = stepAt(task, report.claim.index).traits.untrusted && step.traits.effect !== 'read';
  if (step.traits.previews || step.group || isAfterUntrusted || obstacleTo(task, step)) return undefined;
  const found = await withinTime(LONGEST_DELAY_MS, () => dryRun(context, task, step)).catch(() => undefined);
  if (found?.outcome !== 'described' || suspectsOf(found.call, found.traits).length > 0) return undefined;
  try {
    return await inSlot(context, task, toolFor(context, step), () =>
      make(context, profile, { dryRuns: [found], report }),
    );
  } catch (error) {
    if (error instanceof Stalled) return undefined;
    // A claim is never tried again, but a record is.
    await record(context, report);
    throw error;
  }
}
