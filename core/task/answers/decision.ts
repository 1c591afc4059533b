// A person's answer to a request. It is checked whole before anything changes, and settles the request once.
import type { Actor } from '../../actor.ts';
import { refusal, type Refusal } from '../../errors/refusal.ts';
import { wouldCount } from '../../policy/approvers.ts';
import type { Policy } from '../../policy/schema.ts';
import type { Action, Request } from '../../stored/request.ts';
import { formatDuration } from '../../values/duration.ts';
import { isPhrase } from '../../values/phrase.ts';
import { hasJustAuthenticated, mayDecide, mustBePerson, type Parties } from '../approval/authority.ts';
import type { DecideCommand } from '../commands.ts';
import type { Revision } from '../revision.ts';
import { ACTIONS } from './actions.ts';
import { leadingAction } from './leading.ts';

export const NO_REQUEST = refusal(
  'not_found',
  'There is no such request.',
  'Check the id, and that its task is yours to see. If it is meant for another account, sign out and use that.',
);

export function requestNamed({ task, events, prefetched }: Revision, id: string): Request | undefined {
  const justClosed = events.findLast(({ request }) => request?.id === id)?.request;
  return [task.request, justClosed, prefetched.closed].find((request) => request?.id === id) ?? undefined;
}

export function takeDecision(revision: Revision, command: DecideCommand): Refusal | undefined {
  const { actor, task, prefetched } = revision;
  const { action } = command.decision;
  const request = requestNamed(revision, command.request);
  if (!request) return NO_REQUEST;
  return (
    whyBarred(actor, task, request, command.decision, prefetched.policy) ??
    (isVote(request, action) ? whyUnproven(revision, request, command) : undefined) ??
    ACTIONS[action](revision, request, command)
  );
}

/**
 * Why someone who sees the request could not take its leading action now, even with the right phrase, code or answer. It
 * must not be overdue. Being able to reject it is not enough, or it would go on waiting for whoever has approved it.
 */
export function whyUndecidable(actor: Actor, task: Parties, request: Request, policy: Policy): Refusal | undefined {
  return whyBarred(actor, task, request, { action: leadingAction(request.shown) }, policy);
}

const isVote = ({ kind }: Request, action: Action): boolean => kind === 'confirm' && action === 'approve';

/** Why this person cannot take this action on the request as it stands, whatever proof or values they bring. */
function whyBarred(
  actor: Actor,
  task: Parties,
  request: Request,
  { action, digest }: Pick<DecideCommand['decision'], 'action' | 'digest'>,
  policy: Policy,
): Refusal | undefined {
  const refused = mayDecide(actor, task, request, action, policy) ?? whyClosed(request);
  if (refused) return refused;
  const { kind, shown } = request;
  if (isVote(request, action) && !shown.actions.includes(action)) {
    const remedy = 'Leave out the items that cannot run, with the action edit and `leave_out`, and approve the rest.';
    return refusal('invalid_decision', 'More items of this set cannot run than its max_failures allows.', remedy);
  }
  if (!shown.actions.includes(action)) {
    return refusal(
      'invalid_decision',
      `A ${kind} request does not take ${action}.`,
      `Use ${shown.actions.join(' or ')}.`,
    );
  }
  if (digest !== undefined && digest !== shown.digest) {
    return refusal('stale', 'The digest is not that of this request.', 'Read the request again, and decide on that.');
  }
  if (request.edit && action !== 'reject') {
    const message = `${request.edit.by.id} has edited the step, and a worker has yet to check that edit.`;
    return refusal('stale', message, "Read the task's request again in a moment, and decide on that.");
  }
  return isVote(request, action) ? whyCounted(actor, task, request) : undefined;
}

/** Changes nothing. The audit record is what lets the person be shown what the request masks. */
export function reveal(revision: Revision, id: string): Refusal | undefined {
  const { actor, task, prefetched } = revision;
  const request = requestNamed(revision, id);
  if (!request) return NO_REQUEST;
  const refused =
    mustBePerson(actor) ??
    mayDecide(actor, task, request, leadingAction(request.shown), prefetched.policy) ??
    whyClosed(request);
  if (!refused) revision.emit('masks_revealed', { request });
  return refused;
}

function whyClosed({ status, decision }: Request): Refusal | undefined {
  if (status === 'open') return undefined;
  const LOOK = 'Look at the task for its present state.';
  if (status === 'expired') return refusal('expired', 'The request expired before this decision arrived.', LOOK);
  if (!decision) return refusal('stale', 'The request was withdrawn, because its task moved on or was stopped.', LOOK);
  const { by, action } = decision;
  const settled =
    status === 'stale'
      ? refusal(
          'stale',
          `${by} edited the step, which replaced this request.`,
          'Read the new request, and decide on that.',
        )
      : refusal('already_decided', `${by} has already decided this request: ${action}.`, LOOK);
  return { ...settled, decided_by: by, action };
}

function whyCounted(actor: Actor, task: Parties, { shown, votes }: Request): Refusal | undefined {
  // Someone who approved for one rule may be asked again, once their turn comes in the list of another.
  if (votes.some(({ id }) => id === actor.id) && !wouldCount(actor, votes, shown.approvers, task)) {
    const refused = refusal('already_decided', 'Your approval is counted.', 'It needs another person as well.');
    return { ...refused, decided_by: actor.id, action: 'approve' };
  }
  return undefined;
}

function whyUnproven(revision: Revision, { shown }: Request, { decision }: DecideCommand): Refusal | undefined {
  const { actor, now, prefetched } = revision;
  if (shown.phrase !== null && !isPhrase(decision.phrase ?? '', shown.phrase)) {
    const message = decision.phrase ? 'That is not the phrase.' : 'This approval needs a typed phrase.';
    return refusal('wrong_phrase', message, 'Type the phrase that the request shows.');
  }
  if (shown.reauth_required && !hasJustAuthenticated(actor, now, prefetched.policy)) {
    const message = `This needs an approver who authenticated in the last ${formatDuration(prefetched.policy.reauth_within)}.`;
    return refusal('reauth_required', message, 'Send a one-time code with the approval, or sign in again.');
  }
  return undefined;
}
