// What a request shows. It is put together once, when the request opens, and never changes.
import { maskText } from '../../mask/mask.ts';
import { orDefault } from '../../policy/approvers.ts';
import { isAlarm } from '../../policy/flags.ts';
import type { Action, RequestKind, Shown } from '../../stored/request.ts';
import { askSchema, indexOfChoice, labelOf } from '../../tool/ask.ts';
import { highestTier } from '../../tool/catalogue.ts';
import type { Form } from '../../tool/form.ts';
import { formatDuration } from '../../values/duration.ts';
import { hashJson } from '../../values/hash.ts';
import { distinct, sameJson, toJson, type JsonObject } from '../../values/json.ts';
import { formatMoney, totalsOf } from '../../values/money.ts';
import { absolute, iso } from '../../values/time.ts';
import { flagsOfAll } from '../content/flags.ts';
import { itemOf } from '../content/item.ts';
import { maskerOf } from '../content/secrets.ts';
import { isAccepted, settlesBy } from '../focus.ts';
import { shownOfSet } from '../items/shown.ts';
import { phaseOf } from '../moves.ts';
import { pagesOf } from '../pages.ts';
import type { Step, Task } from '../types.ts';
import { describeAttempt } from './attempt.ts';
import { whyAlone } from './batch.ts';
import { attemptsOf, withContext } from './context.ts';
import { differenceOf } from './difference.ts';

const ACTIONS: Record<RequestKind, Action[]> = {
  plan: ['approve', 'reject'],
  confirm: ['approve', 'reject', 'edit'],
  question: ['answer', 'reject'],
  failure: ['retry', 'rollback', 'keep'],
  unknown_outcome: ['applied', 'not_applied'],
  undo_failed: ['retry', 'fixed', 'keep'],
  stalled: ['retry', 'rollback', 'keep'],
};

export function show(task: Task, kind: RequestKind, steps: readonly Step[]): Shown {
  const items = steps.map(itemOf);
  const isGate = kind === 'plan' || kind === 'confirm';
  const forecast = (kind === 'plan' ? (task.forecast ?? []) : []).map((message) => ({
    code: 'limit_exceeded',
    message,
  }));
  const flags = isGate ? distinct([...forecast, ...flagsOfAll(task, kind, steps)]) : [];
  // The requester's reason was for the values that they gave, so it does not stand beside those of an editor.
  const reasons = steps.flatMap((step) =>
    step.reason && kind !== 'plan' && step.editedFrom === null ? [maskerOf(step)(step.reason)] : [],
  );
  return withContext(task, kind, {
    task: task.id,
    user: task.user,
    requested_by: task.requestedBy,
    actions: ACTIONS[kind],
    tier: highestTier(...steps.map(({ verdict }) => verdict.tier)),
    digest: hashJson([kind, items, steps.map(({ call, traits }) => [call?.hash, traits.definition])]),
    summary: items.map(({ summary }) => summary).join('; '),
    items,
    difference: null,
    total_steps: task.steps.length,
    why: [],
    if_later_failure: null,
    earlier_attempts: steps.flatMap(attemptsOf).map((attempt) => `${attempt.at}, ${describeAttempt(attempt)}`),
    requester_reason: distinct(reasons).join('\n') || null,
    limits: [],
    question: null,
    options: null,
    labels: null,
    default: null,
    phrase: null,
    reauth_required: false,
    approvers: [],
    cancel_window: null,
    flags,
    recommended: flags.some(isAlarm) ? 'reject' : 'review',
    ...particulars(task, kind, steps),
  });
}

function particulars(task: Task, kind: RequestKind, steps: readonly Step[]): Partial<Shown> {
  const [step] = steps;
  if (kind === 'stalled') {
    const what = step ? `The step ${step.id} cannot be run: ${itemOf(step).summary}` : 'Its plan cannot be built';
    return { summary: what, why: [maskText(task.stall?.detail ?? ''), 'Mend the cause, and then try again.'] };
  }
  if (kind === 'plan' || !step) {
    const difference = differenceOf(task);
    if (difference) {
      const why = ['The planner has changed the plan. Nothing more runs until a person approves the change.'];
      return { summary: `Review the new plan: ${maskText(task.description)}`, why, difference };
    }
    const why = task.needsReviewer
      ? 'It was not written by a person, and has a step of tier 3 or 4.'
      : 'Nothing runs until the plan is approved.';
    const size = steps.length === 1 ? '1 step' : `${steps.length} steps`;
    return { summary: `Review the plan: ${maskText(task.description) || size}`, why: [why] };
  }
  if (pagesOf(task, step)) return shownOfSet(task, kind, step);
  if (kind === 'confirm') return confirmation(task, step, steps);
  if (kind === 'question') return question(step);
  const { summary } = itemOf(step);
  const why = step.message === null ? [] : [maskerOf(step)(step.message)];
  if (kind === 'failure')
    return { summary: `The step ${step.id} ${step.state === 'denied' ? 'was denied' : 'failed'}: ${summary}`, why };
  if (kind === 'undo_failed') return { summary: `The undo of ${step.id} failed: ${summary}`, why };
  return {
    summary: `Did ${phaseOf(step) === 'undo' ? 'the undo of ' : ''}the step ${step.id} happen? ${summary}`,
    why: [
      ...why,
      ...whenItMayLand(step),
      'Look at the provider before you answer. Nothing runs or is undone until then.',
    ],
  };
}

function whenItMayLand(step: Step): string[] {
  if (step.settleAt === null) return [];
  return isAccepted(step)
    ? ['The provider accepted it, and has not said that it is over. It can land at any time, unless you stop it there.']
    : [`It could still land until ${absolute(iso(settlesBy(step)))}.`];
}

function confirmation(task: Task, first: Step, steps: readonly Step[]): Partial<Shown> {
  const verdicts = steps.map(({ verdict }) => verdict);
  const waitMs = Math.max(
    ...verdicts.map(({ tier, windowMs, coolingMs }) => (tier >= 3 ? Math.max(windowMs, coolingMs) : 0)),
  );
  const isRuled = verdicts.some(({ approvers }) => approvers.length > 0);
  const amount = first.call?.facts.amount;
  const why = steps.flatMap((step) =>
    [...step.changes, ...step.verdict.why, ...whyAlone(task, step)].map(maskerOf(step)),
  );
  const limits = verdicts.flatMap(({ limits: words, limitsLeft }) =>
    words.map((left, i) => [limitsLeft?.[i]?.id ?? left, left] as const),
  );
  return {
    why: why.length > 0 ? distinct(why) : ['It was edited or tried again, so it needs a yes.'],
    amounts: totalsOf(steps.flatMap(({ call }) => call?.facts.amount ?? [])),
    if_later_failure: ifLaterFailure(task, steps),
    // In a batch, what is left after the last step that a limit counts.
    limits: [...new Map(limits).values()],
    phrase: first.verdict.tier < 4 ? null : amount ? formatMoney(amount) : phraseOf(first),
    reauth_required: verdicts.some(({ reauth }) => reauth),
    // Beside a step that a rule names approvers for, one with no rule still needs its own.
    approvers: isRuled ? distinct(verdicts.flatMap(({ approvers }) => orDefault(approvers))) : [],
    cancel_window: waitMs > 0 ? formatDuration(waitMs) : null,
  };
}

/** One that would be masked could not be read, and so not typed. */
function phraseOf(step: Step): string {
  const phrase = step.call?.phrase;
  return phrase && maskerOf(step)(phrase) === phrase ? phrase : step.tool;
}

/** Field by field, since a field that is named like a secret describes one and holds none. */
function maskedForm(form: Form, hide: ReturnType<typeof maskerOf>): JsonObject {
  const properties = Object.entries(form.properties).map(([name, field]) => [name, hide(toJson(field))] as const);
  return {
    ...(hide(toJson({ ...form, properties: undefined })) as JsonObject),
    properties: Object.fromEntries(properties),
  };
}

function ifLaterFailure(task: Task, steps: readonly Step[]): string | null {
  const earlier = steps.filter(({ index }) => index < task.steps.length - 1);
  if (earlier.length === 0) return null;
  const lasting = task.steps.some(({ keep }) => keep) ? 'an irreversible or kept step' : 'an irreversible step';
  const fate = {
    rollback: `is undone, unless ${lasting} that depends on it has run by then`,
    ask: 'stands until a person chooses to roll back',
    keep: 'stands, with its undo on offer',
  }[task.onFailure];
  return earlier
    .map(
      ({ id, traits, keep }) =>
        `${id} ${!traits.undoable ? 'stands: it cannot be undone' : keep ? 'stands, with its undo on offer' : fate}.`,
    )
    .join(' ');
}

function question(step: Step): Partial<Shown> {
  const asked = askSchema.parse(step.call?.parameters);
  const hide = maskerOf(step);
  const approvers = asked.to ? [{ role: asked.to.role, quorum: 1, not_requester: false }] : [];
  if (asked.schema) return { question: hide(asked.question), approvers, schema: maskedForm(asked.schema, hide) };
  const offered = (asked.options ?? []).slice(0, asked.limit);
  const options = offered.map((option) => hide(option));
  const labels = options.map((option) => labelOf(option, asked.label));
  const preselected =
    offered.find((option) => sameJson(option, toJson(asked.default))) ??
    offered[indexOfChoice(offered, labels, asked.default)];
  return { question: hide(asked.question), approvers, options, labels, default: hide(preselected ?? null) };
}
