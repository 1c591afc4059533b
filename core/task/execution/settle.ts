// Asking the provider what came of a call: one whose outcome is unknown, or one that was accepted and finishes later.
import type { Callback } from '../../stored/wait.ts';
import { closeRequest } from '../approval/requests.ts';
import type { Claim, Reconciliation } from '../commands.ts';
import { heardBy, isAccepted, quietAt, triesOf } from '../focus.ts';
import { isBusy, isUnsure, phaseOf, PHASES } from '../moves.ts';
import { findStep, placeOf } from '../pages.ts';
import type { Revision } from '../revision.ts';
import type { Attempt, Step } from '../types.ts';
import { isDisputed, lose, settleAs, unsettledIn } from './outcome.ts';

const [FIRST_POLL_MS, LONGEST_POLL_MS] = [1000, 60_000];
const FINISH_MS = 3_600_000;
const MOST_CALLBACKS = 8;
const TRIES_PER_CALLBACK = 3;

/**
 * Takes in what the tool's `reconcile` found. A call that the provider has not seen may only be slow, so "absent" counts
 * only if the provider was asked after the last moment at which the call could land, and never once it was accepted.
 */
export function settle(
  revision: Revision,
  asked: Step,
  { askedAt, found, given }: { askedAt: number; found: Reconciliation; given?: number | undefined },
): void {
  const step = given ? noteGiven(revision, asked, given, found.outcome === 'threw') : asked;
  const attempt = step.attempts.at(-1);
  if (!attempt) return;
  revision.revoke();
  if (isUnsure(step) && unsettledIn(step).some(isDisputed)) {
    // It may be this very answer that the late result contradicted.
    revision.update(step, { settleAt: null });
  } else if (found.outcome === 'applied') {
    settleAs(
      revision,
      phaseOf(step) === 'apply' ? revision.update(step, { result: found.result }) : step,
      'done',
      'reconcile',
    );
  } else if (found.outcome === 'failed') {
    settleAs(revision, step, 'failed', 'reconcile', found.message);
  } else if (!attempt.accepted && (found.outcome === 'pending' || triesOf(step).some(({ accepted }) => accepted))) {
    accept(revision, step, attempt, 'reconcile');
  } else if (attempt.accepted && found.outcome === 'unknown') {
    if (isBusy(step)) lose(revision, step, attempt, found.message);
    revision.update(step, { settleAt: null, message: found.message });
  } else if (attempt.accepted) {
    const pauseMs = found.outcome === 'pending' ? found.pauseMs : undefined;
    revision.update(step, { settleAt: nextPoll(revision.now, step, attempt.accepted.at, pauseMs) });
  } else if (found.outcome === 'absent' && askedAt >= quietAt(step)) {
    settleAs(revision, step, 'failed', 'reconcile');
  } else {
    // With no clear answer, a person is asked, but not while the call's own worker may yet report.
    const lastAt = found.outcome === 'absent' ? quietAt(step) : heardBy(step);
    const again = nextPoll(revision.now, step, attempt.endedAt ?? revision.now);
    revision.update(step, {
      settleAt: hasNews(step) ? again : lastAt > askedAt ? Math.min(lastAt, again) : null,
      ...(found.outcome === 'unknown' && { message: found.message }),
    });
  }
}

/** A new callback over which `reconcile` threw is given again, but not for good, since it may be the cause. */
function noteGiven(revision: Revision, step: Step, number: number, threw: boolean): Step {
  const { came = 0, given = 0, throws: before = 0 } = step.heard ?? {};
  const throws = threw ? before + 1 : 0;
  const isUsedUp = number > given && (!threw || throws >= TRIES_PER_CALLBACK);
  return revision.update(step, { heard: isUsedUp ? { came, given: number } : { came, given, throws } });
}

const hasNews = ({ heard }: Step): boolean => heard !== undefined && heard.came > heard.given;

/** Unless the tool sets a pace, each pause is as long as the whole wait so far, so they double. */
function nextPoll(now: number, step: Step, since: number, pauseMs: number | undefined = step.traits.pollMs): number {
  if (hasNews(step) && !step.heard?.throws) return now;
  return now + (pauseMs ?? Math.min(Math.max(now - since, FIRST_POLL_MS), LONGEST_POLL_MS));
}

/**
 * The provider has the call, and will finish it later. If its outcome had been given up as unknown, as when its worker
 * died before it could say so, it is under way again and nobody need be asked.
 */
export function accept(revision: Revision, step: Step, attempt: Attempt, by: 'tool' | 'reconcile'): void {
  const { now } = revision;
  const deadline = attempt.claimedAt + (step.traits.finishMs ?? FINISH_MS);
  const isUnderWay = !isUnsure(step) || now < deadline;
  const accepted: Attempt = {
    ...attempt,
    accepted: { at: now, by },
    deadline,
    source: null,
    ...(isUnderWay && { outcome: 'pending', endedAt: null, error: null }),
  };
  const patch = { attempts: step.attempts.with(-1, accepted), settleAt: nextPoll(now, step, now) };
  if (isUnderWay && revision.task.request?.steps.includes(placeOf(step))) closeRequest(revision, 'stale');
  const moved = isUnderWay
    ? revision.force(step, PHASES[attempt.phase].busy, { ...patch, message: null, instead: null })
    : revision.update(step, patch);
  revision.emit('call_accepted', { step: moved, action: attempt.phase });
}

/**
 * A callback proves nothing: it only has `reconcile` asked at once, and is handed to it. One that comes before the tool
 * has returned is kept for then. One for an attempt that is over changes nothing.
 */
export function takeCallback(revision: Revision, claim: Claim, callback: Callback): undefined {
  const step = findStep(revision.task, claim.index);
  const attempt = step?.attempts.at(-1);
  if (
    !step ||
    attempt?.claimedAt !== claim.claimedAt ||
    attempt.phase !== claim.phase ||
    !(isBusy(step) || isUnsure(step))
  )
    return;
  const { came = 0, given = 0, throws = 0 } = step.heard ?? {};
  const isAsked = isAccepted(step) || (step.state === 'unknown' && step.traits.reconciles);
  const patch = {
    callbacks: [...(step.callbacks ?? []), callback].slice(-MOST_CALLBACKS),
    heard: { came: came + 1, given, throws: came > given ? throws : 0 },
  };
  revision.emit('callback_received', {
    step: revision.update(step, { ...patch, ...(isAsked && { settleAt: revision.now }) }),
  });
}

/**
 * The oldest callback that `reconcile` has not been given or, with none, the latest again. While that one makes it throw,
 * every second poll goes without.
 */
export function callbackFor({ callbacks = [], heard }: Step): { callback: Callback | undefined; number: number } {
  const { came = 0, given = 0, throws = 0 } = heard ?? {};
  if (came === given && throws % 2 === 1) return { callback: undefined, number: came };
  const behind = Math.min(Math.max(came - given, 1), callbacks.length);
  return { callback: callbacks.at(-behind), number: Math.min(came, came - behind + 1) };
}
