// An edit, one field at a time, in as many of the request's steps as the person likes.
import type { Decision } from '../../core/api/inputs.ts';
import type { RequestItem, RequestView } from '../../core/api/requests.ts';
import type { ToolView } from '../../core/api/views.ts';
import { visibleLine } from '../../core/values/visible.ts';
import type { Blank, Entry } from '../../core/view/fields/blank.ts';
import {
  changedIn,
  decisionOf,
  describeChanges,
  draftOf,
  faultInDraft,
  type Draft,
} from '../../core/view/fields/draft.ts';
import { entryIn } from '../../core/view/fields/entry.ts';
import { parameterBlank } from '../../core/view/fields/parameters.ts';
import { askField, recalled, remember } from './ask-field.ts';
import { remembering, type Prompts, type Typed } from './prompts.ts';

const PREFIX = 'edit/';

const prefixOf = ({ step }: RequestItem): string => `${PREFIX}${step}/`;

/** With what has been typed so far, also under names that the tool's schema does not list. */
function resumed(item: RequestItem, tools: readonly ToolView[], typed: Typed): Draft {
  const { blanks } = draftOf(item, tools);
  const entries = recalled(typed, prefixOf(item));
  const others = [...entries.keys()].filter((name) => !blanks.some((blank) => blank.name === name));
  return { item, entries, blanks: [...blanks, ...others.map((name) => parameterBlank(name, undefined))] };
}

async function chooseField(draft: Draft, { choose, write }: Prompts): Promise<Blank> {
  const changed = changedIn(draft);
  const fields = draft.blanks.map((value) => ({
    label: visibleLine(value.label) + (changed.includes(value) ? ', changed' : ''),
    value,
  }));
  const picked = await choose<Blank | null>('Which parameter?', [...fields, { label: 'Another one', value: null }]);
  if (picked) return picked;
  const name = await write('Its name', { complaint: (text) => (text === '' ? 'Give a name.' : undefined) });
  return draft.blanks.find((blank) => blank.name === name) ?? parameterBlank(name, undefined);
}

async function changeOne(drafts: Draft[], ask: Prompts, typed: Typed): Promise<void> {
  const steps = drafts.map((value) => ({ label: `${value.item.position}. ${visibleLine(value.item.summary)}`, value }));
  const draft =
    (drafts.length === 1 ? drafts[0] : undefined) ?? (await remembering(ask, typed).choose('Which step?', steps));
  const blank = await chooseField(draft, remembering(ask, typed, `parameters of ${draft.item.step}`));
  const faultOf = (entry: Entry): string | undefined =>
    faultInDraft({ ...draft, entries: new Map([[blank.name, entry]]) }, blank);
  remember(
    typed,
    prefixOf(draft.item) + blank.name,
    await askField(blank, entryIn(draft.entries, blank), ask, faultOf),
  );
}

/** Starts from the changes in `typed`. Undefined if the person goes back to the request. */
export async function askEdit(
  { items }: RequestView,
  ask: Prompts,
  typed: Typed,
  tools: () => Promise<readonly ToolView[]>,
): Promise<Decision | undefined> {
  const known = await tools();
  const drafts = (): Draft[] => items.map((item) => resumed(item, known, typed));
  for (;;) {
    await changeOne(drafts(), ask, typed);
    const decision = decisionOf(drafts());
    const next = await ask.choose(
      decision ? `Changed: ${visibleLine(describeChanges(drafts()))}` : 'Nothing is changed',
      [
        ...(decision ? [{ label: 'Save, for a new request', value: 'save' }] : []),
        { label: 'Change something else', value: 'more' },
        { label: decision ? 'Discard the changes' : 'Go back', value: 'discard' },
      ],
    );
    if (next === 'save') return decision;
    if (next === 'more') continue;
    for (const key of typed.keys()) if (key.startsWith(PREFIX)) typed.delete(key);
    return undefined;
  }
}
