// Who may do what to a task. Each check gives a refusal, or nothing.
import { hasRole, isOwner, type Actor, type Owners } from '../../actor.ts';
import { refusal, type Refusal } from '../../errors/refusal.ts';
import { isOpenToSignals, isSatisfied, names, objectionTo } from '../../policy/approvers.ts';
import type { Policy } from '../../policy/schema.ts';
import type { Action, Request, Vote } from '../../stored/request.ts';
import type { Approvers, Verdict } from '../../stored/verdict.ts';
import type { Approval, Task } from '../types.ts';

/** All of a task that bears on who may decide its requests. */
export type Parties = Owners & Pick<Task, 'needsReviewer'>;

const forbidden = (message: string, remedy: string = 'Pass it on to someone who may.'): Refusal =>
  refusal('forbidden', message, remedy);

const SIGN_IN = 'Decide in the inbox, or with the belayer command.';

export function mustBePerson({ kind }: Actor): Refusal | undefined {
  if (kind === 'agent') return forbidden('An agent never decides.', 'Wait for a person to answer.');
  if (kind === 'person') return undefined;
  return forbidden('A service decides only for a person.', 'Give it the role delegate, and send on_behalf_of.');
}

/** Even a read runs with the worker's credentials, so being able to sign in is not enough. */
export function maySubmit(actor: Actor): Refusal | undefined {
  if (actor.kind !== 'person' || hasRole(actor, 'requester', 'approver', 'operator')) return undefined;
  return forbidden(
    'A person submits only with the role requester, approver or operator.',
    `Ask whoever runs this Belayer to give ${actor.id} the role requester, in \`principals\` or through \`oidc.roles\`.`,
  );
}

export function mayApprove(
  actor: Actor,
  approvers: readonly Approvers[],
  task: Owners,
  votes?: readonly Vote[],
): Refusal | undefined {
  if (!actor.verified && !isOpenToSignals(approvers)) {
    return forbidden('A rule names who must approve this, and the sender of a signal is not verified.', SIGN_IN);
  }
  const objection = objectionTo(actor, approvers, task, votes);
  return mustBePerson(actor) ?? (objection === undefined ? undefined : forbidden(objection));
}

/** The user, an approver, or someone whom a rule names for it. */
function isConcerned(actor: Actor, approvers: readonly Approvers[], task: Owners): boolean {
  return (
    actor.id === task.user ||
    hasRole(actor, 'approver') ||
    approvers.some((demand) => (actor.verified || !demand.owners) && names(demand, actor))
  );
}

export function mayDecide(
  actor: Actor,
  task: Parties,
  request: Request,
  action: Action,
  policy: Policy,
): Refusal | undefined {
  const { kind, shown } = request;
  if (!actor.verified && !policy.direct_signals && action !== 'reject') {
    return forbidden(
      'Temporal is not trusted here, so a signal can only cancel or reject.',
      `${SIGN_IN} If only approvers can reach Temporal, set direct_signals: true in the policy.`,
    );
  }
  if (kind === 'plan' && actor.id === task.requestedBy && actor.kind !== 'agent') {
    if (actor.kind === 'person' || !task.needsReviewer || action === 'reject') return undefined;
    return forbidden('This plan needs a review by a person.');
  }
  if (kind === 'confirm' && action === 'approve') return mayApprove(actor, shown.approvers, task, request.votes);
  if (action === 'answer' && shown.approvers.length > 0) return mayApprove(actor, shown.approvers, task);
  const isOperator = hasRole(actor, 'operator');
  if (kind === 'unknown_outcome') {
    return (
      mustBePerson(actor) ??
      (isOperator ? undefined : forbidden('Settling an unknown outcome needs the role operator.'))
    );
  }
  const mends = kind === 'failure' || kind === 'undo_failed' || kind === 'stalled' || action === 'reject';
  if (isConcerned(actor, shown.approvers, task) || (mends && isOperator)) return mustBePerson(actor);
  return mustBePerson(actor) ?? forbidden("This needs the task's user or the role approver.");
}

/** Stopping is the safe direction, so the requester may, even an agent. But a follow-up is part of what was approved. */
export function mayStop(actor: Actor, task: Task): Refusal | undefined {
  if (task.follows && actor.kind !== 'person') return forbidden('Only a person can cancel a follow-up.', 'Ask one to.');
  const approvers = task.steps.flatMap(({ verdict }) => verdict.approvers);
  if (isOwner(actor, task) || hasRole(actor, 'operator') || isConcerned(actor, approvers, task)) return undefined;
  return forbidden("This needs the task's user, its submitter, an approver or an operator.");
}

/** An event can start what follows it, so an agent, which only ever asks, sends none. */
export function maySendEvent(actor: Actor, task: Task, policy: Policy): Refusal | undefined {
  if (actor.kind === 'agent')
    return forbidden('An agent cannot send an event.', 'Have the service or the person that knows send it.');
  if (!actor.verified && !policy.direct_signals)
    return forbidden(
      'Temporal is not trusted here, so a signal can only cancel or reject.',
      'Send the event over HTTP, or with the belayer command.',
    );
  return isOwner(actor, task) || hasRole(actor, 'operator')
    ? undefined
    : forbidden("This needs the task's user, its submitter or an operator.");
}

export function mayUndo(actor: Actor, task: Task): Refusal | undefined {
  return actor.kind === 'agent' ? forbidden('An agent cannot undo.', 'Ask a person to.') : mayStop(actor, task);
}

export function hasJustAuthenticated({ authenticatedAt = -Infinity }: Actor, now: number, policy: Policy): boolean {
  return now - authenticatedAt <= policy.reauth_within;
}

/** Whether an approval is enough for a verdict. */
export function isApproved(task: Task, { votes, tier, request }: Approval, verdict: Verdict): boolean {
  // A follow-up was approved in its step's request, which need not have demanded all that the follow-up does.
  const isInherited = request === task.follows?.approval?.request;
  const counted = votes.filter(
    ({ verified, reauthenticated }) =>
      (verified || isOpenToSignals(verdict.approvers)) && (!isInherited || !verdict.reauth || reauthenticated),
  );
  // If no rule names its approvers, those who could approve its step are enough.
  const isMet =
    isInherited && verdict.approvers.length === 0 ? counted.length > 0 : isSatisfied(counted, verdict.approvers, task);
  return tier >= verdict.tier && isMet;
}
