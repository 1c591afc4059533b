import { hasRole, isOwner, type Owners } from '../actor.ts';
import type { Approvers, Voter } from '../stored/verdict.ts';

const ANYONE: Approvers = { role: null, quorum: 1, not_requester: false };

/** With no rule, the task's user or an approver is needed. */
export const orDefault = (approvers: readonly Approvers[]): readonly Approvers[] =>
  approvers.length > 0 ? approvers : [ANYONE];

function meets(voter: Voter, { role }: Approvers, owners: Owners): boolean {
  return role === null ? voter.id === owners.user || hasRole(voter, 'approver') : hasRole(voter, role);
}

/** Why this person's approval would not count, if it would not. */
export function objectionTo(voter: Voter, approvers: readonly Approvers[], owners: Owners): string | undefined {
  const demands = orDefault(approvers);
  if (demands.some(({ not_requester }) => not_requester) && isOwner(voter, owners)) {
    return "Neither the task's user nor its submitter may approve this.";
  }
  if (demands.some((demand) => meets(voter, demand, owners))) return undefined;
  const who = demands.map(({ role }) => (role === null ? "the task's user or the role approver" : `the role ${role}`));
  return `This needs ${[...new Set(who)].join(' and ')}.`;
}

export function isSatisfied(voters: readonly Voter[], approvers: readonly Approvers[], owners: Owners): boolean {
  const counted = voters.filter((voter) => objectionTo(voter, approvers, owners) === undefined);
  return orDefault(approvers).every(
    (demand) => counted.filter((voter) => meets(voter, demand, owners)).length >= demand.quorum,
  );
}

/** A name that nobody checked can meet no quorum and no `not_requester`, and has only two roles. */
export function isOpenToSignals(approvers: readonly Approvers[]): boolean {
  return approvers.every(
    ({ role, quorum, not_requester }) =>
      quorum === 1 && !not_requester && (role === null || role === 'approver' || role === 'operator'),
  );
}

export function describeApprovers({ role, quorum, not_requester }: Approvers): string {
  const people = quorum === 1 ? 'one person' : `${quorum} different people`;
  return `${people}${role === null ? '' : ` with the role ${role}`}${not_requester ? ', other than the requester' : ''}`;
}
