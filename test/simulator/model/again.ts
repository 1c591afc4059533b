// Nothing changed, so nobody is asked again: each request for something that was approved already needs a cause.
import { MINUTE, SPANS, type Rules } from '../history.ts';
import type { When } from '../machine.ts';
import { callsIn, isSameCall, type Facts, type Proposed, type RequestFacts, type Settled } from './facts.ts';
import { coversFollowUp, inheritable } from './follow-ups.ts';
import { areMet, demandsOf, PRICED, ruledFor, tierOf } from './policy.ts';

export function judgeAskingAgain(facts: Facts): void {
  for (const request of facts.requests.values()) {
    const { kind } = request.view;
    if (kind !== 'confirm' && kind !== 'plan') continue;
    for (const call of callsIn(request)) {
      const earlier = facts
        .requestsOn(call.task, call.step, kind)
        .filter(({ opened }) => opened.tick < request.opened.tick);
      const approval = facts.answered(call.task, call.step, kind, 'approve').findLast((each) => earlier.includes(each));
      const inherited = earlier.length === 0 ? onlyInherited(facts, call) : undefined;
      // After an edit, or a request that was withdrawn unanswered, there is no approval to go by.
      if (!inherited && (!approval || approval !== earlier.at(-1))) continue;
      const cause = inherited
        ? causeForFollowUp(facts, inherited, request, call)
        : kind === 'confirm' && causeOf(facts, approval!, request, call);
      facts.demand(
        cause,
        'Asking',
        `${call.task}.${call.step} was approved and is asked for again, though nothing changed`,
      );
      facts.met(`asked again for ${cause}`);
    }
  }
}

function causeOf(facts: Facts, approval: Settled, again: RequestFacts, asked: Proposed): string | undefined {
  const approved = callsIn(approval).find((each) => each.step === asked.step && isSameCall(each, asked));
  if (!approved) return 'another call';
  // In a set, a call's claim judges it by all that was let through, of which each request may show only a part.
  const call = { ...asked, total: Math.max(approved.total ?? 0, asked.total ?? 0) };
  const { spec } = facts.task(call.task);
  const itemIn = ({ view }: RequestFacts) => view.items.find(({ step }) => step === call.step)!;
  if (wasRetried(facts, call, approval.settled, again.opened)) return "a person's retry";
  if (PRICED.includes(call.tool) && itemIn(approval).summary !== itemIn(again).summary) return 'another price';
  const policies = facts.rulesBetween(approval.opened, again.opened);
  const tiers = policies.map((rules) => tierOf(facts, call, rules));
  const isRaised = tiers.some((tier, index) => tier > (tiers[index - 1] ?? tier));
  const demandsUnder = (rules: Rules) =>
    (approval.view.set && itemIn(again).tier < 3 ? ruledFor : demandsOf)(call, rules);
  const wantsOthers = policies.some((rules) => !areMet(approval.votes, demandsUnder(rules), spec));
  if (isRaised || wantsOthers) return 'another policy';
  return isOld(facts, approval.settled.at, again.opened) ? 'an old approval' : undefined;
}

/** The approval that a follow-up inherits, where its step's history leaves no doubt which that is. */
function onlyInherited(facts: Facts, call: Proposed): Settled | undefined {
  const { follows } = facts.task(call.task);
  if (!follows || facts.answered(follows.task, follows.step, 'failure', 'retry').length > 0) return undefined;
  return inheritable(facts, call).at(-1);
}

function causeForFollowUp(facts: Facts, approval: Settled, again: RequestFacts, call: Proposed): string | undefined {
  const { claims, follows } = facts.task(call.task);
  // A retry after a denial has used nothing up, so the approval still covers it.
  if (claims[0] && wasRetried(facts, call, claims[0], again.opened)) return "a person's retry";
  const made = facts.task(follows!.task).claims.findLast(({ step }) => step === follows!.step)!;
  const isUncovered = facts
    .rulesBetween(made, again.opened)
    .some((rules) => !coversFollowUp(facts, approval, call, rules));
  if (isUncovered) return "a follow-up's own approvers";
  return isOld(facts, made.at + SPANS.followUp, again.opened) ? 'an old approval' : undefined;
}

function wasRetried(facts: Facts, { task, step }: Proposed, from: When, to: When): boolean {
  return facts
    .answered(task, step, 'failure', 'retry')
    .some(({ settled }) => settled.tick > from.tick && settled.tick < to.tick);
}

function isOld(facts: Facts, since: number, now: When): boolean {
  return now.at - since > facts.policy.expiryMinutes * MINUTE;
}
