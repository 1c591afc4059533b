// What the workflow should do now. Labels go into Temporal's history, so they hold ids, tools and tiers only.
import type { Directive, WorkKind } from '../protocol.ts';
import { ASK } from '../tool/ask.ts';
import { distinct } from '../values/json.ts';
import { listed } from '../values/prose.ts';
import { followersOf } from './approval/batch.ts';
import {
  claimableAt,
  currentSteps,
  deadlineOf,
  focusOf,
  isAccepted,
  isPartial,
  isPlanning,
  polledIn,
  RECORDING_MS,
  statusOf,
  stepAt,
} from './focus.ts';
import { pagesOf } from './pages.ts';
import { turnsIn } from './sets/frontier.ts';
import { callsOf, countTagged, hasCall } from './standing.ts';
import type { Stall, Step, Task } from './types.ts';

/** For the ledger, on top of the time that tools get. */
const BOOKKEEPING_MS = 30_000;
/** Longer work is a regular activity, which heartbeats. */
const LONGEST_LOCAL_MS = 3 * 60_000;
/** A reset of the breaker wakes the task. This is in case that wake is lost. */
const HALTED_MS = 60_000;
/** Whoever frees a lock wakes the next in line. This is in case a restore of the ledger loses that. */
const IN_LINE_MS = 10 * 60_000;
/** Temporal takes 200 bytes, and a label has a few words beside its steps. */
const LONGEST_LABEL = 185;
export const PREVIEWS_AT_ONCE = 8;
/** One activity begins the calls of a set for this long. Then the workflow hears of its progress, and hands out the next. */
export const SET_RUN_MS = 30_000;

export function labelOf({ index, id, tool, verdict, set }: Step): string {
  const what = set ? `${tool} of ${listed(distinct(set.steps.map((each) => each.tool)), 2)}` : tool;
  return `${index + 1}. ${id} · ${what} · tier ${verdict.tier}`;
}

const previewMs = ({ traits }: Step): number => (traits.previews ? traits.timeoutMs : 0);
const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

export function next(task: Task, now: number): Directive {
  const directive = unlessStalled(task, now);
  const { stall, starts } = task;
  if (!('dispatch' in directive) || (!stall && !starts)) return directive;
  if (stall && stall.retryAt > now)
    return { kind: 'await', ms: stall.retryAt - now, label: stallLabel(stall, directive) };
  // A local activity would go to the same worker again.
  return { ...directive, local: false, anyWorker: true };
}

export const STALL_WORDS: Record<Stall['cause'], string> = {
  lacking: 'a worker whose config has what it needs',
  user: "an answer from the config's users function",
  busy: 'room on a worker',
  crashes: 'a worker that lives through its work',
  workflow_id: 'its workflow id to be free',
};

export function stallLabel({ cause }: Pick<Stall, 'cause'>, { label }: Directive): string {
  return `Wait for ${STALL_WORDS[cause]}: ${label}`;
}

/** From when a worker has, or will have, something to do for it. Null while only a person can move it on. */
export function readyAt(task: Task): number | null {
  const { changedAt = task.createdAt } = task;
  const directive = next(task, changedAt);
  if (task.haltedBy !== null) return null;
  return 'dispatch' in directive ? changedAt : dueAt(directive, changedAt);
}

function unlessStalled(task: Task, now: number): Directive {
  const { stage, request, dispatch } = task;
  const work = (kind: WorkKind, toolMs: number, label: string, mayBeLocal: boolean = true): Directive => {
    const timeoutMs = toolMs + BOOKKEEPING_MS;
    return { kind, dispatch, timeoutMs, local: mayBeLocal && timeoutMs <= LONGEST_LOCAL_MS, label };
  };
  const wait = (until: number | null, label: string): Directive => ({
    kind: 'await',
    ms: until === null ? null : Math.max(1, until - now),
    label,
  });

  if (stage === 'ended') {
    const followers = task.parent && { followers: task.parent.followers.map(({ id }) => id) };
    return { kind: 'finish', failed: statusOf(task) === 'failed', label: endLabel(task), ...followers };
  }
  if (isPlanning(task)) {
    const { authoring } = task;
    if (authoring?.isOwed) {
      const label = authoring.setback ? 'Write a new plan' : 'Write the plan';
      return work('plan', authoring.timeoutMs, label, 'recipe' in authoring.source);
    }
    const spans = currentSteps(task).map(previewMs);
    return work('plan', Math.ceil(sum(spans) / PREVIEWS_AT_ONCE) + Math.max(0, ...spans), 'Build the plan');
  }
  if (request?.edit) {
    const edited = request.edit.steps.map(({ index }) => stepAt(task, index));
    return work('prepare', sum(edited.map(previewMs)), `Check an edit of ${listed(edited.map(labelOf), 3)}`);
  }
  const step = focusOf(task);
  const settleAt = (step ? polledIn(task, step) : []).reduce(
    (first, each) => Math.min(first, each.settleAt ?? Infinity),
    Infinity,
  );
  // The provider is still asked about an unknown outcome that a person has been asked about too.
  if (request && settleAt === Infinity) {
    const about = request.steps[0] === undefined ? '' : `: ${labelOf(stepAt(task, request.steps[0]))}`;
    return wait(request.expiresAt, `Wait for a person (${request.kind})${about}`);
  }
  const halted = `Halted by the breaker ${task.haltedBy}`;
  if (!step)
    return task.haltedBy === null ? wait(task.startAt, 'Wait for the start time') : wait(now + HALTED_MS, halted);

  const [label, { timeoutMs }] = [labelOf(step), step.traits];
  const busy = callsOf(task, step, 'busy');
  const heardAt = Math.min(...busy.map(deadlineOf)) + RECORDING_MS;
  if (!busy.every(isAccepted)) return wait(heardAt, `Wait for the call under way: ${label}`);
  if (settleAt <= now) return work('settle', timeoutMs, `Reconcile ${label}`);
  // No worker is held by a call that was accepted, so a set goes on beside those.
  const askAt = Math.min(settleAt, heardAt);
  const about = busy.length > 0 ? 'Wait for the provider to finish' : 'Wait to learn whether the call landed';
  if (hasCall(task, step, 'unsure')) return wait(askAt < Infinity ? askAt : now, `${about}: ${label}`);
  if (task.locks?.waitsUntil) return wait(Math.min(task.locks.waitsUntil, now + IN_LINE_MS), 'Wait for its locks');
  if (step.wait)
    return wait(
      step.runsAt || null,
      `Wait for ${step.wait.event === null ? 'the time' : `the event ${step.wait.event}`}: ${label}`,
    );
  const turns = pagesOf(task, step) ? turnsIn(task, step) : [];
  if (step.state === 'staged' && step.runsAt > now && task.haltedBy === null)
    return { kind: 'stage', ms: step.runsAt - now, label: `Cancel window: ${label}` };
  if (turns.length > 0) {
    const first = turns.reduce((a, b) => (claimableAt(b) < claimableAt(a) ? b : a));
    if (claimableAt(first) > now) return wait(Math.min(claimableAt(first), askAt), `${pauseLabel(first)}: ${label}`);
    const [kind, verb] = stage === 'ending' ? (['undo', 'Undo'] as const) : (['apply', 'Apply'] as const);
    const done = countTagged(task, step, 'is_done');
    return work(kind, SET_RUN_MS + 2 * timeoutMs, `${verb} the items of ${label} · ${done} done`, false);
  }
  if (busy.length > 0) return wait(askAt, `${about}: ${label}`);
  if (task.haltedBy !== null) return wait(now + HALTED_MS, `${halted}: ${label}`);
  if (step.set) {
    const rounds = Math.ceil((countTagged(task, step, 'unreviewed') * step.set.steps.length) / PREVIEWS_AT_ONCE);
    return work('prepare', (rounds + 1) * timeoutMs, `Review the items of ${label}`, false);
  }
  if (step.state === 'pending') {
    const run = runFrom(task, step);
    return work('prepare', Math.max(...run.map((each) => spanOf(task, each))), runLabel(run));
  }
  if (claimableAt(step) > now) return wait(claimableAt(step), `${pauseLabel(step)}: ${label}`);
  if (step.state === 'undo_due') return work('undo', timeoutMs, `Undo ${label}`, isLight(step));
  return work('apply', previewMs(step) + timeoutMs, `Apply ${label}`, isLight(step));
}

const pauseLabel = ({ paced, expect }: Step): string =>
  paced ? `Wait for room in the limit ${paced.limit}` : expect?.within ? 'Wait to check again' : 'Back off';
const isLight = ({ verdict }: Step): boolean => verdict.tier <= 2;
const runsAtOnce = (step: Step): boolean =>
  isLight(step) && step.tool !== ASK && step.verdict.outcome === 'allow' && step.verdict.windowMs === 0;
/** Its dry run, beside those of its batch, and then its call. */
const spanOf = (task: Task, step: Step): number =>
  Math.max(...[step, ...followersOf(task, step)].map(previewMs)) + step.traits.timeoutMs;
const nameOf = ({ index, id }: Step): string => `${index + 1}. ${id}`;

/**
 * The steps from `first` that share an activity, for as many as its label can name: those that the plan expects to run
 * at once, and then the one that will have to wait, which is only prepared.
 */
export function runFrom(task: Task, first: Step): Step[] {
  const { steps } = task;
  const run: Step[] = [];
  let room = LONGEST_LABEL;
  for (
    let step: Step | undefined = first;
    step?.state === 'pending' && !step.set && !step.wait;
    step = steps[step.index + 1]
  ) {
    room -= nameOf(step).length + ', '.length;
    // Only a run's first call is given up on as soon as heartbeats stop, so a long one comes first.
    const isLong = spanOf(task, step) + BOOKKEEPING_MS > LONGEST_LOCAL_MS;
    if ((room < 0 || isLong) && run.length > 0) break;
    run.push(step);
    if (!runsAtOnce(step)) break;
  }
  return run;
}

function runLabel(run: readonly Step[]): string {
  const name = run.length === 1 ? labelOf : nameOf;
  const [made, prepared] = [run.filter(runsAtOnce).map(name).join(', '), run.find((step) => !runsAtOnce(step))];
  if (!prepared) return `Run ${made}`;
  return made ? `Run ${made}; prepare ${name(prepared)}` : `Prepare ${name(prepared)}`;
}

export function endLabel(task: Task): string {
  const { reason = 'completed', step = null } = task.ending ?? {};
  if (isPartial(task)) return 'The task ended: completed in part';
  return step === null ? `The task ended: ${reason}` : `The task ended: ${reason} at ${labelOf(stepAt(task, step))}`;
}

/** When the workflow should have been heard from again. Null if it need not be. */
export function dueAt(directive: Directive, now: number): number | null {
  if (directive.kind === 'finish') return null;
  if ('timeoutMs' in directive) return now + directive.timeoutMs;
  return directive.ms === null ? null : now + directive.ms;
}
