// Tasks and requests in brief, for lists and events. Text is masked before it is cut short, so no secret is cut in two.
import type { Actor } from '../actor.ts';
import type { Counts } from '../api/sets.ts';
import type { RequestSummary, TaskSummary } from '../api/summaries.ts';
import { maskText } from '../mask/mask.ts';
import { standingsOf } from '../policy/approvers.ts';
import { headlineOf } from '../policy/flags.ts';
import type { Policy } from '../policy/schema.ts';
import type { StoredFlag } from '../stored/call.ts';
import type { Request } from '../stored/request.ts';
import { whyUndecidable } from '../task/answers/decision.ts';
import type { Parties } from '../task/approval/authority.ts';
import { maskedSummary } from '../task/content/item.ts';
import { maskerOf } from '../task/content/secrets.ts';
import type { Glance } from '../task/outline.ts';
import type { Step } from '../task/types.ts';
import { formatTotal } from '../values/money.ts';
import { shortened } from '../values/prose.ts';
import { iso } from '../values/time.ts';
import { heldUp } from './held-up.ts';
import { answersTo, requestStatus } from './request.ts';
import { stepStatus } from './step-status.ts';
import { isoOrNull } from './task.ts';

interface Reader {
  actor: Actor;
  policy: Policy;
}

const cut = (text: string): string => shortened(text, 499);
const cutFlags = (flags: readonly StoredFlag[], hide: (text: string) => string = String): StoredFlag[] =>
  flags.map(({ code, message }) => ({ code, message: cut(headlineOf(hide(message))) }));

export function taskSummary({ head, status, outline, current, main }: Glance): TaskSummary {
  const { request } = head;
  return {
    id: head.id,
    version: head.version,
    status,
    user: head.user,
    session: head.session,
    requested_by: head.requestedBy,
    agent: head.agent,
    title: cut(main ? maskedSummary(main) : maskText(head.description)),
    created_at: iso(head.createdAt),
    ended_at: isoOrNull(head.endedAt),
    halted_by: head.haltedBy,
    held_up: heldUp(head, current, true),
    counts: outline.counts,
    partial: outline.isPartial === true,
    all_undone: outline.isUndone === true,
    current: current ? stepSummary(current, outline.items) : null,
    request: request && { id: request.id, kind: request.kind },
  };
}

function stepSummary(step: Step, counts: Counts | undefined): TaskSummary['current'] {
  const { verdict } = step;
  const hide = maskerOf(step);
  return {
    step: step.index + 1,
    id: step.id,
    tool: step.tool,
    tier: verdict.tier,
    status: counts && step.state === 'cleared' ? (counts.unknown > 0 ? 'unknown' : 'applying') : stepStatus(step),
    summary: cut(maskedSummary(step)),
    runs_at: step.state === 'staged' ? iso(step.runsAt) : null,
    flags: cutFlags(verdict.flags.length > 0 ? verdict.flags : step.flags, hide),
    ...(counts && { counts }),
  };
}

/** Only a service's answer depends on `needsReviewer`, and the request does not hold it. */
const partiesTo = ({ shown }: Request): Parties => ({
  user: shown.user,
  requestedBy: shown.requested_by,
  needsReviewer: false,
});

/** Why an open request does not wait for this reader. */
function obstacleOf(request: Request, { actor, policy }: Reader): string | undefined {
  // A request's own row is not written again when a pending edit is refused, so it may hold one that is long gone.
  return whyUndecidable(actor, partiesTo(request), { ...request, edit: undefined }, policy)?.message;
}

function approvalsOf(request: Request): RequestSummary['approvals'] {
  const { kind, votes, shown } = request;
  if (kind !== 'confirm' || shown.approvers.length === 0) return null;
  const standings = standingsOf(votes, shown.approvers, partiesTo(request));
  return {
    counted: standings.reduce((sum, { approvedBy }) => sum + approvedBy.length, 0),
    needed: standings.reduce((sum, { demand }) => sum + demand.quorum, 0),
  };
}

/** It reads none of the request's items or context, which may be stored apart and are not loaded for a list. */
export function requestSummary(request: Request, now: number, reader: Reader): RequestSummary {
  const status = requestStatus(request, now);
  const { task, user, requested_by, tier, summary, amounts = [], flags } = request.shown;
  return {
    id: request.id,
    task,
    user,
    requested_by,
    kind: request.kind,
    phase: request.phase,
    status,
    tier,
    summary: cut(summary),
    amount: formatTotal(amounts),
    flags: cutFlags(flags),
    ...answersTo(request),
    approvals: approvalsOf(request),
    obstacle: (status === 'open' && obstacleOf(request, reader)) || null,
    created_at: iso(request.createdAt),
    expires_at: isoOrNull(request.expiresAt),
  };
}
