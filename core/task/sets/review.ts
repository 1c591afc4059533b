// A set's gate. Each call is judged by itself and with all the others, and one answer covers them all.
import { describeLimit } from '../../policy/limits.ts';
import type { Limit } from '../../policy/schema.ts';
import { denied, unclassified } from '../../policy/verdict.ts';
import type { Verdict } from '../../stored/verdict.ts';
import { totalsOf } from '../../values/money.ts';
import { count } from '../../values/prose.ts';
import { authorise, deny, failUnmade } from '../approval/gate.ts';
import { openRequest } from '../approval/requests.ts';
import { VerdictSeries } from '../approval/verdicts.ts';
import type { DryRun } from '../commands.ts';
import { groupedFlags } from '../content/flags.ts';
import { maskerOf } from '../content/secrets.ts';
import { stopCalls } from '../ending/end.ts';
import { isInDoubt, stepAt } from '../focus.ts';
import { failsRegardless } from '../items/subjects.ts';
import { paceOf, peerFlagger, verdictOfAll, wholeOf } from '../items/whole.ts';
import { isOpen } from '../moves.ts';
import { itemAround, itemsOf } from '../pages.ts';
import { presumeAtTurn } from '../restore/doubt.ts';
import type { Revision } from '../revision.ts';
import { awaitsReview, callsOf, countTagged, hasTagged, hasTooManyFailures } from '../standing.ts';
import type { Approval, Step, Task } from '../types.ts';
import { failSet, tidyItems } from './advance.ts';

export function review(revision: Revision, set: Step, dryRuns: readonly DryRun[]): void {
  revision.revoke();
  const awaited = dryRuns.filter(({ index }) => awaitsReview(stepAt(revision.task, index)));
  for (const found of awaited) takeInDryRun(revision, found);
  tidyItems(revision);
  if (hasTagged(revision.task, set, 'unsure')) return;

  const pending = awaited.map(({ index }) => stepAt(revision.task, index)).filter(isOpen);
  const steps = judgeTogether(revision, set, pending);
  const refused = steps.filter(({ verdict }) => verdict.outcome === 'deny');
  if (refused.length > 0) return denySet(revision, set, refused);
  const verdict = verdictOfSet(revision.task, steps);
  const isAsked = verdict.outcome === 'confirm';
  if ((isAsked ? failsRegardless : hasTooManyFailures)(revision.task, set)) return failSet(revision, set);
  if (steps.length === 0) return;

  for (const step of steps) {
    const { verdict: own, whole, flags, isLate } = step;
    if (isLate) revision.update(step, { verdict: own, whole });
    else revision.move(step, 'awaiting_confirmation', { verdict: own, whole, flags, asked: isAsked, approval: null });
  }
  const amounts = totalsOf(callsThatCount(revision.task, set).flatMap(({ call }) => call?.facts.amount ?? []));
  const judged = revision.update(set, { verdict, reviewed: { amounts, passedBefore: 0, countedBy: [] } });
  if (!isAsked) return authoriseSet(revision, judged, null);
  openRequest(revision, 'confirm', [revision.move(set, 'awaiting_confirmation', { asked: true, approval: null })]);
}

/** An earlier step of its item has an effect still to make, which its preview may need. */
export function followsEffect(task: Task, step: Step): boolean {
  const isEffectToCome = (each: Step): boolean =>
    each.index < step.index && isOpen(each) && each.traits.effect !== 'read';
  return itemAround(task, step)?.some(isEffectToCome) ?? false;
}

/** Takes the call into its step, leaves it for its turn, or ends the step because the call can never be made. */
function takeInDryRun(revision: Revision, found: DryRun): void {
  const { task } = revision;
  const step = stepAt(task, found.index);
  const isFirst = itemAround(task, step)?.find((each) => isOpen(each) || each.state === 'unknown') === step;
  if (isFirst && presumeAtTurn(revision, found)) return;
  const isUnknown = found.outcome === 'unresolved' || (found.outcome === 'described' && found.note !== undefined);
  // What a call that a restore may have lost would do now says nothing of what it did then.
  if (isUnknown || isInDoubt(task, step, 'apply'))
    return judgeAlone(revision, revision.update(step, { isLate: true, call: null }));
  if (found.outcome === 'unclassified') return deny(revision, step, unclassified(step.verdict.tier, found.message));
  if (found.outcome !== 'described') return failUnmade(revision, step, found.message);
  judgeAlone(revision, revision.update(step, { traits: found.traits, call: found.call, message: null, instead: null }));
}

/** A call that is denied whatever the others do takes no part in the totals. */
function judgeAlone(revision: Revision, step: Step): void {
  const verdict = new VerdictSeries(revision).verdict({ ...step, step: { ...step, whole: undefined } });
  if (verdict.outcome === 'deny' && sharedLimitsIn(revision, verdict).length < verdict.rules.length)
    deny(revision, step, verdict);
}

function sharedLimitsIn({ prefetched }: Revision, { rules }: Verdict): Limit[] {
  return prefetched.policy.limits.filter(({ id, per }) => per !== 'call' && rules.includes(id));
}

/** The calls that have been made, or still may be. */
function callsThatCount(task: Task, set: Step): Step[] {
  return itemsOf(task, set)
    .flat()
    .filter((step) => isOpen(step) || step.attempts.some(({ outcome }) => outcome !== 'failed'));
}

/** Gives the steps as they would be with their verdicts. What earlier reviews let through stays part of the whole, or a set could be split into reviews that are each small enough. */
function judgeTogether(revision: Revision, set: Step, pending: readonly Step[]): Step[] {
  const { task, prefetched } = revision;
  const counted = callsThatCount(task, set);
  const whole = wholeOf(task, counted);
  const flagsOf = peerFlagger(prefetched.policy, counted);
  const judge = (isAsked: boolean): Step[] => {
    const series = new VerdictSeries(revision);
    return pending.map((given) => {
      const step = { ...given, whole, flags: flagsOf(given), mustAsk: given.mustAsk || (isAsked && !given.isLate) };
      const judged = { ...step, verdict: series.verdict({ ...step, step }) };
      series.count(judged);
      return judged;
    });
  };
  const steps = judge(false);
  const outcomes = new Set(steps.filter(({ isLate }) => !isLate).map(({ verdict }) => verdict.outcome));
  // Once a person is asked, their answer covers every call, so no grant is spent on any.
  return outcomes.has('confirm') && outcomes.has('allow') ? judge(true) : steps;
}

function verdictOfSet(task: Task, steps: readonly Step[]): Verdict {
  // A late call of tier 1 or 2 may run with nobody asked, so the set's window is its window too.
  const covered = steps.filter(({ isLate, verdict }) => !isLate || verdict.outcome === 'allow');
  const verdicts = covered.map((step) => ({ ...step.verdict, why: maskerOf(step)(step.verdict.why) }));
  return { ...verdictOfAll(verdicts), flags: groupedFlags(task, covered) };
}

/** Nothing of a set runs if a limit has room for only a part of it. */
function denySet(revision: Revision, set: Step, refused: readonly Step[]): void {
  const limits = new Set(refused.flatMap(({ verdict }) => sharedLimitsIn(revision, verdict)));
  const denials = [...limits].map((limit) => {
    const over = refused.filter(({ verdict }) => verdict.rules.includes(limit.id)).length;
    const pace = limit.window === undefined ? '' : ', or `on_exceed: wait` to spread the calls over time';
    const field = limit.max_amount ? 'max_amount' : 'max_calls';
    return {
      rule: limit.id,
      why: `The set does not fit the limit ${limit.id} (${describeLimit(limit)}): ${count(over, 'call')} would exceed it.`,
      instead:
        limit.instead ??
        `Submit fewer items, or ask an operator to give the limit ${limit.id} a higher \`${field}\` in the policy${pace}.`,
    };
  });
  stopCalls(revision, callsOf(revision.task, set, 'open'), 'skipped', 'Its set was denied.');
  deny(revision, set, denied(set.verdict.tier, denials));
}

/** The set holds the one window. Its calls are cleared at once, and none is claimed before that window has ended. */
export function authoriseSet(revision: Revision, set: Step, given: Approval | null): void {
  const { task, now } = revision;
  const { windowMs, coolingMs } = set.verdict;
  const approval = given && {
    ...given,
    until: now + Math.max(windowMs, coolingMs) + paceOf(callsOf(task, set, 'open')),
  };
  for (const step of callsOf(task, set, 'asked')) revision.move(step, 'cleared', { approval, changes: [], runsAt: 0 });
  const reviewed = set.reviewed && { ...set.reviewed, passedBefore: countTagged(revision.task, set, 'passed') };
  authorise(revision, [revision.update(set, { reviewed })], approval);
}
