// Tasks and requests in brief, for lists and events. Text is masked before it is cut short, so no secret is cut in two.
import type { Actor } from '../actor.ts';
import type { Counts } from '../api/sets.ts';
import type { RequestSummary, TaskSummary } from '../api/summaries.ts';
import { maskText } from '../mask/mask.ts';
import type { Policy } from '../policy/schema.ts';
import type { StoredFlag } from '../stored/call.ts';
import type { Request } from '../stored/request.ts';
import { whyUndecidable } from '../task/answers/decision.ts';
import { maskedSummary } from '../task/content/item.ts';
import { maskerOf } from '../task/content/secrets.ts';
import type { Glance } from '../task/outline.ts';
import type { Step } from '../task/types.ts';
import { shortened } from '../values/prose.ts';
import { iso } from '../values/time.ts';
import { heldUp } from './held-up.ts';
import { answersTo, requestFields, type RequestFields } from './request.ts';
import { stepStatus } from './step-status.ts';
import { isoOrNull } from './task.ts';

interface Reader {
  actor: Actor;
  policy: Policy;
}

const cut = (text: string): string => shortened(text, 499);
const cutFlags = (flags: readonly StoredFlag[], hide: (text: string) => string = String): StoredFlag[] =>
  flags.map(({ code, message }) => ({ code, message: cut(hide(message)) }));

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

/** Why an open request does not wait for this reader. */
function obstacleOf(request: Request, fields: RequestFields, { actor, policy }: Reader): string | undefined {
  // Only a service's answer depends on `needsReviewer`, and the request does not hold it.
  const task = { user: fields.user, requestedBy: fields.requested_by, needsReviewer: false };
  // A request's own row is not written again when a pending edit is refused, so it may hold one that is long gone.
  return whyUndecidable(actor, task, { ...request, edit: undefined }, policy)?.message;
}

function approvalsOf({ kind, approvers }: RequestFields): RequestSummary['approvals'] {
  if (kind !== 'confirm' || approvers.length === 0) return null;
  return {
    counted: approvers.reduce((sum, { approved_by: by }) => sum + by.length, 0),
    needed: approvers.reduce((sum, { quorum }) => sum + quorum, 0),
  };
}

export function requestSummary(request: Request, now: number, reader: Reader): RequestSummary {
  const fields = requestFields(request, now);
  const { task, user, requested_by, tier, summary, flags } = request.shown;
  return {
    id: request.id,
    task,
    user,
    requested_by,
    kind: request.kind,
    phase: request.phase,
    status: fields.status,
    tier,
    summary: cut(summary),
    flags: cutFlags(flags),
    ...answersTo(request),
    approvals: approvalsOf(fields),
    obstacle: (fields.status === 'open' && obstacleOf(request, fields, reader)) || null,
    created_at: iso(request.createdAt),
    expires_at: isoOrNull(request.expiresAt),
  };
}
