import { plainVerdict } from '../../policy/verdict.ts';
import type { Traits } from '../../stored/call.ts';
import { highestTier } from '../../tool/catalogue.ts';
import type { JsonObject } from '../../values/json.ts';
import { restamped } from '../stamps.ts';
import type { PlannedStep, Step, Task } from '../types.ts';

export type NewStep = PlannedStep & Pick<Step, 'traits' | 'literal' | 'secrets'>;

/** What a submission fixes. */
export type NewTask = Pick<
  Task,
  | 'id'
  | 'fingerprint'
  | 'user'
  | 'session'
  | 'requestedBy'
  | 'agent'
  | 'level'
  | 'apply'
  | 'description'
  | 'onFailure'
  | 'onStop'
  | 'follows'
  | 'startAt'
> &
  Partial<Pick<Task, 'byModel' | 'authoring' | 'locks' | 'parent' | 'instruction'>> & { steps: NewStep[] };

export function createTask(given: NewTask, uuid: string, now: number): Task {
  return {
    byModel: false,
    authoring: null,
    ...given,
    uuid,
    version: 1,
    stamps: restamped([], 1, uuid),
    dispatch: 1,
    stage: 'planning',
    needsReviewer: false,
    createdAt: now,
    changedAt: now,
    endedAt: null,
    undoUntil: null,
    steps: given.steps.map(createStep),
    request: null,
    haltedBy: null,
    ending: null,
    cancel: null,
    signal: null,
  };
}

export function createStep(given: NewStep, index: number): Step {
  // Named one by one, so that a new field of the plan's schema is not stored before `PlannedStep` has it.
  const { id, tool, parameters, reason, needs, refers, optional, group, min_tier, minWindowMs, flags, when } = given;
  return {
    id,
    tool,
    parameters,
    reason,
    needs,
    refers,
    optional,
    group,
    min_tier,
    minWindowMs,
    flags,
    when,
    ...(given.set && { set: given.set }),
    ...(given.wait && { wait: given.wait }),
    ...(given.expect && { expect: given.expect }),
    ...(given.keep && { keep: true }),
    traits: given.traits,
    literal: given.literal,
    secrets: given.secrets,
    index,
    version: 1,
    state: 'pending',
    editedFrom: null,
    signature: null,
    typed: [],
    call: null,
    verdict: plainVerdict(highestTier(given.traits.tier, given.min_tier)),
    mustAsk: false,
    changes: [],
    asked: false,
    approval: null,
    batch: null,
    runsAt: 0,
    coolsAt: 0,
    generation: { apply: 0, undo: 0 },
    attempts: [],
    settleAt: null,
    disputed: null,
    kept: false,
    followUp: null,
    message: null,
    instead: null,
  };
}

/** The only step of a single call, whose parameters are plain data. */
export function loneStep(traits: Traits, parameters: JsonObject, reason: string | null): NewStep {
  const rest = { needs: [], refers: [], flags: [], optional: false };
  return { id: 'step_1', tool: traits.name, traits, parameters: {}, literal: parameters, reason, ...rest };
}

/** The task that follows up a step which is done. It has no agent: the tool asks for it, not the requester. */
export function followUpOf(task: Task, step: Step): NewTask | undefined {
  const later = step.call?.followUp;
  if (!later || step.followUp === null) return undefined;
  const claimedAt = step.attempts.findLast(({ phase }) => phase === 'apply')?.claimedAt ?? task.createdAt;
  const { approval, verdict } = step;
  const votes = approval?.votes.map((vote) => ({ reauthenticated: verdict.reauth, ...vote })) ?? [];
  return {
    id: step.followUp,
    fingerprint: 'follow-up',
    user: task.user,
    session: task.session,
    requestedBy: task.requestedBy,
    agent: null,
    level: 'streamlined',
    apply: true,
    description: `Follow up the step ${step.id} of ${task.id}`,
    instruction: task.instruction,
    onFailure: 'ask',
    onStop: 'keep',
    follows: { task: task.id, approval: approval && { ...approval, votes } },
    startAt: claimedAt + later.after,
    steps: [{ ...loneStep(later.traits, later.parameters, null), secrets: step.call?.secrets ?? [] }],
  };
}
