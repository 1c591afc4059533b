// What each action does to a request that takes it.
import type { Action } from '../../api/inputs.ts';
import { invalid, refusal, type Refusal } from '../../errors/refusal.ts';
import { maskProblems } from '../../mask/mask.ts';
import { isSatisfied } from '../../policy/approvers.ts';
import { indexOfChoice } from '../../tool/ask.ts';
import { leavesOf } from '../../values/json.ts';
import { hasJustAuthenticated } from '../approval/authority.ts';
import { authorise } from '../approval/gate.ts';
import { closeRequest } from '../approval/requests.ts';
import type { DecideCommand } from '../commands.ts';
import { abandon } from '../ending/abandon.ts';
import { end, refuseRequest, stopRollback } from '../ending/end.ts';
import { queueUndo } from '../ending/undo.ts';
import { settleAs } from '../execution/outcome.ts';
import { stepAt } from '../focus.ts';
import type { Draft } from '../revision.ts';
import type { Request, Step } from '../types.ts';

type Handler = (draft: Draft, request: Request, command: DecideCommand) => Refusal | undefined;

/** For an action that cannot be refused any more, on a request about one step. */
const settling =
  (then: (draft: Draft, step: Step) => unknown): Handler =>
  (draft, _, { decision }) => {
    for (const step of closeRequest(draft, 'decided', decision.action)) then(draft, step);
    return undefined;
  };

/** For an action that a `stalled` request takes too. That one has no step if it is about building the plan. */
const orIfStalled =
  (usual: Handler, then: (draft: Draft, step: Step | undefined) => void): Handler =>
  (draft, request, command) => {
    if (request.kind !== 'stalled') return usual(draft, request, command);
    then(draft, closeRequest(draft, 'decided', command.decision.action)[0]);
    return undefined;
  };

const approve: Handler = (draft, request) => {
  const { id, roles, verified } = draft.actor;
  const reauthenticated = hasJustAuthenticated(draft.actor, draft.now, draft.situation.policy);
  const { shown, kind } = request;
  const voted = { ...request, votes: [...request.votes, { id, roles: [...roles], verified, reauthenticated }] };
  draft.set({ request: voted });
  if (kind === 'confirm' && !isSatisfied(voted.votes, shown.approvers, draft.task)) {
    draft.emit('vote_cast', { request: voted, step: stepAt(draft.task, request.steps[0] ?? 0), action: 'approve' });
    return undefined;
  }
  const steps = closeRequest(draft, 'decided', 'approve');
  const approval = { votes: voted.votes, tier: shown.tier, at: draft.now, request: request.id, digest: shown.digest };
  const { authoring } = draft.task;
  if (kind === 'plan') draft.set({ stage: 'scheduled', authoring: authoring && { ...authoring, setback: null } });
  else authorise(draft, steps, approval);
  return undefined;
};

const edit: Handler = (draft, request, { edit: edited, decision }) => {
  if (!edited?.ok) return invalid('invalid_parameters', 'The edit', edited?.problems ?? []);
  const proposed = { ...request, edit: { ...edited.value, typed: leavesOf(decision.parameters), by: draft.actor } };
  draft.set({ request: proposed });
  draft.revoke();
  draft.emit('edit_proposed', { request: proposed, step: stepAt(draft.task, edited.value.index) });
  return undefined;
};

const answer: Handler = (draft, { shown, steps }, { decision }) => {
  const step = stepAt(draft.task, steps[0] ?? 0);
  const position = indexOfChoice(shown.options ?? [], shown.labels ?? [], decision.choice);
  const options = step.call?.parameters.options;
  const choice = Array.isArray(options) ? options[position] : undefined;
  if (choice === undefined) {
    return refusal('invalid_decision', 'The choice is not one of the options.', 'Give an option, or its label.');
  }
  closeRequest(draft, 'decided', 'answer');
  draft.move(step, 'done', { result: { choice } });
  return undefined;
};

const applied: Handler = (draft, request, command) => {
  const { result } = command.decision;
  const problems = [...maskProblems(result ?? null, ['result']), ...(draft.task.ending ? [] : (command.misfits ?? []))];
  if (problems.length > 0) return invalid('invalid_decision', 'The result', problems);
  const isGiven = result !== undefined && request.phase === 'apply';
  return settling((_, step) => settleAs(draft, isGiven ? draft.update(step, { result }) : step, 'done', 'person'))(
    draft,
    request,
    command,
  );
};

function retry(draft: Draft, step: Step): void {
  if (step.state === 'undo_failed') return queueUndo(draft, step);
  const generation = { ...step.generation, apply: step.generation.apply + 1 };
  // The approval that a follow-up inherits is still unused if its call never went out.
  const isUnused = draft.task.follows !== null && step.attempts.length === 0;
  const mustAsk = isUnused ? step.mustAsk : step.verdict.tier >= 3;
  draft.move(step, 'pending', { generation, approval: null, mustAsk, runsAt: 0 });
}

function giveUp(draft: Draft, step: Step, rollback: boolean): void {
  end(draft, { reason: step.state === 'denied' ? 'denied' : 'failed', step: step.index, by: draft.actor.id, rollback });
}

function keep(draft: Draft, step: Step): void {
  if (step.state !== 'undo_failed') return giveUp(draft, step, false);
  draft.update(step, { kept: true });
  stopRollback(draft);
}

export const ACTIONS: Record<Action, Handler> = {
  approve,
  edit,
  answer,
  applied,
  reject(draft, _, { decision }) {
    refuseRequest(draft, 'rejected', { note: decision.reason?.trim() || null, rollback: decision.rollback });
    return undefined;
  },
  retry: orIfStalled(settling(retry), (draft) => draft.unstall()),
  rollback: orIfStalled(
    settling((draft, step) => giveUp(draft, step, true)),
    (draft, step) => abandon(draft, step, true),
  ),
  keep: orIfStalled(settling(keep), (draft, step) => abandon(draft, step, false)),
  not_applied: settling((draft, step) => settleAs(draft, step, 'failed', 'person')),
  fixed: settling((draft, step) =>
    draft.move(step, 'undone', { message: `Put right by ${draft.actor.id}.`, instead: null }),
  ),
};
