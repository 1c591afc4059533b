// A step's turn has come: it is denied, put to a person, or authorised and staged.
import type { Verdict } from '../../policy/types.ts';
import { unclassified } from '../../policy/verdict.ts';
import { ASK } from '../../tool/ask.ts';
import type { Examined } from '../commands.ts';
import { conditionOf, knownAfter } from '../content/references.ts';
import { onTime, stepAt } from '../focus.ts';
import type { Draft } from '../revision.ts';
import type { Approval, Step } from '../types.ts';
import { isApproved } from './authority.ts';
import { canJoin, isBatchable } from './batch.ts';
import { openRequest } from './requests.ts';
import { Judge, levelOf } from './verdicts.ts';

/** `examined` holds the step, and then those that could share its confirmation. */
export function prepare(draft: Draft, [found, ...followers]: readonly Examined[]): void {
  const judge = new Judge(draft);
  const step = found && admit(draft, judge, found);
  if (!step) return;
  if (step.tool === ASK) return ask(draft, 'question', [step]);
  if (step.verdict.outcome === 'allow') return authorise(draft, [draft.update(step, { batch: null })], null);
  const inherited = draft.task.follows?.approval;
  if (inherited && !step.mustAsk && isApproved(draft.task, inherited, step.verdict)) {
    // It was shown and approved with the step that it follows, and has been open to a cancel ever since.
    draft.move(step, 'cleared', {
      approval: { ...inherited, at: draft.now },
      authorisedAt: onTime(draft.task, draft.now),
    });
    return;
  }
  ask(draft, 'confirm', [step, ...joiners(draft, judge, step, followers)]);
}

/** Takes the examined call and its verdict into the step. Gives nothing if that was the step's end. */
export function admit(draft: Draft, judge: Judge, found: Examined): Step | undefined {
  const step = stepAt(draft.task, found.index);
  if (found.outcome === 'unclassified') return deny(draft, step, unclassified(step.verdict.tier, found.message));
  if (found.outcome !== 'described') {
    return failUnmade(draft, step, found.outcome === 'failed' ? found.message : 'Its parameters are not known.');
  }
  const { traits, call } = found;
  const verdict = judge.verdict({ step, traits, call });
  const admitted = draft.update(step, { traits, call, verdict, message: null, instead: null });
  return verdict.outcome === 'deny' ? deny(draft, admitted, verdict) : admitted;
}

export function deny(draft: Draft, step: Step, verdict: Verdict): undefined {
  const patch = { verdict, message: verdict.why.join(' '), instead: verdict.instead, batch: null };
  draft.emit('call_denied', { step: draft.move(step, 'denied', patch), result: 'cancelled', error: 'denied' });
}

/** A failure before any call went out. */
export function failUnmade(draft: Draft, step: Step, message: string): undefined {
  const failed = draft.move(step, 'failed', {
    message,
    instead: 'The call was not made. Mend the cause, and submit it anew.',
  });
  draft.emit('call_stopped', { step: failed, result: 'failure', error: 'unprepared' });
}

function joiners(draft: Draft, judge: Judge, first: Step, followers: readonly Examined[]): Step[] {
  const { task, situation } = draft;
  if (!isBatchable(first.verdict) || levelOf(task, situation.profile) === 'cautious') return [];
  const joined: Step[] = [];
  judge.count(first);
  for (const found of followers) {
    const step = stepAt(task, found.index);
    if (found.outcome !== 'described' || knownAfter(task, step).length > 0 || conditionOf(task, step)) break;
    const verdict = judge.verdict({ ...found, step });
    if (!canJoin(first.verdict, verdict)) break;
    const joiner = draft.update(step, { traits: found.traits, call: found.call, verdict, message: null });
    judge.count(joiner);
    joined.push(joiner);
  }
  return joined;
}

function ask(draft: Draft, kind: 'confirm' | 'question', steps: readonly Step[]): void {
  const batch = steps.length > 1 ? (steps[0]?.id ?? null) : null;
  for (const step of draft.task.steps) {
    if (step.batch !== null && step.batch === steps[0]?.id) draft.update(step, { batch: null });
  }
  openRequest(
    draft,
    kind,
    steps.map((step) => draft.move(step, 'awaiting_confirmation', { batch, asked: true, approval: null })),
  );
}

/** The steps share one window, the longest that any of them has. */
export function authorise(draft: Draft, steps: readonly Step[], approval: Approval | null): void {
  // A person's yes makes the announcement of a tier-2 step needless.
  const waits = steps.filter(({ verdict }) => approval === null || verdict.tier >= 3).map(({ verdict }) => verdict);
  const coolsAt = draft.now + Math.max(0, ...waits.map(({ coolingMs }) => coolingMs));
  const runsAt = Math.max(coolsAt, draft.now + Math.max(0, ...waits.map(({ windowMs }) => windowMs)));
  for (const step of steps) {
    const patch = { approval, runsAt, coolsAt, changes: [], authorisedAt: onTime(draft.task, draft.now) };
    if (runsAt > draft.now) draft.emit('step_staged', { step: draft.move(step, 'staged', patch) });
    else draft.move(step, 'cleared', patch);
  }
}
