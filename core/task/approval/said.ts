// What a person gives with a decision, as the settled request keeps it.
import { mask, secretValues } from '../../mask/mask.ts';
import type { Said } from '../../stored/request.ts';
import { asText, isJsonObject, type Json } from '../../values/json.ts';
import { listed, shortened } from '../../values/prose.ts';
import { secretsOf } from '../content/secrets.ts';
import { stepAt } from '../focus.ts';
import { keyOf } from '../standing.ts';
import type { Item, Task } from '../types.ts';

const LONGEST = 1000;
const MOST_NAMED = 20;

/** Masks its own secrets, and those of every step that the open request shows. */
export function maskedFor<Value extends Json>(task: Task, value: Value): Value {
  const { request } = task;
  const steps = request?.kind === 'plan' ? task.steps : (request?.steps ?? []).map((index) => stepAt(task, index));
  const fields = steps.flatMap(({ traits }) => traits.sensitive);
  return mask(value, { fields, values: [...steps.flatMap(secretsOf), ...secretValues(value, { fields })] });
}

/** For an option's label, or the values of a form. */
export function saidAnswer(task: Task, given: Json): Said {
  const answer = maskedFor(task, given);
  const parts = isJsonObject(answer)
    ? Object.entries(answer).map(([name, value]) => `${name}: ${asText(value)}`)
    : [asText(answer)];
  return { answer: shortened(parts.join(', '), LONGEST) };
}

export function saidOfItems(task: Task, label: string, items: readonly Item[]): Said {
  return saidAnswer(task, `${label} ${listed(items.map(keyOf), MOST_NAMED)}`);
}
