// The form for each kind of request. Enter alone never approves or settles anything but a question's own default.
import type { Action, Decision } from '../../core/api/inputs.ts';
import type { Outlook } from '../../core/api/outlook.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { ItemView } from '../../core/api/sets.ts';
import type { ToolView } from '../../core/api/views.ts';
import { complaintOf, readInput } from '../../core/plan/bounds.ts';
import type { Form as Fields } from '../../core/tool/form.ts';
import { jsonIn } from '../../core/values/json.ts';
import { isPhrase } from '../../core/values/phrase.ts';
import { count } from '../../core/values/prose.ts';
import { visibleLine } from '../../core/values/visible.ts';
import { offerFor, rollbackChoice, waysOf } from '../../core/view/offers.ts';
import { choiceAt, defaultOf, hasMasks, labelsOf, meaningOf } from '../../core/view/words.ts';
import { unrunnable } from '../options/item-keys.ts';
import { Unanswered } from '../process/exit.ts';
import { sequelOf } from '../render/offers.ts';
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

interface Asking {
  request: RequestView;
  outlook: Outlook;
  ask: Prompts;
  /** An edit, a form and a result start from what is in it. A phrase and a code never do. */
  typed: Typed;
  lookups: Lookups;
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

async function rejection({ outlook, ask: { write, choose } }: Asking): Promise<Decision> {
  const mayReplan = outlook.open.some(({ with_reason }) => with_reason);
  const reason = await write(
    mayReplan ? 'Why? With a reason, the planner may propose another way.' : 'Why? (optional)',
  );
  const decision: Decision = { action: 'reject', ...(reason.trim() !== '' && { reason }) };
  const ways = waysOf(outlook, 'reject', reason.trim() !== '');
  const both = rollbackChoice(ways);
  if (!both) return decision;
  const choices = [both.off, both.on].map((way) => ({
    label: way === both.on ? 'Yes' : 'No',
    hint: sequelOf(way),
    value: way.rollback,
  }));
  return { ...decision, rollback: await choose(`${both.label}?`, choices, Number(both.on === ways[0])) };
}

async function applied({ phase }: RequestView, { write }: Prompts): Promise<Decision> {
  if (phase === 'undo') return { action: 'applied' };
  const complaint = (text: string): string | undefined =>
    text.trim() === '' ? undefined : complaintOf(readInput(text), 'Write JSON, or nothing.');
  const result = jsonIn(await write('Its result as JSON (needed if a later step refers to it)', { complaint }));
  return { action: 'applied', ...(result !== undefined && { result }) };
}

function choicesFor(action: string, asking: Asking): Choice<Form>[] {
  const { request, ask, typed, lookups } = asking;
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
      return [{ label: request.options ? 'None of these (reject)' : 'Reject', value: () => rejection(asking) }];
    case 'edit':
      return [{ label: 'Edit', value: () => askEdit(request, ask, typed, lookups.tools) }];
    case 'applied':
      return [{ label: meaningOf(action, request), value: () => applied(request, remembering(ask, typed)) }];
    default:
      return [{ label: meaningOf(action, request), value: () => ({ action: action as Action }) }];
  }
}

/** The choices for an action that names items. Undefined for any other. */
function itemChoices(action: string, { request, ask, lookups: { items } }: Asking): Choice<Form>[] | undefined {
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
  plan: 'Start this plan?',
  confirm: 'Go ahead?',
  question: 'Your answer',
  failure: 'What now?',
  unknown_outcome: 'Check with the provider. What happened?',
  undo_failed: 'What now?',
  stalled: 'What now?',
};

export async function askDecision(asking: Asking): Promise<Decision> {
  const { request, outlook, ask, lookups } = asking;
  const actions = (request.actions as Action[]).toSorted((a, b) => Number(a === 'reject') - Number(b === 'reject'));
  const choices = [
    LATER,
    ...actions.flatMap((action) => {
      const offer = offerFor(outlook, action);
      const own = offer ? (itemChoices(action, asking) ?? choicesFor(action, asking)) : [];
      // What an answer leads to is the same for every option, and depends on which items it is said of.
      const isTold = offer && action !== 'answer' && !namesItems(request, action);
      return own.map((choice) => (isTold ? { ...choice, hint: sequelOf(offer) } : choice));
    }),
  ];
  const aside = (label: string, look: () => Promise<void>): number =>
    choices.push({ label, value: () => look().then(() => undefined) });
  if (request.set) aside('Look through the items', async () => browseItems(await lookups.items(), ask));
  if (hasMasks(request) && offerFor(outlook, 'reveal')) aside('Reveal masked values (audited)', () => lookups.reveal());
  for (;;) {
    const form = await ask.choose(
      QUESTIONS[request.kind],
      choices,
      offerFor(outlook, 'answer') ? defaultOf(request) + 1 : 0,
    );
    const decision = await form();
    if (decision) return decision;
  }
}
