// Who may settle a request, with what proof, and only once.
import type { Decision } from '../../../core/inputs.ts';
import type { RequestView } from '../../../core/view/schema.ts';
import { MINUTE, PEOPLE, userOf, type TaskSpec } from '../history.ts';
import type { When } from '../machine.ts';
import type { Facts } from './facts.ts';

export interface Sent {
  request: RequestView;
  decision: Decision;
  by: string;
  authenticatedAt: number;
  isSignal: boolean;
}

/** The refusal, or null if it was accepted. */
export type Answer = { code: string; message: string; decided_by?: string | undefined } | null;

export const holds = (by: string, role: string) => PEOPLE[by]!.roles.includes(role);
export const isPerson = (by: string) => PEOPLE[by]!.kind === 'person';
export const isConcerned = (by: string, spec: TaskSpec) => by === userOf(spec) || holds(by, 'approver');

function mayDecide({ request, decision, by, isSignal }: Sent, spec: TaskSpec): boolean {
  const { kind, approvers } = request;
  const isApproval = kind === 'confirm' && decision.action === 'approve';
  const isFourEyes = isApproval && approvers.some(({ quorum }) => quorum > 1);
  if (isSignal) return !isFourEyes;
  if (!isPerson(by)) return kind === 'plan' && by === 'shop' && spec.by === 'shop';
  if (kind === 'unknown_outcome') return holds(by, 'operator');
  if (isFourEyes && by === userOf(spec)) return false;
  return isApproval && request.items.some(({ tool }) => tool === 'pay') ? holds(by, 'approver') : isConcerned(by, spec);
}

export function judgeDecision(facts: Facts, sent: Sent, answer: Answer, now: When): void {
  const { request, decision, by, isSignal } = sent;
  const known = facts.requests.get(request.id)!;
  const { settled, votes } = known;
  const may = mayDecide(sent, facts.task(request.task).spec);
  const what = `${by}'s ${decision.action} of a ${request.kind} request`;
  if (answer) {
    facts.demand(!may || answer.code !== 'forbidden', 'G9', `${what} was forbidden, though it is theirs to decide`);
    if (!settled || !may || answer.code === 'unavailable') return;
    const isTold = ['already_decided', 'stale'].includes(answer.code) && answer.message.includes(settled.by);
    return facts.demand(isTold, 'G4', `${what} was not told that ${settled.by} had settled it`);
  }
  facts.demand(!settled, 'G4', `${what} was accepted after the request was settled`);
  facts.demand(may, 'G1', `${what} was accepted without authority`);
  facts.demand(
    (decision.digest ?? request.digest) === request.digest,
    'G1',
    `${what} was accepted with another digest`,
  );
  const lasts = ['unknown_outcome', 'undo_failed'].includes(request.kind)
    ? Infinity
    : facts.policy.expiryMinutes * MINUTE;
  facts.demand(now.at < Date.parse(request.created_at) + lasts, 'G1', `${what} was accepted after its expiry`);

  if (request.kind === 'confirm' && decision.action === 'approve') {
    const cents = Math.max(...request.items.map(({ parameters }) => Number(parameters.cents ?? 0)));
    const isFresh = !isSignal && now.at - sent.authenticatedAt <= 5 * MINUTE;
    facts.demand(cents < 5000 || decision.phrase === `${cents / 100}.00 USD`, 'G1', `${what} lacked the typed amount`);
    facts.demand(cents <= 50_000 || isFresh, 'G1', `${what} was accepted with no fresh authentication`);
    facts.demand(
      votes.every((vote) => vote.by !== by),
      'G1',
      `${what} counted twice`,
    );
    votes.push({ by, isSignal, ...now });
    if (request.approvers.some(({ quorum }) => quorum > votes.length)) return;
  }
  known.settled = { by, action: decision.action, ...now };
  if (request.kind !== 'unknown_outcome') return;
  const about = { task: request.task, step: request.items[0]!.step, phase: request.phase! };
  facts.words.push({ ...about, applied: decision.action === 'applied', byPerson: true, ...now });
}
