// The terms by which a task is found. They come from masked text, and only from values that are short, so that working
// them out takes little time however large a call is. docs/stored-data.md states these bounds.
import { knownOf, mask, maskText } from '../../mask/mask.ts';
import { NAMING_FIELDS } from '../../mask/names.ts';
import { substitute } from '../../plan/references.ts';
import { isJsonObject, leavesOf, type Json } from '../../values/json.ts';
import { formatMoney } from '../../values/money.ts';
import { termsOfTexts } from '../../values/search-terms.ts';
import { findStep, isInItem, itemAround } from '../pages.ts';
import type { Item, Step, Task } from '../types.ts';
import { secretsOf } from './secrets.ts';

const LONGEST_VALUE = 200;
/** Of a call's parameters, in the order in which they are written. */
const MOST_VALUES = 100;
const LONGEST_PROSE = 2000;
const MOST_WORDS = 200;

/** Texts whose words are counted together: those of one step, or the description, or the goal. */
type Part = readonly string[];

/** Its first short values, each under the names that say whether it is secret. Long values are not read. */
function shortValues(parameters: Json): Json {
  let left = MOST_VALUES;
  const isShort = (value: Json): boolean => typeof value === 'string' && value.length <= LONGEST_VALUE;
  const visit = (value: Json): Json => {
    if (left === 0) return null;
    if (Array.isArray(value)) return value.slice(0, MOST_VALUES).map(visit);
    if (isJsonObject(value)) {
      const fields = Object.entries(value).map(([name, inner]): [string, Json] => [
        name,
        NAMING_FIELDS.includes(name) && isShort(inner) ? inner : visit(inner),
      ]);
      return Object.fromEntries(fields);
    }
    if (typeof value !== 'number' && !isShort(value)) return null;
    left -= 1;
    return value;
  };
  return visit(parameters);
}

/**
 * What the plan itself says, without the names in its references. An item's steps are written in their set. A set's list
 * is left out, since only its items' calls tell which of its values go into secret fields.
 */
function written(step: Step): Json {
  if (isInItem(step)) return null;
  return substitute(step.set?.steps.map(({ parameters }) => parameters) ?? step.parameters, () => '');
}

function partOf(step: Step): Part {
  const { call, entry, traits, set } = step;
  const fields = [traits, ...(set?.steps ?? []).map((each) => each.traits)].flatMap(({ sensitive }) => sensitive);
  const secrets = { fields, values: secretsOf(step) };
  const values = [call?.parameters ?? step.literal ?? written(step), step.editedFrom].map(shortValues);
  return [
    maskText(entry?.key ?? '', secrets),
    call?.facts.amount ? formatMoney(call.facts.amount) : '',
    maskText(call?.summary ?? '', secrets),
    ...leavesOf(mask(values, secrets)),
  ];
}

function proseOf(task: Task | undefined): string[] {
  const source = task?.authoring?.source;
  return [task?.description ?? '', source && 'goal' in source ? source.goal : ''];
}

const proseParts = (task: Task | undefined): Part[] => proseOf(task).map((text) => [maskText(text)]);

function termsOf(parts: readonly Part[], secrets: readonly string[] = []): Set<string> {
  const known = knownOf(secrets);
  const shown = (text: string): string =>
    known.has(text) || known.spansIn(text).length > 0 ? maskText(text, { fields: [], values: secrets }) : text;
  const cut = (part: Part): string[] => part.map((text) => shown(text).slice(0, LONGEST_PROSE));
  return new Set(parts.flatMap((part) => Array.from(termsOfTexts(cut(part), MOST_WORDS))));
}

const without = (all: Iterable<string>, these: ReadonlySet<string>): string[] =>
  Array.from(all).filter((term) => !these.has(term));

function saysTheSame(was: Step | undefined, step: Step): boolean {
  if (!was || was.literal !== step.literal || was.parameters !== step.parameters) return false;
  return was.call?.hash === step.call?.hash && was.call?.summary === step.call?.summary;
}

function newSecrets(was: Step | undefined, step: Step): string[] {
  if (was && was.call === step.call && was.literal === step.literal && was.result === step.result) return [];
  const secrets = secretsOf(step);
  return secrets.length === 0 ? [] : without(secrets, new Set(was && secretsOf(was)));
}

export interface TermChanges {
  added: string[];
  /** They have turned out to be part of a secret. */
  removed: string[];
}

/**
 * What a new version of a task changes, given the steps that are not the same in it. A value that one of them shows to be
 * secret is taken out of all that is around that step: its item, or else the plan with the task's description.
 */
export function termChanges(before: Task | undefined, task: Task, changed: readonly Step[]): TermChanges {
  const groups = new Map<Item | undefined, Step[]>([[undefined, []]]);
  for (const step of changed) {
    const was = before && findStep(before, step.index);
    if (saysTheSame(was, step) && newSecrets(was, step).length === 0) continue;
    const item = itemAround(task, step);
    groups.set(item, [...(groups.get(item) ?? []), step]);
  }
  const all = Array.from(groups, ([item, steps]) => changesIn(before, task, item, steps));
  const removed = new Set(all.flatMap((each) => each.removed));
  return { added: without(new Set(all.flatMap((each) => each.added)), removed), removed: [...removed] };
}

function changesIn(before: Task | undefined, task: Task, item: Item | undefined, changed: Step[]): TermChanges {
  const earlier = (step: Step): Step | undefined => before && findStep(before, step.index);
  const earlierParts = (steps: readonly Step[]): Part[] => steps.flatMap((step) => earlier(step) ?? []).map(partOf);
  const secrets = changed.flatMap((step) => newSecrets(earlier(step), step));
  const reworded = changed.filter((step) => !saysTheSame(earlier(step), step));
  const hasNewProse = !item && proseOf(task).some((text, at) => text !== proseOf(before)[at]);
  const now = termsOf([...(hasNewProse ? proseParts(task) : []), ...reworded.map(partOf)], secrets);
  const added = task.erasure ? [] : without(now, termsOf(earlierParts(reworded)));
  if (!before || secrets.length === 0) return { added, removed: [] };

  const around = item ?? task.steps;
  const parts = [...(item ? [] : proseParts(before)), ...earlierParts(around)];
  // Values that a second edit replaced, or that were erased, are still in the index, though no step has them any more.
  const hasLostValues = task.erasure !== undefined || around.some(({ mustAsk }) => mustAsk);
  const suspect = termsOf([...parts, ...(hasLostValues ? secrets.map((secret) => [secret]) : [])]);
  return { added, removed: without(suspect, new Set([...termsOf(parts, secrets), ...now])) };
}

/** Of the plan's steps and of its sets. */
export function toolsOf(steps: readonly Step[]): string[] {
  return [...new Set(steps.flatMap(({ tool, set }) => set?.steps.map((each) => each.tool) ?? tool))];
}
