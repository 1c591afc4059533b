// The form for each kind of request. Enter alone never approves or settles anything but a question's own default.
import type { Action, Decision } from '../../core/api/inputs.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { ItemView } from '../../core/api/sets.ts';
import type { TaskView, ToolView } from '../../core/api/views.ts';
import { complaintOf, readInput } from '../../core/plan/bounds.ts';
import type { Form as Fields } from '../../core/tool/form.ts';
import { jsonIn } from '../../core/values/json.ts';
import { isPhrase } from '../../core/values/phrase.ts';
import { count } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { choiceAt, defaultOf, hasMasks, labelsOf, meaningOf, REPLANS } from '../../core/view/words.ts';
import { unrunnable } from '../options/item-keys.ts';
import { Unanswered } from '../process/exit.ts';
import { namesItems } from '../render/request.ts';
import { askEdit } from './ask-edit.ts';
import { askForm } from './ask-form.ts';
import { browseItems, pickItems, whichItems } from './ask-items.ts';
import { remembering, type Choice, type Prompts, type Typed } from './prompts.ts';

/** Undefined leads back to the choices. */
type Form = () => Decision | undefined | Promise<Decision | undefined>;

/** What a form needs from the server. */
export interface Lookups {
  reveal: () => Promise<void>;
  items: () => Promise<readonly ItemView[]>;
  tools: () => Promise<readonly ToolView[]>;
}

const LATER: Choice<Form> = {
  label: 'Decide later',
  value: () => {
    throw new Unanswered();
  },
};

export async function askPhrase(phrase: string, { write }: Prompts): Promise<string> {
  const complaint = (text: string): string | undefined =>
    isPhrase(text, phrase) ? undefined : 'That is not the phrase. Ctrl-C leaves without approving.';
  return (await write(`To approve, type: ${visibleLine(phrase)}`, { complaint })).trim();
}

export async function askCode({ write }: Prompts): Promise<string | undefined> {
  return (await write('Your one-time code (none, if you have just authenticated)')).replaceAll(/\s/g, '') || undefined;
}

export async function askApproval({ phrase, reauth_required: reauth }: RequestView, ask: Prompts): Promise<Decision> {
  return {
    action: 'approve',
    phrase: phrase === null ? undefined : await askPhrase(phrase, ask),
    code: reauth ? await askCode(ask) : undefined,
  };
}

async function rejection(task: TaskView, { write, choose }: Prompts): Promise<Decision> {
  const reason = await write(task.goal === null ? 'Why? (optional)' : `Why? ${REPLANS}`);
  const decision: Decision = { action: 'reject', ...(reason.trim() !== '' && { reason }) };
  if (!task.plan.steps.some((step) => step.status === 'done' && step.rollback_available)) return decision;
  const choices = [
    { label: 'Keep them, with their undo on offer', value: false },
    { label: 'Roll them back', value: true },
  ];
  const rollback = await choose('And the steps already done?', choices, Number(task.plan.on_stop === 'rollback'));
  return { ...decision, rollback };
}

async function applied({ phase }: RequestView, { write }: Prompts): Promise<Decision> {
  if (phase === 'undo') return { action: 'applied' };
  const complaint = (text: string): string | undefined =>
    text.trim() === '' ? undefined : complaintOf(readInput(text), 'Write JSON, or nothing.');
  const result = jsonIn(await write('Its result as JSON (needed if a later step refers to it)', { complaint }));
  return { action: 'applied', ...(result !== undefined && { result }) };
}

function choicesFor(
  action: string,
  task: TaskView,
  request: RequestView,
  ask: Prompts,
  typed: Typed,
  lookups: Lookups,
): Choice<Form>[] {
  const { kind } = request;
  switch (action) {
    case 'approve':
      return [{ label: kind === 'plan' ? 'Start it' : 'Approve', value: () => askApproval(request, ask) }];
    case 'answer':
      if (request.schema) {
        const value: Form = async () => ({ action, answer: await askForm(request.schema as Fields, ask, typed) });
        return [{ label: 'Fill in the form', value }];
      }
      return labelsOf(request).map((label, i) => ({
        label: visibleLine(label),
        value: () => ({ action, choice: choiceAt(request, i) }),
      }));
    case 'reject':
      return [{ label: request.options ? 'None of these (reject)' : 'Reject', value: () => rejection(task, ask) }];
    case 'edit':
      return [{ label: 'Edit', value: () => askEdit(request, ask, typed, lookups.tools) }];
    case 'applied':
      return [{ label: meaningOf(action, request), value: () => applied(request, remembering(ask, typed)) }];
    default:
      return [{ label: meaningOf(action, request), value: () => ({ action: action as Action }) }];
  }
}

/** The choices for an action that names items. Undefined for any other. */
function itemChoices(
  action: string,
  request: RequestView,
  ask: Prompts,
  { items }: Lookups,
): Choice<Form>[] | undefined {
  const { set } = request;
  if (set && action === 'edit') {
    const leaving = (keys: string[]): Decision | undefined =>
      keys.length > 0 ? { action, leave_out: keys } : undefined;
    const odd = set.odd.map(({ key }) => key);
    const blocked: Choice<Form> = {
      label: `Leave out the ${count(set.cannot_run, 'item')} that cannot run`,
      value: async () => leaving(unrunnable(await items())),
    };
    const some: Form = async () => leaving(await pickItems('Which are not to run?', await items(), odd, ask));
    return [...(set.cannot_run > 0 ? [blocked] : []), { label: 'Leave some out', value: some }];
  }
  if (!namesItems(request, action)) return undefined;
  const value: Form = async () => {
    const keys = await whichItems(await items(), ask);
    if (keys.length === 0) return undefined;
    // A result is that of one call.
    const said = action === 'applied' && keys.length === 1 ? await applied(request, ask) : { action: action as Action };
    return { ...said, items: keys };
  };
  return [{ label: meaningOf(action, request), value }];
}

const QUESTIONS: Record<RequestView['kind'], string> = {
  plan: 'Start this plan? Each confirmation is still asked for.',
  confirm: 'Go ahead?',
  question: 'Your answer',
  failure: 'What now?',
  unknown_outcome: 'Check with the provider. What happened?',
  undo_failed: 'What now?',
  stalled: 'What now?',
};

/** An edit, a form and a result start from what is in `typed`. A phrase and a code never do. */
export async function askDecision(
  task: TaskView,
  request: RequestView,
  ask: Prompts,
  typed: Typed,
  lookups: Lookups,
): Promise<Decision> {
  const actions = request.actions.toSorted((a, b) => Number(a === 'reject') - Number(b === 'reject'));
  const choices = [
    LATER,
    ...actions.flatMap(
      (action) => itemChoices(action, request, ask, lookups) ?? choicesFor(action, task, request, ask, typed, lookups),
    ),
  ];
  const aside = (label: string, look: () => Promise<void>): number =>
    choices.push({ label, value: () => look().then(() => undefined) });
  if (request.set) aside('Look through the items', async () => browseItems(await lookups.items(), ask));
  if (hasMasks(request)) aside('Reveal masked values (audited)', () => lookups.reveal());
  for (;;) {
    const form = await ask.choose(QUESTIONS[request.kind], choices, defaultOf(request) + 1);
    const decision = await form();
    if (decision) return decision;
  }
}
