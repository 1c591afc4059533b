// What a name in a reference stands for: a step of the plan, an earlier step of the same item, or that item's entry.
import { ITEM } from '../../plan/references.ts';
import type { Json, JsonObject } from '../../values/json.ts';
import { stepAt, stepNamed } from '../focus.ts';
import { itemAround, itemsOf, nameOf, pagesOf, placeOf, remembered, type Page } from '../pages.ts';
import { keyOf, stands, tagged, whyFailed, type Tag } from '../standing.ts';
import type { Item, Step, Task } from '../types.ts';
import { secretsOf } from './secrets.ts';

export function sourceOf(task: Task, step: Step, name: string): Step | undefined {
  const item = itemAround(task, step);
  if (item && name === ITEM && stepAt(task, placeOf(step)).tool === 'for_each') return entryAsStep(item[0]);
  return item?.find((each) => each.index < step.index && nameOf(each) === name) ?? stepNamed(task, name);
}

/** An entry is read like the result of a step that is done. */
const entryAsStep = remembered((first: Step): Step => {
  const { value = null, taintedBy = null } = first.entry ?? {};
  const traits = { ...first.traits, untrusted: taintedBy !== null };
  return { ...first, tool: taintedBy ?? ITEM, traits, state: 'done', call: null, literal: {}, result: value };
});

const withResults = new WeakMap<readonly Page[], Step>();

/** The source with its result. A set's is not stored, since its items hold all of it. */
export function readable(task: Task, step: Step, name: string): Step | undefined {
  const source = sourceOf(task, step, name);
  const pages = source?.set && source.state === 'done' && pagesOf(task, source);
  if (!pages) return source;
  const whole = withResults.get(pages) ?? withResult(task, source);
  withResults.set(pages, whole);
  return whole;
}

function withResult(task: Task, set: Step): Step {
  const steps = itemsOf(task, set).flat();
  const taintedBy = steps
    .map(({ entry, traits, tool }) => entry?.taintedBy ?? (traits.untrusted && tool))
    .find(Boolean);
  return {
    ...set,
    tool: taintedBy || set.tool,
    traits: { ...set.traits, untrusted: Boolean(taintedBy) },
    secrets: [...new Set(steps.flatMap(secretsOf))],
    result: resultOfSet(task, set),
  };
}

export const EMPTY_SET: JsonObject = { done: [], failed: [], left_out: [] };

/** Each list is cut to `most` entries, and `show` has the last word on each entry. */
export function resultOfSet(
  task: Task,
  set: Step,
  most: number = Infinity,
  show: (entry: JsonObject, item: Item) => Json = (entry) => entry,
): JsonObject {
  const list = (tag: Tag, rest: (item: Item) => JsonObject): Json =>
    tagged(task, set, tag, most).map((item) =>
      show({ key: keyOf(item), item: item[0].entry?.value ?? null, ...rest(item) }, item),
    );
  const resultsOf = (item: Item): Json =>
    Object.fromEntries(item.flatMap((step) => (step.state === 'done' ? [[nameOf(step), step.result ?? null]] : [])));
  return {
    done: list('is_done', (item) => ({ results: resultsOf(item) })),
    failed: list('is_failed', (item) => ({ message: whyFailed(item) ?? '' })),
    left_out: list('is_left_out', (item): JsonObject => (item.some(stands) ? { results: resultsOf(item) } : {})),
  };
}
