import type { RequestView } from '../api/requests.ts';
import { hasEnded, type CallResult, type TaskView } from '../api/views.ts';
import { maskText } from '../mask/mask.ts';
import type { Request } from '../stored/request.ts';
import { withContext } from '../task/approval/context.ts';
import { batchesOf, planTerms } from '../task/approval/terms.ts';
import { instructionOf } from '../task/content/secrets.ts';
import { reportOf } from '../task/ending/report.ts';
import { undoableSteps } from '../task/ending/undo.ts';
import { statusOf } from '../task/focus.ts';
import type { Task } from '../task/types.ts';
import { asText } from '../values/json.ts';
import { iso } from '../values/time.ts';
import { followed } from './followed.ts';
import { callInFocus, heldUp } from './held-up.ts';
import { requestFields } from './request.ts';
import { stepView } from './step.ts';
import { requestText } from './text.ts';
import { haltOf } from './words.ts';

export const isoOrNull = (ms: number | null): string | null => (ms === null ? null : iso(ms));

export function taskView(task: Task, now: number): TaskView {
  const { steps, ending, stage, request } = task;
  const undoIsOnOffer = stage !== 'ended' || now < (task.undoUntil ?? 0);
  const batches = batchesOf(task);
  const source = task.authoring?.source;
  return {
    id: task.id,
    version: task.version,
    status: statusOf(task),
    user: task.user,
    session: task.session,
    requested_by: task.requestedBy,
    agent: task.agent,
    goal: source && 'goal' in source ? maskText(source.goal) : null,
    instruction: instructionOf(task),
    created_at: iso(task.createdAt),
    start_at: isoOrNull(task.startAt),
    halted_by: task.haltedBy,
    held_up: heldUp(task, callInFocus(task), true),
    follows: task.follows?.task ?? null,
    ended_at: isoOrNull(task.endedAt),
    undo_until: stage === 'ended' && undoIsOnOffer && undoableSteps(task).length > 0 ? isoOrNull(task.undoUntil) : null,
    erased_at: isoOrNull(task.erasure?.at ?? null),
    plan: {
      plan_id: task.uuid,
      task_description: maskText(task.description),
      ...planTerms(task),
      steps: steps.map((step) => stepView(task, step, batches.get(step.batch) ?? [], undoIsOnOffer)),
    },
    request: request && requestView({ ...request, shown: withContext(task, request.kind, request.shown) }, now),
    report: stage === 'ended' && ending ? reportOf(task, ending, undoIsOnOffer) : null,
  };
}

/** With `task`, it also says what followed. */
export function requestView(request: Request, now: number, task?: Task): RequestView {
  const fields = { ...requestFields(request, now), ...(task && { followed: followed(task, request) }) };
  return { ...fields, text: requestText(fields) };
}

/** A one-step task as the answer to a call. */
export function callResult(task: TaskView): CallResult {
  const [step] = task.plan.steps;
  const answer = { task, result: null, message: step?.message ?? null, instead: null };
  if (step?.status === 'done') {
    const edited = step.edited_from && `A person edited the call. It was made with ${asText(step.parameters)}.`;
    const message = [edited, step.message].filter(Boolean).join(' ') || null;
    return { ...answer, status: 'done', result: step.result, message };
  }
  if (step?.status === 'unknown') {
    const instead = `Do not repeat the call: it may have happened. Ask again with the id ${task.id} to learn its outcome.`;
    return { ...answer, status: 'unknown', instead };
  }
  if (hasEnded(task)) {
    return {
      ...answer,
      status: 'refused',
      message: task.report?.message ?? null,
      instead: task.report?.instead ?? null,
    };
  }
  const message = task.request
    ? 'It waits for a person.'
    : task.halted_by !== null
      ? `It is ${haltOf(task.halted_by)}.`
      : step?.runs_at
        ? `It runs at ${step.runs_at}, unless someone cancels.`
        : (task.held_up?.message ?? 'It is under way.');
  return {
    ...answer,
    status: 'pending',
    message,
    instead: `To go on waiting, repeat the call with the id ${task.id}.`,
  };
}
