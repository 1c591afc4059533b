// What a history's rules mean, worked out apart from the product: a call's tier, and who must approve it.
import { ownersOf, PEOPLE, plansOf, userOf, type Rules, type TaskSpec } from '../history.ts';
import { toolsIn } from '../sets.ts';
import { callsIn, type Facts, type Proposed, type RequestFacts, type Vote } from './facts.ts';

export interface Demand {
  /** Null for the task's user or an approver. */
  role: string | null;
  quorum: number;
  barsRequester: boolean;
  /** Only these people meet it. */
  owners?: string[];
  /** Somebody else must have met this one first. */
  after?: Demand;
}

type Voter = Pick<Vote, 'by' | 'isSignal'>;

export const IRREVERSIBLE = ['send', 'traced', 'pay', 'revoke'];
/** Their dry run gives the price as a precondition, and flags the name y. */
export const PRICED = ['book', 'send', 'pay'];
/** Tier 2, unless a rule or an agent's manifest raises them. */
export const LIGHT = ['write', 'put', 'lease'];

export const holds = (by: string, role: string) => PEOPLE[by]!.roles.includes(role);
export const isPerson = (by: string) => PEOPLE[by]!.kind === 'person';
export const isConcerned = (by: string, spec: TaskSpec) => by === userOf(spec) || holds(by, 'approver');

/** A payment in a set is judged by the total too. */
export const weightOf = ({ parameters, total = 0 }: Proposed) =>
  parameters.cents === undefined ? 0 : Math.max(parameters.cents, total);

export function tierOf(facts: Facts, call: Proposed, rules: Rules): number {
  const { tool, task } = call;
  if (tool === 'read') return 1;
  if (tool === 'pay') return weightOf(call) >= 5000 ? 4 : 3;
  if (!LIGHT.includes(tool)) return 3;
  return facts.task(task).spec.by === 'bot' || (tool === 'write' && rules.raiseWrite) ? 3 : 2;
}

const one = (role: string | null, barsRequester = false): Demand => ({ role, quorum: 1, barsRequester });

/** Empty if no rule names approvers for the call. */
export function ruledFor(call: Proposed, rules: Rules): Demand[] {
  const { tool } = call;
  if (tool === 'pay')
    return [rules.fourEyes && weightOf(call) > 2000 ? { ...one('approver', true), quorum: 2 } : one('approver')];
  const owner = { ...one(null), owners: ownersOf(call.parameters.name) };
  return [
    ...(rules.inOrder && tool === 'send' ? [owner, { ...one('legal'), after: owner }] : []),
    ...(rules.legal && ['write', 'book', 'lend'].includes(tool) ? [one('legal')] : []),
    ...(rules.finance && ['book', 'send', 'revoke'].includes(tool) ? [one('finance')] : []),
    ...(rules.outsider && ['traced', 'revoke'].includes(tool) ? [one(null, true)] : []),
  ];
}

export function demandsOf(call: Proposed, rules: Rules): Demand[] {
  const ruled = ruledFor(call, rules);
  return ruled.length > 0 ? ruled : [one(null)];
}

/** What all its steps demand, by the rules under which it opened. */
export function demandsOfRequest(facts: Facts, request: RequestFacts): Demand[] {
  if (request.view.kind !== 'confirm') return [];
  const rules = facts.rulesAt(request.opened);
  // A set's request also covers calls of tier 1 and 2. Those need nobody in particular, unless a rule says so.
  const isLight = (index: number) => request.view.set && request.view.items[index]!.tier < 3;
  const demands = callsIn(request).flatMap((call, index) => (isLight(index) ? ruledFor : demandsOf)(call, rules));
  // Where a set needs an approver anyway, that one also stands for its calls that no rule is about.
  const hasApprover = request.view.set && demands.some(({ role }) => role === 'approver');
  if (hasApprover) return demands.filter(({ role, barsRequester, owners }) => role !== null || barsRequester || owners);
  return demands.length > 0 ? demands : [one(null)];
}

export function hasMixedRules(facts: Facts, request: RequestFacts): boolean {
  return (
    new Set(callsIn(request).map((call) => JSON.stringify(demandsOf(call, facts.rulesAt(request.opened))))).size > 1
  );
}

/** A signal's sender is not verified, and counts as one approver. */
function meets({ by, isSignal }: Voter, { role, owners }: Demand, spec: TaskSpec): boolean {
  if (owners) return owners.includes(by);
  return isSignal || (role === null ? isConcerned(by, spec) : holds(by, role));
}

export function mayVote(voter: Voter, demands: Demand[], spec: TaskSpec): boolean {
  const isBarring = demands.some(({ barsRequester }) => barsRequester);
  if (voter.isSignal)
    return !isBarring && demands.every(({ role, owners }) => !owners && (role === null || role === 'approver'));
  if (!isPerson(voter.by) || (isBarring && voter.by === userOf(spec))) return false;
  return demands.some((demand) => meets(voter, demand, spec));
}

export function areMet(votes: Voter[], demands: Demand[], spec: TaskSpec): boolean {
  const counted = votes.filter((vote) => mayVote(vote, demands, spec));
  return demands.every(
    (demand) => new Set(countedFor(demand, counted, spec).map(({ by }) => by)).size >= demand.quorum,
  );
}

function countedFor(demand: Demand, votes: Voter[], spec: TaskSpec): Voter[] {
  const { after } = demand;
  const own = (vote: Voter) => meets(vote, demand, spec);
  if (!after) return votes.filter(own);
  const first = votes.findIndex((vote) => meets(vote, after, spec));
  return first < 0 ? [] : votes.slice(first).filter((vote) => own(vote) && vote.by !== votes[first]!.by);
}

/** Whether the vote would meet a stage of a list whose turn it is. */
export function isTurnOf(voter: Voter, votes: Voter[], demands: Demand[], spec: TaskSpec): boolean {
  const isMet = (demand: Demand, all: Voter[]) => countedFor(demand, all, spec).length > 0;
  return demands.some((demand) => isStage(demand) && !isMet(demand, votes) && isMet(demand, [...votes, voter]));
}

export const isStage = ({ owners, after }: Demand) => Boolean(owners ?? after);

export const isNamed = (by: string, { role, owners }: Demand) =>
  owners?.includes(by) ?? (role !== null && holds(by, role));

/** The user, an approver, or an owner or the holder of a role to which the task has put a request. */
export function isInvolved(facts: Facts, task: string, by: string): boolean {
  const put = [...facts.requests.values()].filter(({ view }) => view.task === task);
  const demands = put.flatMap((request) => demandsOfRequest(facts, request));
  const { spec } = facts.task(task);
  return isConcerned(by, spec) || demands.some((demand) => isNamed(by, demand)) || isOwnerToBeAsked(facts, spec, by);
}

/** An auditor sees every task. So one who owns what a planned call touches can step in before that call is put to them. */
function isOwnerToBeAsked(facts: Facts, spec: TaskSpec, by: string): boolean {
  const planned = plansOf(spec).flatMap(({ steps }) => steps.flatMap(toolsIn));
  const needsOwners = facts.policies.some(({ rules }) => rules.inOrder) && planned.some(({ tool }) => tool === 'send');
  return holds(by, 'auditor') && ownersOf('y').includes(by) && needsOwners;
}
