// What is left of a task once its undo period is over. What stays is listed, so a new field is erased unless added here.
import { plainVerdict } from '../../policy/verdict.ts';
import type { Request } from '../../stored/request.ts';
import type { Approvers } from '../../stored/verdict.ts';
import type { Flag } from '../../tool/types.ts';
import { createStep, createTask } from '../intake/create.ts';
import { everyStep, isInItem, itemNumberOf, withStep } from '../pages.ts';
import { restamped, stampsOf } from '../stamps.ts';
import type { Authoring, Ending, PlannedSet, Step, Task } from '../types.ts';

export const ERASED = 'Erased when the undo period ended.';

/** However short the undo period, whoever waited for the task gets to read its results. */
const SHORTEST_MS = 60_000;

/** Null while it is live, or has nothing to erase. A late result can bring content back after an erasure. */
export function eraseAt({ stage, endedAt, undoUntil, erasure, version }: Task): number | null {
  if (stage !== 'ended' || erasure?.version === version) return null;
  return Math.max(undoUntil ?? 0, (endedAt ?? 0) + SHORTEST_MS);
}

function pick<From, Key extends keyof From>(from: From, ...keys: Key[]): Pick<From, Key> {
  return Object.fromEntries(keys.map((key) => [key, from[key]])) as Pick<From, Key>;
}

const codesOf = (flags: readonly Flag[]): Flag[] => flags.map(({ code }) => ({ code, message: ERASED }));

/** Who owned what a call touched is something that its preview looked up. */
function withoutOwners(approvers: readonly Approvers[]): Approvers[] {
  return approvers.map(({ owners, stage, ...rest }) => ({
    ...rest,
    ...(owners && { owners: [] }),
    ...(stage && { stage: { ...stage, of: '' } }),
  }));
}

export function erased(task: Task, now: number, entropy: string): Task {
  const version = task.version + 1;
  const given = pick(task, 'id', 'fingerprint', 'user', 'session', 'requestedBy', 'agent', 'level', 'apply', 'byModel');
  const rest = { ...pick(task, 'onFailure', 'onStop', 'follows', 'startAt', 'parent'), description: ERASED, steps: [] };
  return {
    ...createTask({ ...given, ...rest }, task.uuid, task.createdAt),
    ...pick(task, 'dispatch', 'stage', 'needsReviewer', 'openedIn', 'endedAt', 'undoUntil', 'cancel', 'signal'),
    version,
    stamps: restamped(stampsOf(task), version, entropy),
    doubt: task.doubt,
    erasure: { at: task.erasure?.at ?? now, version },
    ending: task.ending && erasedEnding(task.ending),
    authoring: task.authoring && erasedAuthoring(task.authoring),
    steps: task.steps.map((step) => ({ ...erasedStep(step), version })),
    items: everyStep(task)
      .filter(isInItem)
      .reduce<Task['items']>((items, step) => withStep(items, { ...erasedStep(step), version }), undefined),
  };
}

function erasedEnding(ending: Ending): Ending {
  return { ...pick(ending, 'reason', 'step', 'by', 'rollback'), note: null };
}

function erasedAuthoring({ source, timeoutMs, first, setback }: Authoring): Authoring {
  return {
    source: 'goal' in source ? { goal: ERASED } : { recipe: source.recipe, input: {} },
    timeoutMs,
    first,
    replansLeft: 0,
    isOwed: false,
    rejected: [],
    setback: setback && { ...setback, cause: erasedEnding(setback.cause), ending: erasedEnding(setback.ending) },
  };
}

function erasedTemplate(step: PlannedSet['steps'][number]): PlannedSet['steps'][number] {
  return {
    ...pick(step, 'id', 'tool', 'traits', 'needs', 'refers', 'optional', 'min_tier'),
    parameters: {},
    flags: [],
  };
}

function erasedStep(step: Step): Step {
  const { verdict, set, entry } = step;
  const given = {
    ...pick(step, 'id', 'tool', 'needs', 'refers', 'optional', 'min_tier', 'wait', 'keep'),
    // Without its parameters it can never be undone, not even by a rollback that a late result sets off.
    traits: { ...step.traits, undoable: false, untrusted: false, ...((set ?? step.wait) && { description: ERASED }) },
    set: set && { ...pick(set, 'concurrency', 'maxFailures'), key: null, steps: set.steps.map(erasedTemplate) },
  };
  return {
    ...createStep({ ...given, parameters: {}, literal: null, flags: [] }, step.index),
    ...pick(step, 'state', 'asked', 'approval', 'batch', 'generation', 'kept', 'followUp', 'wasStopped', 'endedItem'),
    // A key is content, so the item goes by its position from now on.
    entry: entry && { key: String(itemNumberOf(step) + 1), value: null, taintedBy: null, isLeftOut: entry.isLeftOut },
    verdict: {
      ...plainVerdict(verdict.tier),
      ...pick(verdict, 'outcome', 'confirmation', 'rules', 'windowMs', 'coolingMs', 'charges'),
      approvers: withoutOwners(verdict.approvers),
      flags: codesOf(verdict.flags),
    },
    attempts: step.attempts.map((attempt) => ({ ...attempt, error: null })),
    result: step.result === undefined ? undefined : null,
    message: ERASED,
  };
}

export function erasedRequest(request: Request): Request {
  const { shown } = request;
  const blank = { summary: ERASED, parameters: {}, details: [], diff: null, consequence: null, undo: null };
  return {
    ...pick(request, 'id', 'kind', 'status', 'steps', 'phase', 'votes', 'createdAt', 'expiresAt', 'decision'),
    // The context goes whole, with each item's amount and terms, and so does all that it showed of a set.
    shown: {
      ...pick(shown, 'task', 'user', 'requested_by', 'actions', 'tier', 'digest', 'total_steps', 'recommended'),
      ...pick(shown, 'reauth_required', 'cancel_window'),
      approvers: withoutOwners(shown.approvers),
      summary: ERASED,
      items: shown.items.map((item) => ({ ...pick(item, 'step', 'position', 'tool', 'tier'), ...blank })),
      flags: codesOf(shown.flags),
      difference: null,
      why: [],
      if_later_failure: null,
      earlier_attempts: [],
      requester_reason: null,
      limits: [],
      question: null,
      options: null,
      labels: null,
      default: null,
      phrase: null,
    },
  };
}
