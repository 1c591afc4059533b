// What came of a call or its undo. An attempt ends done, failed or unknown, and only evidence moves it out of unknown.
import { closeRequest } from '../approval/requests.ts';
import type { ErrorKind, Reconciliation, WorkCommand } from '../commands.ts';
import { heardBy, quietAt, triesOf } from '../focus.ts';
import { isUnsure, phaseOf, PHASES, type Phase } from '../moves.ts';
import type { Revision } from '../revision.ts';
import type { Attempt, Step } from '../types.ts';

type Account = WorkCommand & { type: 'record' };

/** The first try, and three more. */
const MOST_TRIES = 4;
const FIRST_BACK_OFF_MS = 250;
const [FIRST_POLL_MS, LONGEST_POLL_MS] = [1000, 60_000];
const NO_RESULT = 'The provider says that it happened, but gave no result that the later steps can use. Give one.';

const RESULTS = { done: 'success', failed: 'failure', unknown: 'unknown', pending: 'unknown' } as const;

function amend(revision: Revision, step: Step, attempt: Attempt, patch: Partial<Attempt>, error?: ErrorKind): Step {
  const amended = { ...attempt, ...patch, endedAt: attempt.endedAt ?? revision.now };
  const attempts = step.attempts.map((each) => (each.dispatch === attempt.dispatch ? amended : each));
  const updated = revision.update(step, { attempts });
  const name = attempt.phase === 'apply' ? 'call_ended' : 'undo_ended';
  revision.emit(name, { step: updated, result: RESULTS[amended.outcome], ...(error && { error }) });
  return updated;
}

/**
 * If the ledger has lost the claim, a presumed attempt may stand for it. That one covers every call that was lost, so
 * a result settles it and a failure does not.
 */
function attemptOf({ attempts }: Step, { dispatch, claim, ended }: Account): Attempt | undefined {
  const own = attempts.find((each) => each.dispatch === dispatch && each.claimedAt === claim.claimedAt);
  if (own || ended.outcome !== 'returned') return own;
  return attempts.find((each) => each.isPresumed && each.phase === claim.phase && each.claimedAt >= claim.claimedAt);
}

/** The worker's own account, however late it comes. */
export function record(revision: Revision, account: Account): void {
  const { ended, claim } = account;
  const step = revision.task.steps[claim.index];
  const attempt = step && attemptOf(step, account);
  if (!step || !attempt || attempt.source === 'tool') return;
  // After a timeout the tool may still be heard from.
  const source = ended.outcome === 'timed_out' ? null : 'tool';
  if (source === null && attempt.outcome !== 'pending') return;
  const isRead = step.traits.effect === 'read';
  const notApplied = ended.outcome === 'not_applied';
  const outcome = ended.outcome === 'returned' ? 'done' : notApplied || isRead ? 'failed' : 'unknown';
  const isJudged = attempt.source !== null || (isRead && attempt.outcome !== 'pending');
  if (isJudged && (isRead || outcome === 'unknown')) return;
  if (ended.outcome === 'returned' && attempt.phase === 'apply' && step.result === undefined) {
    revision.update(step, { result: ended.result, message: ended.note ?? null });
  }
  // "Applied" was said of several attempts together, and holds while one of them may have landed.
  const isExplained =
    outcome === 'failed' &&
    countedWith(step, attempt.phase, attempt.generation).some((other) => other !== attempt && other.outcome === 'done');
  if (isJudged && outcome !== attempt.outcome && !isExplained) {
    const error = `A late result says that it ${outcome === 'done' ? 'did' : 'did not'} happen, against what was judged.`;
    amend(revision, step, attempt, { outcome: 'unknown', source: 'tool', notApplied, error }, 'disputed');
    revision.update(step, { disputed: attempt.phase });
    return;
  }
  const heard =
    ended.outcome === 'returned'
      ? { error: null }
      : { error: ended.error, retryable: notApplied ? ended.retryable : isRead };
  const kind = ended.outcome === 'returned' ? undefined : ended.outcome;
  const updated = amend(revision, step, attempt, { outcome, source, notApplied, ...heard }, kind);
  const { ready, busy, unsure } = PHASES[attempt.phase];
  const isWaitedFor =
    step.state === unsure ||
    (step.state === busy ? attempt.outcome === 'pending' : step.state === ready && outcome === 'done');
  if (!isJudged && isWaitedFor) conclude(revision, updated);
}

/** Nothing was heard from the worker that claimed it. */
export function lose(revision: Revision, step: Step, attempt: Attempt): void {
  const isRead = step.traits.effect === 'read';
  const error = 'Its worker was not heard from after the call began.';
  conclude(
    revision,
    amend(revision, step, attempt, { outcome: isRead ? 'failed' : 'unknown', retryable: isRead, error }, 'lost'),
  );
}

/** What the tool's `reconcile` found. A slow call can still land, so "absent" counts only once it no longer could. */
export function settle(revision: Revision, step: Step, askedAt: number, found: Reconciliation): void {
  const { now } = revision;
  if (found.outcome === 'applied') {
    settleAs(revision, revision.update(step, { result: found.result }), 'done', 'reconcile');
  } else if (found.outcome === 'absent' && askedAt >= quietAt(step)) {
    settleAs(revision, step, 'failed', 'reconcile');
  } else {
    // A person is not asked about a call whose worker may yet report.
    const lastAt = found.outcome === 'absent' ? quietAt(step) : heardBy(step);
    // Each pause is as long as the whole wait so far, so they double.
    const waitedMs = now - (step.attempts.at(-1)?.endedAt ?? now);
    const pauseMs = Math.min(Math.max(waitedMs, FIRST_POLL_MS), LONGEST_POLL_MS);
    revision.update(step, {
      settleAt: lastAt > askedAt ? Math.min(lastAt, now + pauseMs) : null,
      ...(found.outcome === 'unusable' && { message: NO_RESULT }),
    });
    revision.revoke();
  }
}

/** Settles every unknown attempt of the step's phase on someone's word. */
export function settleAs(
  revision: Revision,
  step: Step,
  outcome: 'done' | 'failed',
  source: 'reconcile' | 'person',
): void {
  const open = step.attempts.filter((attempt) => attempt.phase === phaseOf(step) && attempt.outcome === 'unknown');
  const kind = outcome === 'done' ? undefined : source === 'person' ? 'judged_absent' : 'absent';
  const who = source === 'person' ? revision.actor.id : 'The provider';
  let judged = step;
  for (const attempt of open) {
    const error = outcome === 'done' ? null : `${attempt.error ?? ''} ${who} says that nothing happened.`.trim();
    judged = amend(revision, judged, attempt, { outcome, source, retryable: false, error }, kind);
  }
  conclude(revision, judged);
}

/** Moves a step on from what its attempts say. */
export function conclude(revision: Revision, step: Step, mayRetry: boolean = true): void {
  const phase = phaseOf(step);
  const states = PHASES[phase];
  const tries = triesOf(step);
  const counted = countedWith(step, phase, step.generation[phase]);
  const unknown = counted.findLast(({ outcome }) => outcome === 'unknown');
  const isDone = counted.some(({ outcome }) => outcome === 'done');
  if (isUnsure(step)) {
    if (unknown && !isDone) return;
    if (revision.task.request?.steps.includes(step.index)) closeRequest(revision, 'stale');
  }
  if (isDone && phase === 'apply' && isTakenBack(step)) {
    revision.force(step, 'undone', { message: null, instead: null, settleAt: null });
  } else if (isDone) {
    // Its id cannot be guessed, or a task submitted under it beforehand would keep this step from being recorded.
    const followUp = step.call?.followUp ? (step.followUp ?? `${revision.task.uuid}.${revision.newId()}`) : null;
    const message = step.state === 'applying' ? step.message : null;
    revision.move(step, states.done, { followUp, message, instead: null, settleAt: null });
  } else if (mayRetry && step.state === states.busy && isWorthRetrying(revision, step, tries)) {
    revision.move(step, states.ready, { runsAt: revision.now + FIRST_BACK_OFF_MS * 2 ** (tries.length - 1) });
  } else if (unknown) {
    const settleAt = phase === 'apply' && step.traits.reconciles ? revision.now : heardBy(step) || null;
    const instead = 'Do not repeat the call: it may have happened. Wait until its outcome is settled.';
    revision.move(step, states.unsure, { message: unknown.error, instead, settleAt });
  } else {
    const instead = 'Nothing came of the call. Mend the cause, or go on without it.';
    revision.move(step, states.failed, { message: counted.at(-1)?.error ?? null, instead, settleAt: null });
  }
}

/** Any call that was ever made can stand. An undo under an earlier key was of an earlier effect, or failed. */
function countedWith({ attempts }: Step, phase: Phase, generation: number): Attempt[] {
  return attempts.filter((each) => each.phase === phase && (phase === 'apply' || each.generation === generation));
}

function isTakenBack(step: Step): boolean {
  return triesOf(step, 'undo').some(({ outcome }) => outcome === 'done');
}

/** Never for tier 3 or 4: there, only a person starts another attempt. */
function isWorthRetrying({ task }: Revision, step: Step, tries: readonly Attempt[]): boolean {
  const last = tries.at(-1);
  if (!last || step.verdict.tier >= 3 || tries.length >= MOST_TRIES) return false;
  if (last.phase === 'apply' && task.ending) return false;
  return last.outcome === 'unknown' ? step.traits.idempotent : last.retryable;
}

/** A late result overturned a judgement, so the step is unknown again and a person must look. */
export function reopenDisputed(revision: Revision, step: Step): void {
  const phase = step.disputed ?? 'apply';
  const { apply, undo } = step.generation;
  const late = step.attempts.filter((attempt) => attempt.phase === phase && attempt.outcome === 'unknown');
  // An undo that was made did not take back an effect that has come to light since. With no such effect, it counts.
  const undoCounts = isTakenBack(step) && late.every(({ notApplied }) => notApplied);
  const needsNewUndo = phase === 'apply' && triesOf(step, 'undo').length > 0 && !undoCounts;
  revision.force(step, PHASES[phase].unsure, {
    disputed: null,
    settleAt: null,
    kept: false,
    message: late.at(-1)?.error ?? null,
    instead: 'Do not repeat the call: it may have happened.',
    generation: { apply, undo: needsNewUndo ? undo + 1 : undo },
  });
}
