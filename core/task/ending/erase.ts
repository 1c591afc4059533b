// What is left of a task once its undo period is over. What stays is listed, so a new field is erased unless added here.
//
// Erasure has two stages. The first keeps the task's history: what people were shown in one line, the amounts and what
// was said with decisions. The second, after the history period, leaves no content. A stage can be repeated.
import { maskText } from '../../mask/mask.ts';
import { plainVerdict } from '../../policy/verdict.ts';
import type { Request, ShownItem, ShownRow, ShownSet } from '../../stored/request.ts';
import type { Approvers } from '../../stored/verdict.ts';
import type { Flag } from '../../tool/types.ts';
import { shortened } from '../../values/prose.ts';
import { maskedSummary } from '../content/item.ts';
import { secretsOf } from '../content/secrets.ts';
import { createStep, createTask } from '../intake/create.ts';
import { everyStep, indexIn, isInItem, itemAround, itemNumberOf, remembered, withStep } from '../pages.ts';
import { restamped, stampsOf } from '../stamps.ts';
import type { Authoring, Ending, PlannedSet, Step, Task } from '../types.ts';

export const ERASED = 'Erased when the undo period ended.';

/** However short the undo period, whoever waited for the task gets to read its results. */
const SHORTEST_MS = 60_000;
const LONGEST_LINE = 300;

/** Null while it is live, or has nothing to erase. A late result can bring content back after an erasure. */
export function eraseAt({ stage, endedAt, undoUntil, erasure, version }: Task): number | null {
  if (stage !== 'ended' || erasure?.version === version) return null;
  return Math.max(undoUntil ?? 0, (endedAt ?? 0) + SHORTEST_MS);
}

function pick<From, Key extends keyof From>(from: From, ...keys: Key[]): Pick<From, Key> {
  return Object.fromEntries(keys.map((key) => [key, from[key]])) as Pick<From, Key>;
}

/** Masks a text that the history keeps. Undefined where no history is kept. */
type Hide = ((text: string) => string) | undefined;

/** The secrets go with the parameters and results, so whatever is kept has to be masked now, with all that is known. */
const hiderOf = remembered((steps: readonly Step[]): Hide => {
  const secrets = { fields: steps.flatMap(({ traits }) => traits.sensitive), values: steps.flatMap(secretsOf) };
  return (text) => maskText(text, secrets);
});

function lineOf(text: string, hide: Hide): string {
  return hide ? shortened(hide(text).replaceAll(/\s*\n\s*/g, ' '), LONGEST_LINE) : ERASED;
}

/** A flag's message can quote a parameter, so beside the lines it only spells out its code. */
function codesOf(flags: readonly Flag[], hide: Hide): Flag[] {
  return flags.map(({ code }) => ({ code, message: hide ? `Flagged: ${code.replaceAll('_', ' ')}.` : ERASED }));
}

/** Who owned what a call touched is something that its preview looked up. */
function withoutOwners(approvers: readonly Approvers[]): Approvers[] {
  return approvers.map(({ owners, stage, ...rest }) => ({
    ...rest,
    ...(owners && { owners: [] }),
    ...(stage && { stage: { ...stage, of: '' } }),
  }));
}

export function erased(task: Task, keepsHistory: boolean, now: number, entropy: string): Task {
  const version = task.version + 1;
  const hideAround = (steps: readonly Step[] = task.steps): Hide => (keepsHistory ? hiderOf(steps) : undefined);
  const hide = hideAround();
  const given = pick(task, 'id', 'fingerprint', 'user', 'session', 'requestedBy', 'agent', 'level', 'apply', 'byModel');
  const rest = pick(task, 'onFailure', 'onStop', 'follows', 'startAt', 'parent');
  const left = (step: Step): Step => ({ ...erasedStep(task, step, hideAround(itemAround(task, step))), version });
  return {
    ...createTask(
      { ...given, ...rest, description: lineOf(task.description, hide), steps: [] },
      task.uuid,
      task.createdAt,
    ),
    ...pick(task, 'dispatch', 'stage', 'needsReviewer', 'openedIn', 'endedAt', 'undoUntil', 'cancel', 'signal'),
    version,
    stamps: restamped(stampsOf(task), version, entropy),
    doubt: task.doubt,
    erasure: { at: task.erasure?.at ?? now, version },
    ending: task.ending && erasedEnding(task.ending, hide),
    authoring: task.authoring && erasedAuthoring(task.authoring, hide),
    steps: task.steps.map(left),
    items: everyStep(task)
      .filter(isInItem)
      .reduce<Task['items']>((items, step) => withStep(items, left(step)), undefined),
  };
}

function erasedEnding(ending: Ending, hide: Hide): Ending {
  const note = hide && ending.note !== null ? hide(ending.note) : null;
  return { ...pick(ending, 'reason', 'step', 'by', 'rollback'), note };
}

function erasedAuthoring({ source, timeoutMs, first, setback }: Authoring, hide: Hide): Authoring {
  return {
    source: 'goal' in source ? { goal: lineOf(source.goal, hide) } : { recipe: source.recipe, input: {} },
    timeoutMs,
    first,
    replansLeft: 0,
    isOwed: false,
    rejected: [],
    setback: setback && {
      ...setback,
      cause: erasedEnding(setback.cause, hide),
      ending: erasedEnding(setback.ending, hide),
    },
  };
}

function erasedTemplate(step: PlannedSet['steps'][number]): PlannedSet['steps'][number] {
  return {
    ...pick(step, 'id', 'tool', 'traits', 'needs', 'refers', 'optional', 'min_tier'),
    parameters: {},
    flags: [],
  };
}

function erasedStep(task: Task, step: Step, hide: Hide): Step {
  const { verdict, set, entry } = step;
  // A step is left with no call, which nothing could then take for one to repeat or to ask the provider about. Such a
  // step is shown by its description, so that is where its line goes.
  const hasOwnDescription = hide ?? set ?? step.wait ?? task.erasure;
  const description = hasOwnDescription ? lineOf(maskedSummary(step), hide) : step.traits.description;
  const given = {
    ...pick(step, 'id', 'tool', 'needs', 'refers', 'optional', 'min_tier', 'wait', 'keep'),
    // Without its parameters it can never be undone, not even by a rollback that a late result sets off.
    traits: { ...step.traits, undoable: false, description },
    set: set && { ...pick(set, 'concurrency', 'maxFailures'), key: null, steps: set.steps.map(erasedTemplate) },
  };
  return {
    ...createStep({ ...given, parameters: {}, literal: null, flags: [] }, step.index),
    ...pick(step, 'state', 'asked', 'approval', 'batch', 'generation', 'kept', 'followUp', 'wasStopped', 'endedItem'),
    // A key is content, so in the end the item goes by its position.
    entry: entry && {
      key: hide ? hide(entry.key) : String(itemNumberOf(step) + 1),
      value: null,
      taintedBy: null,
      isLeftOut: entry.isLeftOut,
    },
    verdict: {
      ...plainVerdict(verdict.tier),
      ...pick(verdict, 'outcome', 'confirmation', 'rules', 'windowMs', 'coolingMs', 'charges'),
      approvers: withoutOwners(verdict.approvers),
      flags: codesOf(verdict.flags, hide),
    },
    attempts: step.attempts.map((attempt) => ({ ...attempt, error: null })),
    result: step.result === undefined ? undefined : null,
    ...(hide ? historyOf(step, hide) : { message: ERASED }),
  };
}

function historyOf({ call, reviewed, editedBy, state, message }: Step, hide: Hide): Partial<Step> {
  const amounts = call ? [call.facts.amount ?? []].flat() : reviewed?.amounts;
  return {
    editedBy,
    reviewed: amounts && { amounts, passedBefore: 0, countedBy: [] },
    // These two say who said no and why, or that nobody answered. Any other message can quote a tool.
    message: message !== null && (state === 'rejected' || state === 'expired') ? lineOf(message, hide) : null,
  };
}

/** `task` is as it was before its erasure. */
export function erasedRequest(task: Task, request: Request, keepsHistory: boolean): Request {
  const { shown, decision } = request;
  const hide = keepsHistory ? hiderOf(task.steps) : undefined;
  return {
    ...pick(request, 'id', 'kind', 'status', 'steps', 'phase', 'votes', 'createdAt', 'expiresAt'),
    decision: decision && {
      ...pick(decision, 'action', 'by', 'via', 'at'),
      ...(hide && decision.reason !== undefined && { reason: hide(decision.reason) }),
      ...(hide && decision.answer !== undefined && { answer: hide(decision.answer) }),
    },
    shown: {
      ...pick(shown, 'task', 'user', 'requested_by', 'actions', 'tier', 'digest', 'total_steps', 'recommended'),
      ...pick(shown, 'reauth_required', 'cancel_window'),
      approvers: withoutOwners(shown.approvers),
      summary: lineOf(shown.summary, hide),
      items: shown.items.map((item) => ({
        ...erasedCall(item, hide),
        position: item.position,
        ...(hide && item.edited && { edited: { by: item.edited.by, was: [] } }),
      })),
      flags: codesOf(shown.flags, hide),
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
      ...(hide && shownHistory(task, request, hide)),
    },
  };
}

function erasedCall(call: Omit<ShownItem, 'position'>, hide: Hide): Omit<ShownItem, 'position'> {
  return {
    ...pick(call, 'step', 'tool', 'tier'),
    summary: lineOf(call.summary, hide),
    ...(hide && call.money && { money: call.money }),
    parameters: {},
    details: [],
    diff: null,
    consequence: null,
    undo: null,
  };
}

function shownHistory(task: Task, { shown, steps }: Request, hide: Hide): Partial<Request['shown']> {
  const { context, set, rows, question } = shown;
  const plan = context?.plan && {
    ...pick(context.plan, 'on_failure', 'on_stop', 'total_confirmations_needed', 'start_at'),
    ...pick(context.plan, 'estimated_cost', 'estimated_cost_money'),
    earlier_steps: [],
  };
  const task_description = lineOf(context?.task_description ?? task.description, hide);
  const hideInRow = ({ position }: ShownRow): Hide =>
    hiderOf(itemAround(task, { index: indexIn({ index: steps[0] ?? 0 }, position - 1, 0) }) ?? task.steps);
  return {
    question: question && lineOf(question, hide),
    context: { agent: task.agent, task_description, plan: plan ?? null, attempts: [], limits_left: [] },
    ...(set && { set: setTotals(set) }),
    ...(rows && { rows: rows.map((row) => rowLine(row, hideInRow(row))) }),
  };
}

function setTotals(set: ShownSet): ShownSet {
  return {
    ...pick(set, 'step', 'count', 'total', 'left_out', 'cannot_run', 'must_leave_out', 'max_failures', 'concurrency'),
    ...pick(set, 'tools', 'amounts_money', 'recipients', 'later', 'paceMs'),
    largest: [],
    odd: [],
    odd_count: 0,
    example: null,
  };
}

function rowLine(row: ShownRow, hide: Hide): ShownRow {
  return {
    ...pick(row, 'position', 'status'),
    key: hide?.(row.key) ?? String(row.position),
    item: null,
    flags: codesOf(row.flags, hide),
    message: null,
    calls: row.calls.map((call) => ({
      ...erasedCall(call, hide),
      ...pick(call, 'id', 'state', 'is_resolved', 'follow_up'),
      result: null,
      message: null,
    })),
  };
}
