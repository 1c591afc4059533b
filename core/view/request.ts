import type { StepStatus } from '../api/parts.ts';
import type { RequestItem, RequestView } from '../api/requests.ts';
import { demandsDue, standingsOf } from '../policy/approvers.ts';
import type { Request, ShownContext, ShownItem } from '../stored/request.ts';
import type { Approvers } from '../stored/verdict.ts';
import { parseDuration } from '../values/duration.ts';
import { formatMoney } from '../values/money.ts';
import { iso } from '../values/time.ts';
import { setReview } from './item.ts';
import { stepStatus } from './step-status.ts';

/** A request's JSON, apart from the text that is made from it. */
export type RequestFields = Omit<RequestView, 'text'>;

const NO_CONTEXT: ShownContext = { agent: null, task_description: '', plan: null, attempts: [], limits_left: [] };

function itemView({ money, terms, ...item }: ShownItem): RequestItem {
  return { ...item, amount: money ? formatMoney(money) : null, amount_money: money ?? null, terms: terms ?? null };
}

function earlierView({ state, ...item }: ShownItem & { state: string }): RequestItem & { status: StepStatus } {
  return { ...itemView(item), status: stepStatus({ state }) };
}

/** Those of its demands for approvers that are not met yet, and whose turn has come. */
export function demandsNow({ votes, shown }: Request): Approvers[] {
  return demandsDue(votes, shown.approvers, { user: shown.user, requestedBy: shown.requested_by });
}

/** It may be overdue while no worker is up to say so. */
export function requestStatus({ status, expiresAt }: Request, now: number): RequestView['status'] {
  return status === 'open' && now >= (expiresAt ?? Infinity) ? 'expired' : status;
}

/** Who has approved it, and how it was settled. */
export function answersTo({ votes, decision }: Request): Pick<RequestView, 'votes' | 'decision'> {
  return {
    votes: [...new Set(votes.map((vote) => vote.id))],
    decision: decision && { ...decision, at: iso(decision.at) },
  };
}

/** It shares the request's content, and reads none of it. */
export function requestFields(request: Request, now: number): RequestFields {
  const { id, kind, phase, votes, createdAt, expiresAt } = request;
  const { context = NO_CONTEXT, items, set, rows: _rows, amounts: _amounts, ...shown } = request.shown;
  const { plan } = context;
  const standings = standingsOf(votes, shown.approvers, { user: shown.user, requestedBy: shown.requested_by });
  return {
    id,
    kind,
    status: requestStatus(request, now),
    ...shown,
    ...context,
    instruction: context.instruction ?? null,
    plan: plan && { ...plan, earlier_steps: plan.earlier_steps.map(earlierView) },
    items: items.map(itemView),
    ...(set && { set: setReview(set, createdAt + (parseDuration(shown.cancel_window ?? '') ?? 0)) }),
    phase,
    approvers:
      shown.approvers.length === 0
        ? []
        : standings.map(({ demand, approvedBy, isDue }) => ({ ...demand, approved_by: approvedBy, is_due: isDue })),
    created_at: iso(createdAt),
    expires_at: expiresAt === null ? null : iso(expiresAt),
    ...answersTo(request),
  };
}
