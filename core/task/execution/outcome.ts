// What came of a call or its undo. An attempt ends done, failed or unknown, and only evidence moves it out of unknown.
import { formatDuration } from '../../values/duration.ts';
import { closeRequest } from '../approval/requests.ts';
import type { ErrorKind } from '../commands.ts';
import { heardBy, stepAt, triesOf } from '../focus.ts';
import { isUnsure, phaseOf, PHASES, type Phase } from '../moves.ts';
import { isInItem, placeOf } from '../pages.ts';
import type { Revision } from '../revision.ts';
import type { Attempt, Step } from '../types.ts';
import { judgeCheck } from './checks.ts';

/** The first try, and three more. */
const MOST_TRIES = 4;
const FIRST_BACK_OFF_MS = 250;

const RESULTS = { done: 'success', failed: 'failure', unknown: 'unknown', pending: 'unknown' } as const;

/** Changes what is known of one attempt, and has the change audited. */
export function amend(
  revision: Revision,
  step: Step,
  attempt: Attempt,
  patch: Partial<Attempt>,
  error?: ErrorKind,
): Step {
  const amended = { ...attempt, ...patch, endedAt: attempt.endedAt ?? revision.now };
  const attempts = step.attempts.map((each) => (each.dispatch === attempt.dispatch ? amended : each));
  const updated = revision.update(step, { attempts });
  const name = attempt.phase === 'apply' ? 'call_ended' : 'undo_ended';
  revision.emit(name, { step: updated, result: RESULTS[amended.outcome], ...(error && { error }) });
  return updated;
}

function whyLost({ accepted, claimedAt, deadline }: Attempt): string {
  return accepted
    ? `It was accepted, and has not finished within ${formatDuration(deadline - claimedAt)}.`
    : 'Its worker was not heard from after the call began.';
}

/** Gives up on the worker that claimed an attempt, or on its provider. The call may have been made all the same. */
export function lose(revision: Revision, step: Step, attempt: Attempt, error: string = whyLost(attempt)): void {
  const isRead = step.traits.effect === 'read';
  conclude(
    revision,
    amend(
      revision,
      step,
      attempt,
      { outcome: isRead ? 'failed' : 'unknown', retryable: isRead, error },
      attempt.accepted ? 'unfinished' : 'lost',
    ),
  );
}

export function isDisputed({ disputedAfter }: Attempt): boolean {
  return disputedAfter !== undefined;
}

export function unsettledIn(step: Step): Attempt[] {
  return step.attempts.filter(
    ({ phase, outcome }) => phase === phaseOf(step) && ['unknown', 'pending'].includes(outcome),
  );
}

/** Takes the word of the provider or of a person for every unknown attempt of the step's call, or of its undo. */
export function settleAs(
  revision: Revision,
  step: Step,
  outcome: 'done' | 'failed',
  source: 'reconcile' | 'person',
  /** The provider's own words for a failure. */
  cause?: string,
): void {
  // That the latest attempt has failed at the provider says nothing against the late result of an earlier one.
  const isCovered = (attempt: Attempt): boolean => !isDisputed(attempt) || source === 'person' || outcome === 'done';
  const open = unsettledIn(step).filter(isCovered);
  const kind =
    outcome === 'done'
      ? undefined
      : source === 'person'
        ? 'judged_absent'
        : cause === undefined
          ? 'absent'
          : 'provider_failed';
  const who = source === 'person' ? revision.actor.id : 'The provider';
  let settled = step;
  for (const attempt of open) {
    const error =
      outcome === 'done' ? null : (cause ?? `${attempt.error ?? ''} ${who} says that nothing happened.`.trim());
    const said = { outcome, source, retryable: false, error };
    settled = amend(
      revision,
      settled,
      attempt,
      kind === 'provider_failed' ? { ...said, failedAtProvider: true } : said,
      kind,
    );
  }
  conclude(revision, settled);
}

/**
 * Moves a step on from what its attempts say. One success makes it done. With none, it is tried again if that is safe,
 * and otherwise it is unknown if any attempt is, and failed only if all of them have failed.
 */
export function conclude(revision: Revision, step: Step, mayRetry: boolean = true): void {
  if (step.expect && step.state === 'applying' && judgeCheck(revision, step, step.expect, mayRetry)) return;
  const phase = phaseOf(step);
  const states = PHASES[phase];
  const tries = triesOf(step);
  const counted = countedWith(step, phase, step.generation[phase]);
  const unknown = counted.findLast(({ outcome }) => outcome === 'unknown');
  const isDone = phase === 'undo' ? isTakenBack(step) : counted.some(({ outcome }) => outcome === 'done');
  if (isUnsure(step)) {
    if (unknown && !isDone) return;
    if (revision.task.request?.steps.includes(placeOf(step))) closeRequest(revision, 'stale');
  }
  if (isDone && phase === 'apply' && isTakenBack(step)) {
    // The step was reopened by a dispute after it had been undone, and that undo still counts.
    revision.force(step, 'undone', { message: null, instead: null, settleAt: null });
  } else if (phase === 'undo' && isUnsure(step) && wasNeverMade(step)) {
    // A late result of the undo reopened the step, after its call had turned out not to have happened.
    revision.force(step, 'failed', { message: triesOf(step, 'apply').at(-1)?.error ?? null, settleAt: null });
  } else if (isDone) {
    // A follow-up's id is random. If it could be guessed, someone could submit a task under it first, and the
    // transaction that records this step would then fail for good.
    const followUp = step.call?.followUp ? (step.followUp ?? `${revision.task.uuid}.${revision.newId()}`) : null;
    const message = step.state === 'applying' ? step.message : null;
    revision.move(step, states.done, { followUp, message, instead: null, settleAt: null });
  } else if (mayRetry && step.state === states.busy && isWorthRetrying(revision, step, tries)) {
    revision.move(step, states.ready, { runsAt: revision.now + FIRST_BACK_OFF_MS * 2 ** (tries.length - 1) });
  } else if (unknown) {
    const settleAt =
      (phase === 'apply' || tries.some(({ accepted }) => accepted)) && step.traits.reconciles
        ? revision.now
        : heardBy(step) || null;
    const instead = 'Do not repeat the call: it may have happened. Wait until its outcome is settled.';
    revision.move(step, states.unsure, { message: unknown.error, instead, settleAt });
  } else {
    const instead = 'Nothing came of the call. Mend the cause, or go on without it.';
    // A late result that a person has denied must not pass for that of a retry.
    const denied = phase === 'apply' && { result: undefined };
    const message = counted.length > 0 ? (counted.at(-1)?.error ?? null) : 'No undo has taken back all that it did.';
    revision.move(step, states.failed, { message, instead, settleAt: null, ...denied });
  }
}

/**
 * The attempts that decide a step's outcome. For its call these are all that were ever made, since an effect stands even
 * if a person has retried under a new key since. For its undo they are those under the present key, and
 * `isTakenBack` allows for an earlier undo that has turned out to have been made.
 */
export function countedWith({ attempts }: Step, phase: Phase, generation: number): Attempt[] {
  return attempts.filter((each) => each.phase === phase && (phase === 'apply' || each.generation === generation));
}

function wasNeverMade(step: Step): boolean {
  const calls = countedWith(step, 'apply', step.generation.apply);
  return calls.length > 0 && calls.every(({ outcome }) => outcome === 'failed');
}

/**
 * Its present undo was made, or earlier ones were, and as many as its calls that took effect. A call that came to light
 * by a late result may have landed just then, so one of those undos must have been claimed since.
 */
function isTakenBack(step: Step): boolean {
  const made = step.attempts.filter(({ outcome }) => outcome === 'done');
  const keysOf = (phase: Phase): Set<number> =>
    new Set(made.filter((each) => each.phase === phase).map(({ generation }) => generation));
  const undos = keysOf('undo');
  const calls = made.filter(({ phase, notApplied }) => phase === 'apply' && !notApplied);
  const since = step.attempts.slice(Math.max(0, ...calls.map(({ disputedAfter = 0 }) => disputedAfter)));
  const isUndoneSince = since.some(({ phase, outcome }) => phase === 'undo' && outcome === 'done');
  return undos.has(step.generation.undo) || (isUndoneSince && undos.size >= keysOf('apply').size);
}

/** Whether to try again with nobody asked. Never at tier 3 or 4, where only a person starts another attempt. */
function isWorthRetrying({ task }: Revision, step: Step, tries: readonly Attempt[]): boolean {
  const last = tries.at(-1);
  if (!last || tries.some(({ accepted }) => accepted) || step.verdict.tier >= 3 || tries.length >= MOST_TRIES)
    return false;
  if (last.phase === 'apply' && task.ending) return false;
  return last.outcome === 'unknown' ? step.traits.idempotent : last.retryable;
}

/** A late result contradicts what the provider or a person said, so the step is unknown again and a person must look. */
export function reopenDisputed(revision: Revision, step: Step): void {
  const phase = step.disputed ?? 'apply';
  const { apply, undo } = step.generation;
  const late = step.attempts.filter((attempt) => attempt.phase === phase && attempt.outcome === 'unknown');
  // Suppose that the step has been undone, and a late result now shows one more effect. That undo did not take it back,
  // so another is needed, under a new key. If the late result only shows that an attempt failed, the undo still counts.
  const undoCounts = isTakenBack(step) && late.every(({ notApplied }) => notApplied);
  const needsNewUndo = phase === 'apply' && triesOf(step, 'undo').length > 0 && !undoCounts;
  // Whether its set is done is open again too.
  const set = stepAt(revision.task, placeOf(step));
  if (isInItem(step) && phase === 'apply' && set.state === 'done') revision.force(set, 'cleared', {});
  // If both its call and its undo are disputed, the other is asked about next.
  const other = step.attempts.find((each) => each.phase !== phase && isDisputed(each) && each.outcome === 'unknown');
  revision.force(step, PHASES[phase].unsure, {
    disputed: other?.phase ?? null,
    settleAt: null,
    kept: false,
    message: late.at(-1)?.error ?? null,
    instead: 'Do not repeat the call: it may have happened.',
    generation: { apply, undo: needsNewUndo ? undo + 1 : undo },
  });
}
