// The last word before an effect. A cancel and a claim change the same task, so only one of them wins.
import { refusal, type Refusal } from '../../errors/refusal.ts';
import { selects } from '../../policy/match.ts';
import { sameJson, type Json } from '../../values/json.ts';
import { isApproved } from '../approval/authority.ts';
import { admit } from '../approval/gate.ts';
import type { VerdictSeries } from '../approval/verdicts.ts';
import type { DryRun } from '../commands.ts';
import { authorisedAt, claimableAt, claimedBy, stepAt, triesOf } from '../focus.ts';
import { phaseOf, PHASES } from '../moves.ts';
import { isInItem, placeOf } from '../pages.ts';
import type { Revision } from '../revision.ts';
import type { Attempt, Step, Task } from '../types.ts';
import { differences } from './changes.ts';

const ASK_AGAIN_MS = 100;

/** An undo, and a retry of a call that may have gone out, carry on what was checked already. */
export function needsSecondCheck(step: Step): boolean {
  return phaseOf(step) === 'apply' && triesOf(step).every(({ notApplied }) => notApplied);
}

/** What a claim is made under. In a set, one command makes several, and each is judged as if those before it were made. */
export interface Claiming extends Pick<Attempt, 'dispatch' | 'run'> {
  series: VerdictSeries;
}

export function checkAndClaim(revision: Revision, step: Step, claiming: Claiming, found: DryRun | undefined): void {
  if (!needsSecondCheck(step)) return claim(revision, step, claiming);
  // The worker did without the check, and an earlier try has since turned out not to have been made.
  if (found?.index !== step.index) return revision.revoke();
  const fresh = admit(revision, claiming.series, found);
  if (!fresh) return;
  const [different, lapsed] = [differences(step, fresh), lapses(revision, step, fresh)];
  if (different.length + lapsed.length === 0) return claim(revision, fresh, claiming);
  // That a session has since read untrusted content is no change to warn of. Its request says why it is asked.
  const isFirstAsk = !step.approval && fresh.verdict.rules.includes('after_untrusted');
  const changes = isFirstAsk ? different : [...different, ...lapsed];
  // What the person confirms may differ from what was tried, so it must not share that key.
  const generation = { ...step.generation, apply: step.generation.apply + Math.min(triesOf(step).length, 1) };
  revision.move(step, 'pending', { generation, changes, mustAsk: true, approval: null, batch: null, paced: undefined });
}

/** Why its authorisation no longer holds, although the call may be the same. */
function lapses({ task, now, prefetched }: Revision, was: Step, fresh: Step): string[] {
  const { verdict, approval } = fresh;
  const isStricter =
    verdict.tier > was.verdict.tier ||
    (verdict.reauth && !was.verdict.reauth) ||
    (verdict.tier >= 3 && (verdict.windowMs > was.verdict.windowMs || verdict.coolingMs > was.verdict.coolingMs));
  if (isStricter) return ['Policy has become stricter about it.'];
  if (!approval) return verdict.outcome === 'confirm' ? ['What allowed it with nobody asked no longer does.'] : [];
  // A set's approval also covers its calls of tier 1 and 2, which need no particular approver unless a rule names one.
  const needsNobody = isInItem(fresh) && verdict.tier <= 2 && verdict.approvers.length === 0;
  if (!needsNobody && !isApproved(task, approval, verdict)) return ['Policy now demands other approvers.'];
  const isOld =
    now > Math.max(approval.at, approval.until ?? 0, claimableAt(fresh)) + prefetched.policy.requests_expire;
  return isOld ? ['Its approval could not be acted on in time.'] : [];
}

/** The breakers that have counted the approval of the step's set already. A set that a person approved counts as one call. */
export function uncountedBy(task: Task, step: Step): string[] {
  return isInItem(step) && step.approval ? (stepAt(task, placeOf(step)).reviewed?.countedBy ?? []) : [];
}

/** True if a limit that makes calls wait has no room for it now. */
function putOff(revision: Revision, step: Step): boolean {
  const full = needsSecondCheck(step)
    ? step.verdict.charges.find(({ pace, exceeded }) => pace && exceeded)?.pace
    : undefined;
  if (!full) return false;
  // The time is not known if the last room went to another claim of this same command.
  const paced = { limit: full.limit, until: full.roomAt ?? revision.now + ASK_AGAIN_MS };
  if (step.state === 'staged') revision.move(step, 'cleared');
  revision.update(step, { paced });
  revision.revoke();
  return true;
}

export function claim(revision: Revision, step: Step, { dispatch, run }: Pick<Claiming, 'dispatch' | 'run'>): void {
  if (putOff(revision, step)) return;
  const uncounted = uncountedBy(revision.task, step);
  const { now, prefetched } = revision;
  const phase = phaseOf(step);
  const spiking = prefetched.policy.breakers.find(
    (breaker) =>
      prefetched.spiking.includes(breaker.id) && selects(breaker, step.traits) && !uncounted.includes(breaker.id),
  );
  if (phase === 'apply' && spiking) {
    revision.emit('breaker_tripped', { step, breaker: spiking.id });
    return revision.set({ haltedBy: spiking.id });
  }
  const attempt: Attempt = {
    phase,
    generation: step.generation[phase],
    dispatch,
    claimedAt: now,
    deadline: now + step.traits.timeoutMs,
    endedAt: null,
    charges: phase === 'apply' ? step.verdict.charges : [],
    outcome: 'pending',
    source: null,
    notApplied: false,
    retryable: false,
    error: null,
    authorisedAt: authorisedAt(revision.task, step, now),
    ...(run !== undefined && { run, uncountedBy: uncounted }),
  };
  const saved = needsSecondCheck(step) ? undefined : step.saved;
  const claimed = revision.move(step, PHASES[phase].busy, {
    attempts: [...step.attempts, attempt],
    saved,
    paced: undefined,
    ...(step.attempts.length > 0 && { handle: undefined, callbacks: undefined, heard: undefined }),
  });
  revision.emit(phase === 'apply' ? 'call_claimed' : 'undo_claimed', { step: claimed });
}

/** Tier 1 and 2 with no window: the activity that prepared the step goes straight on to make the call. */
export function claimAtOnce(revision: Revision, index: number, dispatch: number): void {
  const step = stepAt(revision.task, index);
  if (step.state === 'cleared' && step.verdict.tier <= 2) claim(revision, step, { dispatch });
}

export function save(revision: Revision, dispatch: number, data: Json, index?: number): Refusal | undefined {
  const { step, attempt } = claimedBy(revision.task, dispatch, index) ?? {};
  if (!step || !attempt || attempt.outcome === 'failed' || step.attempts.at(-1) !== attempt) {
    return refusal('stale', 'This attempt has been given up.', 'Do not make the effect.');
  }
  if (!sameJson(step.saved, data)) revision.update(step, { saved: data });
  return undefined;
}
