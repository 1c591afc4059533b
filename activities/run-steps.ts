// Takes a plan's steps to their gates, one after another, and makes the calls that need neither a person nor a window.
// One call's record and the next step's claim share a commit where the next step is ready at once.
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
import { claimAndBegin, mayClaimWait, record } from './effect.ts';
import { inSlot, Stalled, toolFor } from './needs.ts';
import { withinTime } from './tool-call.ts';
import { hearWakes } from './wakes.ts';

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
    // With a request open, `prepare` is the check of an edit, which is other work.
    const isDue = !mustWake && !later.request && next(later, now).kind === 'prepare';
    const step = hasTime && isDue ? focusOf(later) : undefined;
    return step && run.has(step.index) ? step : undefined;
  };

  let { outcome, report } = await prepareStep(context, task, first, profile);
  for (;;) {
    const under = (): Context => ({ ...context, dispatch: outcome.task.dispatch });
    const found = report && (await lookAhead(under(), outcome, report, nextIn));
    let made = report && found && (await recordAndPrepare(under(), outcome.task, profile, report, found));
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
  await hearWakes(context);
  const { outcome, calls } = await claimAndBegin(context, given, profile);
  if (brought.report && outcome.mustWake) context.wake(outcome.task);
  const [call] = calls.values();
  return { outcome, report: await call };
}

/**
 * The dry run of the next step, as it will be once the call is recorded. There is none unless the call has simply succeeded,
 * and the step can be judged at once and without that result in the ledger, where the flags would look for its values.
 * Whatever goes wrong here is met again after the record, so it is passed over.
 */
async function lookAhead(
  context: Context,
  outcome: Outcome,
  { claim, ended }: CallReport,
  nextIn: (task: Task, outcome: Outcome) => Step | undefined,
): Promise<DryRun | undefined> {
  const { task } = outcome;
  const made = stepAt(task, claim.index);
  if (ended.outcome !== 'returned' || made.expect || task.doubt || mayClaimWait(context)) return undefined;
  return withinTime(LONGEST_DELAY_MS, async () => {
    const ahead = { ...task, steps: task.steps.with(made.index, { ...made, state: 'done', result: ended.result }) };
    const step = nextIn(ahead, outcome);
    if (!step || step.traits.previews || step.group || obstacleTo(ahead, step)) return undefined;
    const found = await dryRun(context, ahead, step);
    return found.outcome === 'described' && suspectsOf(found.call, found.traits).length === 0 ? found : undefined;
  }).catch(() => undefined);
}

/** Gives nothing, and has sent nothing, if the worker has no room for the step. */
async function recordAndPrepare(
  context: Context,
  task: Task,
  profile: User,
  report: CallReport,
  found: DryRun,
): Promise<Made | undefined> {
  try {
    const tool = toolFor(context, stepAt(task, found.index));
    return await inSlot(context, task, tool, () => make(context, profile, { dryRuns: [found], report }));
  } catch (error) {
    if (error instanceof Stalled) return undefined;
    // A claim is never tried again, but a record is.
    await record(context, report);
    throw error;
  }
}
