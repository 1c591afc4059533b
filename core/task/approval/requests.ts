// Opening and closing requests. A task has one open at most.
import type { Action, Request, RequestKind, Said } from '../../stored/request.ts';
import { stepAt } from '../focus.ts';
import { phaseOf } from '../moves.ts';
import type { Revision } from '../revision.ts';
import { callsOf } from '../standing.ts';
import type { Step } from '../types.ts';
import { show } from './shown.ts';

export function openRequest(revision: Revision, kind: RequestKind, steps: readonly Step[]): void {
  const { task, now } = revision;
  if (task.request) throw new Error('A request is open already.');
  const [first] = steps;
  // In a set, the calls that it is about are among those of the items.
  const [call] = first ? callsOf(task, first, kind === 'undo_failed' ? 'stuck' : 'unsure') : [];
  const isOfAttempt = kind === 'unknown_outcome' || kind === 'undo_failed';
  // An expiry would drop a follow-up, which only a person may.
  const isLasting = isOfAttempt || kind === 'stalled' || task.follows !== null;
  const request: Request = {
    id: revision.newId(),
    kind,
    status: 'open',
    steps: kind === 'plan' ? [] : steps.map(({ index }) => index),
    phase: isOfAttempt && call ? phaseOf(call) : null,
    shown: show(task, kind, steps),
    votes: [],
    createdAt: now,
    expiresAt: isLasting ? null : now + revision.prefetched.policy.requests_expire,
    decision: null,
  };
  revision.set({ request });
  revision.emit('request_opened', { request, ...(kind !== 'plan' && first && { step: first }) });
}

const EVENTS = { decided: 'request_decided', stale: 'request_withdrawn', expired: 'request_expired' } as const;

/** Gives the steps that it was about. */
export function closeRequest(revision: Revision, status: keyof typeof EVENTS, action?: Action, said?: Said): Step[] {
  const { task, actor, now } = revision;
  if (!task.request) return [];
  const decision = action ? { action, by: actor.id, via: actor.via, at: now, ...said } : null;
  const request = { ...task.request, status, decision, edit: undefined };
  const steps = request.steps.map((index) => stepAt(task, index));
  revision.set({ request: null, ...(action && { lateMs: undefined }) });
  const name = action ? 'request_decided' : EVENTS[status];
  for (const about of steps.length > 0 ? steps.map((step) => ({ step })) : [{}]) {
    revision.emit(name, { request, ...about, ...(action && { action }) });
  }
  return steps;
}

/** Takes back the open request. The steps that waited on it will be prepared afresh. */
export function withdrawRequest(revision: Revision, action?: Action, said?: Said): void {
  for (const step of closeRequest(revision, 'stale', action, said)) {
    if (step.state !== 'awaiting_confirmation') continue;
    for (const each of new Set([step, ...callsOf(revision.task, step, 'asked')])) revision.move(each, 'pending');
  }
}
