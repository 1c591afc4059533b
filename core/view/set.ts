// A set as one step of a task's view, which does not grow with the set's items.
import type { StepView } from '../api/steps.ts';
import { mask } from '../mask/mask.ts';
import { isLong } from '../task/content/item.ts';
import { itemMasker, maskerOf } from '../task/content/secrets.ts';
import { resultOfSet } from '../task/content/sources.ts';
import { troubleOf } from '../task/items/rows.ts';
import { isOpen } from '../task/moves.ts';
import { pagesOf } from '../task/pages.ts';
import { countsOf, keyOf, tagged } from '../task/standing.ts';
import type { Item, PlannedSet, Step, Task } from '../task/types.ts';
import { highestTier } from '../tool/catalogue.ts';
import { isJsonObject, toJson, type Json, type JsonObject } from '../values/json.ts';
import { shortened } from '../values/prose.ts';

const MOST_FAILURES = 10;
/** A result is tried whole for a set of up to this many items. */
const MOST_WHOLE = 500;
const KEPT_OF_A_LIST = 10;

/** The fields that only a set's view has, and those that it has in another way. */
export function setFields(task: Task, step: Step, set: PlannedSet): Partial<StepView> {
  const { for_each: list } = step.parameters;
  const steps = set.steps.map(asWritten);
  const failures = tagged(task, step, 'flawed', MOST_FAILURES).map((item) => ({
    key: keyOf(item),
    message: shortened(troubleOf(item) ?? '', 500),
  }));
  const calls = set.steps.map(({ id, tool, traits, min_tier }) => ({
    step: id,
    tool,
    effect: traits.effect,
    tier: highestTier(traits.tier, min_tier),
  }));
  return {
    counts: countsOf(task, step),
    set: { calls, failures },
    max_failures: set.maxFailures,
    ...(list === undefined
      ? { parallel: steps }
      : {
          for_each: isLong(list) ? null : maskerOf(step)({ for_each: list }).for_each,
          ...(set.key !== null && { key: set.key }),
          concurrency: set.concurrency,
          steps,
        }),
    ...(pagesOf(task, step) && !isOpen(step) && !task.erasure && resultFields(task, step)),
  };
}

const WRITTEN = [
  'id',
  'tool',
  'parameters',
  'reason',
  'needs',
  'optional',
  'min_tier',
  'flags',
  'when',
  'expect',
  'keep',
] as const;

function asWritten(step: PlannedSet['steps'][number]): JsonObject {
  const written = toJson(Object.fromEntries(WRITTEN.map((field) => [field, step[field]]))) as JsonObject;
  return mask(written, { fields: step.traits.sensitive, values: [] });
}

function resultFields(task: Task, set: Step): Pick<StepView, 'result' | 'abridged'> {
  const isLarge = countsOf(task, set).total > MOST_WHOLE;
  const result = maskedResultOfSet(task, set, isLarge ? KEPT_OF_A_LIST : Infinity);
  return { ...(isLarge && { abridged: true }), ...withinBounds(result) };
}

/** Each of its lists is cut to `most` entries. */
export function maskedResultOfSet(task: Task, set: Step, most: number): JsonObject {
  // The key is never a secret, whatever a field of that name may sound like.
  const show = ({ key = null, ...entry }: JsonObject, item: Item): Json => ({ key, ...itemMasker(item)(entry) });
  return resultOfSet(task, set, most, show);
}

/** A result that is as large as a set: whole if that is short, and otherwise with each list cut to its first entries. */
export function withinBounds(result: Json): Pick<StepView, 'result' | 'abridged'> {
  if (!isLong(result)) return { result };
  const cut = (value: Json): Json => {
    if (Array.isArray(value)) return value.slice(0, KEPT_OF_A_LIST).map(cut);
    return isJsonObject(value)
      ? Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, cut(inner)]))
      : value;
  };
  const shorter = cut(result);
  return { result: isLong(shorter) ? null : shorter, abridged: true };
}
