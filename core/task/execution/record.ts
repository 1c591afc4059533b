// Taking in a worker's report of its call. The report can come at any time: after a timeout, after its worker was given
// up for lost, or after `reconcile` or a person has said what happened.
import type { Json } from '../../values/json.ts';
import type { CallReport, Ended } from '../commands.ts';
import { triesOf } from '../focus.ts';
import { isBusy, isUnsure, PHASES } from '../moves.ts';
import { findStep } from '../pages.ts';
import type { Revision } from '../revision.ts';
import type { Attempt, Step } from '../types.ts';
import { amend, conclude, countedWith } from './outcome.ts';
import { accept } from './settle.ts';

/** What was known of an attempt before the report came. */
type Prior =
  /** It has been claimed, and no more. */
  | 'under_way'
  /** It timed out or its worker was lost, and nobody has said what happened. */
  | 'unheard'
  /** `reconcile` or a person said that it happened. */
  | 'said_done'
  /** `reconcile` or a person said that it did not. */
  | 'said_failed'
  /** Its tool has reported already, or it is a read that was given up. */
  | 'final';

type Response =
  /** The report is the attempt's outcome, and the step goes on from it. */
  | 'accept'
  /** The report is noted. The step has already gone on from an answer that the report does not contradict. */
  | 'note'
  /** The step has gone on from an answer that was wrong, so a person must look again. */
  | 'dispute'
  | 'ignore';

/** An error or a timeout says nothing of whether the call landed, so neither can overturn an answer. */
const RESPONSES: Record<Prior, Record<Ended['outcome'], Response>> = {
  under_way: { returned: 'accept', not_applied: 'accept', threw: 'accept', timed_out: 'accept', accepted: 'accept' },
  unheard: { returned: 'accept', not_applied: 'accept', threw: 'accept', timed_out: 'ignore', accepted: 'accept' },
  said_done: { returned: 'note', not_applied: 'dispute', threw: 'ignore', timed_out: 'ignore', accepted: 'ignore' },
  said_failed: { returned: 'dispute', not_applied: 'note', threw: 'ignore', timed_out: 'ignore', accepted: 'dispute' },
  final: { returned: 'ignore', not_applied: 'ignore', threw: 'ignore', timed_out: 'ignore', accepted: 'ignore' },
};

export function record(revision: Revision, recording: CallReport): void {
  const { ended, claim } = recording;
  const step = findStep(revision.task, claim.index);
  const attempt = step && attemptOf(step, recording);
  if (!step || !attempt) return;
  const response = RESPONSES[priorOf(step, attempt)][ended.outcome];
  if (response === 'ignore') return;
  if (ended.outcome === 'accepted') return recordAccepted(revision, step, attempt, ended.handle, response);
  // The provider has said that it has the call, which an error or a timeout of its worker does not put in doubt.
  if (attempt.accepted && (ended.outcome === 'threw' || ended.outcome === 'timed_out')) return;
  const isAwaited = response === 'accept' && isWaitedFor(step, attempt, ended);
  if (ended.outcome === 'returned' && attempt.phase === 'apply' && (isAwaited || takesLateResult(step, response))) {
    revision.update(step, { result: ended.result, message: ended.note ?? null });
  }
  const reported = reportedIn(ended, step);
  if (response === 'dispute' && !isStillTrue(step, attempt)) return dispute(revision, step, attempt, reported);
  const amended = amend(revision, step, attempt, reported, ended.outcome === 'returned' ? undefined : ended.outcome);
  if (isAwaited) conclude(revision, amended);
}

/** A result that later steps may have used is kept. One that a person may yet deny must not pass for another attempt's. */
function takesLateResult(step: Step, response: Response): boolean {
  const isDone = countedWith(step, 'apply', step.generation.apply).some(({ outcome }) => outcome === 'done');
  return step.result === undefined && !(response === 'dispute' && isDone);
}

function recordAccepted(revision: Revision, step: Step, attempt: Attempt, handle: Json, response: Response): void {
  if (response === 'dispute') {
    if (!wasKnownToProvider(step, attempt)) dispute(revision, step, attempt, { outcome: 'done', notApplied: false });
    return;
  }
  const isBetweenTries = step.state === PHASES[attempt.phase].ready;
  if (!triesOf(step).includes(attempt) || !(isBusy(step) || isUnsure(step) || isBetweenTries)) return;
  if (attempt === step.attempts.at(-1)) return accept(revision, revision.update(step, { handle }), attempt, 'tool');
  // The later tries of an idempotent call are the same call to the provider. None is added, and `settle` awaits its end.
  const accepted: Attempt = { ...attempt, accepted: { at: revision.now, by: 'tool' } };
  const noted = revision.update(step, {
    attempts: step.attempts.map((each) => (each === attempt ? accepted : each)),
    handle: step.handle ?? handle,
    ...(isUnsure(step) && { settleAt: revision.now }),
  });
  if (isBetweenTries) conclude(revision, noted, false);
}

/** Then a late acceptance is no news. With several tries under one key, the provider may have spoken of another. */
function wasKnownToProvider({ attempts }: Step, attempt: Attempt): boolean {
  const tries = attempts.filter(
    ({ phase, generation }) => phase === attempt.phase && generation === attempt.generation,
  );
  return tries.length === 1 && Boolean(attempt.accepted ?? attempt.failedAtProvider);
}

/**
 * If a restore has lost the claim, the step may have a presumed attempt in its place. That one stands for every call
 * that was lost. One success among them is enough to settle it, but one failure says nothing of the others.
 */
function attemptOf({ attempts }: Step, { dispatch, claim, ended }: CallReport): Attempt | undefined {
  const own = attempts.find((each) => each.dispatch === dispatch && each.claimedAt === claim.claimedAt);
  if (own || ended.outcome !== 'returned') return own;
  return attempts.find((each) => each.isPresumed && each.phase === claim.phase && each.claimedAt >= claim.claimedAt);
}

function priorOf({ traits }: Step, { outcome, source, accepted }: Attempt): Prior {
  if (accepted?.by === 'tool') return 'final';
  if (outcome === 'pending') return 'under_way';
  if (source === 'tool' || traits.effect === 'read') return 'final';
  if (source === null) return 'unheard';
  return outcome === 'done' ? 'said_done' : 'said_failed';
}

type Reported = Pick<Attempt, 'outcome' | 'source' | 'notApplied' | 'error'> & Partial<Attempt>;

function reportedIn(ended: Exclude<Ended, { outcome: 'accepted' }>, { traits }: Step): Reported {
  if (ended.outcome === 'returned') return { outcome: 'done', source: 'tool', notApplied: false, error: null };
  const { error } = ended;
  if (ended.outcome === 'not_applied')
    return { outcome: 'failed', source: 'tool', notApplied: true, error, retryable: ended.retryable };
  // A read has no effect to be unsure of, so it has simply failed and can be tried again.
  const isRead = traits.effect === 'read';
  // After a timeout the tool is still running, and may report once more.
  const source = ended.outcome === 'timed_out' ? null : 'tool';
  return { outcome: isRead ? 'failed' : 'unknown', source, notApplied: false, error, retryable: isRead };
}

/**
 * An idempotent call can have several attempts whose outcome is unknown, and one answer of "applied" settles them all.
 * If a late report shows that this attempt failed, the answer still holds as long as another may have succeeded.
 */
function isStillTrue(step: Step, attempt: Attempt): boolean {
  const others = countedWith(step, attempt.phase, attempt.generation).filter((other) => other !== attempt);
  return attempt.outcome === 'done' && others.some(({ outcome }) => outcome === 'done');
}

/** `advance` reopens the step as soon as no other call is under way. */
function dispute(
  revision: Revision,
  step: Step,
  attempt: Attempt,
  { outcome, notApplied }: Pick<Reported, 'outcome' | 'notApplied'>,
): void {
  const error = `A late result says that it ${outcome === 'done' ? 'did' : 'did not'} happen, against what was judged.`;
  amend(
    revision,
    step,
    attempt,
    { outcome: 'unknown', source: 'tool', notApplied, error, disputedAfter: step.attempts.length },
    'disputed',
  );
  revision.update(step, { disputed: attempt.phase });
}

/**
 * Whether the step moves on this report. While a retry is under way, the step waits for that one and not for an earlier
 * attempt. While a retry has yet to begin, an earlier attempt's success makes it needless.
 */
function isWaitedFor({ state }: Step, attempt: Attempt, ended: Ended): boolean {
  const { ready, busy, unsure } = PHASES[attempt.phase];
  if (state === busy) return attempt.outcome === 'pending';
  return state === ready ? ended.outcome === 'returned' : state === unsure;
}
