// An edit as a person makes it. Only what they changed is sent, so nothing else can be lost or altered on the way.
import type { Decision } from '../../api/inputs.ts';
import type { RequestItem } from '../../api/requests.ts';
import type { ToolView } from '../../api/views.ts';
import type { Problem } from '../../errors/problem.ts';
import { isJsonObject, patchOf, sameJson, valueAt, type Json } from '../../values/json.ts';
import type { Blank, Entry } from './blank.ts';
import { entryIn, faultIn, valueOf } from './entry.ts';
import { parameterBlanks } from './parameters.ts';

const MASK = /\[masked:[a-z]+(?::\d{4})?\]/;

/** One step's fields, and what has been entered in them, by name. */
export interface Draft {
  item: RequestItem;
  blanks: Blank[];
  entries: ReadonlyMap<string, Entry>;
}

export function draftOf(item: RequestItem, tools: readonly ToolView[]): Draft {
  const schema = tools.find(({ name }) => name === item.tool)?.input_schema;
  return { item, blanks: parameterBlanks(item.parameters, schema), entries: new Map() };
}

/** The field's part of a merge patch, in which null removes it. Undefined if its value is as it was. */
function changeOf(draft: Draft, blank: Blank): Json | undefined {
  const entry = entryIn(draft.entries, blank);
  if (sameJson(entry, blank.initial)) return undefined;
  const old = valueAt(draft.item.parameters, [blank.name]) ?? null;
  const value = valueOf(blank, entry) ?? null;
  // Where a tool takes one text or a list, one stays one. A mask is one text too, but may stand for a whole list.
  const wasSingle = blank.control === 'list' && typeof old === 'string' && !MASK.test(old);
  const wanted = wasSingle && Array.isArray(value) && value.length === 1 ? (value[0] ?? null) : value;
  return sameJson(old, wanted) ? undefined : patchOf(old, wanted);
}

export function changedIn(draft: Draft): Blank[] {
  return draft.blanks.filter((blank) => changeOf(draft, blank) !== undefined);
}

/** Such as `subject, body in step 1; cents in step 2`. */
export function describeChanges(drafts: readonly Draft[]): string {
  const changes = drafts.flatMap((draft) => {
    const names = changedIn(draft).map(({ name, title }) => title || name);
    return names.length > 0 ? names.join(', ') + (drafts.length > 1 ? ` in step ${draft.item.position}` : '') : [];
  });
  return changes.join('; ');
}

export const MERGES_UNSEEN =
  'An object that is masked whole cannot be replaced, since its hidden keys would stay. Reject the call, and ask for a new one.';

/** Whether a patch that was meant to replace the shown value would be merged with an object that a mask hides. */
export function mergesUnseen(shown: Json | undefined, patch: Json): boolean {
  if (!isJsonObject(patch)) return false;
  if (typeof shown === 'string') return MASK.exec(shown)?.[0] === shown;
  return Object.entries(patch).some(([key, inner]) => mergesUnseen(valueAt(shown, [key]), inner));
}

/** A field that is as it was has no fault, though it may show a mask that does not fit it. */
export function faultInDraft(draft: Draft, blank: Blank): string | undefined {
  const change = changeOf(draft, blank);
  if (change === undefined) return undefined;
  const [mask] = MASK.exec(JSON.stringify(change)) ?? [];
  if (mask) return `${mask} is not the real value. Write the real one in its place, or leave this field as it was.`;
  if (mergesUnseen(valueAt(draft.item.parameters, [blank.name]), change)) return MERGES_UNSEEN;
  return faultIn(blank, entryIn(draft.entries, blank));
}

/** Undefined if nothing has been changed. */
export function decisionOf(drafts: readonly Draft[]): Decision | undefined {
  const edits = drafts.flatMap((draft) => {
    const changes = changedIn(draft).map((blank) => [blank.name, changeOf(draft, blank) ?? null] as const);
    return changes.length > 0 ? { step: draft.item.step, parameters: Object.fromEntries(changes) } : [];
  });
  const [first] = edits;
  return first && { action: 'edit', ...(edits.length > 1 ? { edits } : first) };
}

/** What the server said of one field, when it refused this decision. */
export function refusalAt(
  problems: readonly Problem[],
  sent: Decision,
  step: string,
  name: string,
): string | undefined {
  if (!sent.edits && sent.step !== step) return undefined;
  const entry = sent.edits ? `edits.${sent.edits.findIndex((each) => each.step === step)}.` : '';
  const base = `${entry}parameters.${name}`;
  const said = problems
    .filter(({ path }) => path === base || path.startsWith(`${base}.`))
    .map(({ path, message, remedy }) => {
      const inner = path.slice(base.length + 1).replace(/^\d+/, (position) => `Item ${Number(position) + 1}`);
      return `${inner && `${inner}: `}${message} ${remedy}`;
    });
  return said.length > 0 ? said.join(' ') : undefined;
}
