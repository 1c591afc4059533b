// What each action does to a request that takes it.
import { invalid, refusal, type Refusal } from '../../errors/refusal.ts';
import { maskProblems } from '../../mask/mask.ts';
import { isSatisfied } from '../../policy/approvers.ts';
import type { Action, Request } from '../../stored/request.ts';
import { indexOfChoice } from '../../tool/ask.ts';
import { checkAnswer, formSchema } from '../../tool/form.ts';
import { hasJustAuthenticated } from '../approval/authority.ts';
import { authorise } from '../approval/gate.ts';
import { closeRequest } from '../approval/requests.ts';
import { saidAnswer, saidOfItems } from '../approval/said.ts';
import type { DecideCommand } from '../commands.ts';
import { abandon } from '../ending/abandon.ts';
import { end, refuseRequest, stopRollback } from '../ending/end.ts';
import { queueUndo } from '../ending/undo.ts';
import { settleAs } from '../execution/outcome.ts';
import { stepAt } from '../focus.ts';
import { callsAsked, itemsAsked } from '../items/subjects.ts';
import { pagesOf } from '../pages.ts';
import type { Revision } from '../revision.ts';
import { itemsNamed, leaveOut, retryItems } from '../sets/answers.ts';
import { authoriseSet } from '../sets/review.ts';
import type { Step } from '../types.ts';

type Handler = (revision: Revision, request: Request, command: DecideCommand) => Refusal | undefined;

/** The set that the request is about, if it is about one. */
function setOf({ task }: Revision, { steps: [index] }: Request): Step | undefined {
  return index !== undefined && pagesOf(task, { index }) ? stepAt(task, index) : undefined;
}

/**
 * For an action that settles a request about one step, or about the calls of some of a set's items. To say what happened
 * to several, a person must name them. The others are then asked about in a new request.
 */
const settling =
  (then: (revision: Revision, step: Step) => unknown): Handler =>
  (revision, request, { decision: { action, items: keys } }) => {
    const { kind } = request;
    const set = kind === 'failure' ? undefined : setOf(revision, request);
    const isOfAll = action === 'keep' || (action === 'retry' && !keys);
    if (keys && (!set || isOfAll))
      return refusal('invalid_decision', 'This answer cannot be for some items only.', 'Leave out `items`.');
    const items = set && (isOfAll ? itemsAsked(revision.task, kind, set) : itemsNamed(revision.task, kind, set, keys));
    if (items && !Array.isArray(items)) return items;
    const said = items && !isOfAll ? saidOfItems(revision.task, 'For', items) : undefined;
    const steps = closeRequest(revision, 'decided', action, said);
    for (const step of items?.flatMap((item) => callsAsked(kind, item)) ?? steps) then(revision, step);
    return undefined;
  };

/** For an action that a `stalled` request takes too. That one has no step if it is about building the plan. */
const orIfStalled =
  (usual: Handler, then: (revision: Revision, step: Step | undefined) => void): Handler =>
  (revision, request, command) => {
    if (request.kind !== 'stalled') return usual(revision, request, command);
    then(revision, closeRequest(revision, 'decided', command.decision.action)[0]);
    return undefined;
  };

const approve: Handler = (revision, request, { decision }) => {
  // Otherwise the very calls that the person meant to spare or to change would run.
  if (decision.leave_out ?? decision.items ?? decision.edits ?? decision.parameters)
    return refusal(
      'invalid_decision',
      'An approval is of all that the request shows.',
      `Send \`${decision.edits ? 'edits' : decision.parameters ? 'parameters' : 'leave_out'}\` with the action edit, and then approve the new request.`,
    );
  const { id, roles, verified } = revision.actor;
  const reauthenticated = hasJustAuthenticated(revision.actor, revision.now, revision.prefetched.policy);
  const { shown, kind } = request;
  const voted = { ...request, votes: [...request.votes, { id, roles: [...roles], verified, reauthenticated }] };
  revision.set({ request: voted });
  if (kind === 'confirm' && !isSatisfied(voted.votes, shown.approvers, revision.task)) {
    revision.emit('vote_cast', {
      request: voted,
      step: stepAt(revision.task, request.steps[0] ?? 0),
      action: 'approve',
    });
    return undefined;
  }
  const steps = closeRequest(revision, 'decided', 'approve');
  const approval = {
    votes: voted.votes,
    tier: shown.tier,
    at: revision.now,
    request: request.id,
    digest: shown.digest,
  };
  const { authoring } = revision.task;
  if (kind === 'plan') revision.set({ stage: 'scheduled', authoring: authoring && { ...authoring, setback: null } });
  else if (steps[0]?.set) authoriseSet(revision, steps[0], approval);
  else authorise(revision, steps, approval);
  return undefined;
};

const edit: Handler = (revision, request, { edit: edited, decision }) => {
  const set = setOf(revision, request);
  if (set) return leaveOut(revision, set, (decision.parameters ?? decision.edits) ? undefined : decision.leave_out);
  if (decision.leave_out)
    return refusal('invalid_decision', 'This request is not about a set.', 'Give `parameters`, or reject it.');
  if (!edited?.ok) return invalid('invalid_parameters', 'The edit', edited?.problems ?? []);
  const proposed = { ...request, edit: { steps: edited.value, by: revision.actor } };
  revision.set({ request: proposed });
  revision.revoke();
  for (const { index } of edited.value)
    revision.emit('edit_proposed', { request: proposed, step: stepAt(revision.task, index) });
  return undefined;
};

const answer: Handler = (revision, { shown, steps }, { decision }) => {
  const step = stepAt(revision.task, steps[0] ?? 0);
  if (shown.schema) {
    const checked = checkAnswer(formSchema.parse(step.call?.parameters.schema), decision.answer);
    const problems = checked.ok ? maskProblems(checked.value, ['answer']) : checked.problems;
    if (problems.length > 0) return invalid('invalid_decision', 'The answer', problems);
    closeRequest(revision, 'decided', 'answer', saidAnswer(revision.task, decision.answer ?? null));
    revision.move(step, 'done', { result: { answer: decision.answer ?? null } });
    return undefined;
  }
  const position = indexOfChoice(shown.options ?? [], shown.labels ?? [], decision.choice);
  const options = step.call?.parameters.options;
  const choice = Array.isArray(options) ? options[position] : undefined;
  if (choice === undefined) {
    return refusal('invalid_decision', 'The choice is not one of the options.', 'Give an option, or its label.');
  }
  closeRequest(revision, 'decided', 'answer', saidAnswer(revision.task, shown.labels?.[position] ?? choice));
  revision.move(step, 'done', { result: { choice } });
  return undefined;
};

const applied: Handler = (revision, request, command) => {
  const { result } = command.decision;
  const problems = [
    ...maskProblems(result ?? null, ['result']),
    ...(revision.task.ending ? [] : (command.misfits ?? [])),
  ];
  if (problems.length > 0) return invalid('invalid_decision', 'The result', problems);
  const isGiven = result !== undefined && request.phase === 'apply';
  if (isGiven && (command.decision.items?.length ?? 0) > 1)
    return refusal(
      'invalid_decision',
      'A result is that of one call.',
      'Answer for each item by itself, or leave out `result`.',
    );
  return settling((_, step) =>
    settleAs(revision, isGiven ? revision.update(step, { result }) : step, 'done', 'person'),
  )(revision, request, command);
};

function retry(revision: Revision, step: Step): void {
  if (step.state === 'undo_failed') return queueUndo(revision, step);
  if (step.set) return retryItems(revision, step);
  const generation = { ...step.generation, apply: step.generation.apply + 1 };
  // The approval that a follow-up inherits is still unused if its call never went out.
  const isUnused = revision.task.follows !== null && step.attempts.length === 0;
  const mustAsk = isUnused ? step.mustAsk : step.verdict.tier >= 3;
  revision.move(step, 'pending', { generation, approval: null, mustAsk, runsAt: 0 });
}

function giveUp(revision: Revision, step: Step, rollback: boolean): void {
  end(revision, {
    reason: step.state === 'denied' ? 'denied' : 'failed',
    step: step.index,
    by: revision.actor.id,
    rollback,
  });
}

function keep(revision: Revision, step: Step): void {
  if (step.state !== 'undo_failed') return giveUp(revision, step, false);
  revision.update(step, { kept: true });
  stopRollback(revision);
}

export const ACTIONS: Record<Action, Handler> = {
  approve,
  edit,
  answer,
  applied,
  reject(revision, _, { decision }) {
    refuseRequest(revision, 'rejected', { note: decision.reason?.trim() || null, rollback: decision.rollback });
    return undefined;
  },
  retry: orIfStalled(settling(retry), (revision) => revision.unstall()),
  rollback: orIfStalled(
    settling((revision, step) => giveUp(revision, step, true)),
    (revision, step) => abandon(revision, step, true),
  ),
  keep: orIfStalled(settling(keep), (revision, step) => abandon(revision, step, false)),
  not_applied: settling((revision, step) => settleAs(revision, step, 'failed', 'person')),
  fixed: settling((revision, step) =>
    revision.move(step, 'undone', { message: `Put right by ${revision.actor.id}.`, instead: null }),
  ),
};
