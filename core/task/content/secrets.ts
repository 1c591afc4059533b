// The sensitive values of a step, which are masked wherever they turn up.
import { knownOf, mask, secretValues } from '../../mask/mask.ts';
import { substitute } from '../../plan/references.ts';
import { leavesOf, type Json } from '../../values/json.ts';
import { remembered } from '../pages.ts';
import type { Item, Step, Task } from '../types.ts';

export const maskerOf: (step: Step) => <Value extends Json>(value: Value) => Value = remembered((step: Step) => {
  const secrets = { fields: step.traits.sensitive, values: secretsOf(step) };
  return (value) => mask(value, secrets);
});

/** The sensitive values that went into a step. */
export function givenSecrets({ call, parameters, literal, secrets = [], traits }: Step): readonly string[] {
  // The name in a reference is no secret, even under a sensitive field.
  const written = (): Json => literal ?? substitute(parameters, () => '');
  return call?.secrets ?? [...secrets, ...secretValues(written(), { fields: traits.sensitive })];
}

const knownSecrets = new WeakMap<Step, readonly string[]>();

/** Those, and the ones that came out of it. */
export function secretsOf(step: Step): readonly string[] {
  const all =
    knownSecrets.get(step) ?? givenSecrets(step).concat(secretValues(step.result, { fields: step.traits.sensitive }));
  knownSecrets.set(step, all);
  return all;
}

/** A longer list is not copied to each of a set's items, which could be thousands of secrets for thousands of calls. */
const MOST_HANDED_ON = 100;

/** The secrets that an item takes over with a value. If they are many, only those that the value holds. */
export function secretsIn(value: Json, secrets: readonly string[]): readonly string[] {
  if (secrets.length <= MOST_HANDED_ON) return secrets;
  const known = knownOf(secrets);
  return leavesOf(value).flatMap((leaf) =>
    known.has(leaf) ? [leaf] : known.spansIn(leaf).map(({ from, to }) => leaf.slice(from, to)),
  );
}

/** Masks what any step of the item knows to be secret. */
export function itemMasker(item: Item): <Value extends Json>(value: Value) => Value {
  const secrets = { fields: item.flatMap(({ traits }) => traits.sensitive), values: item.flatMap(secretsOf) };
  return (value) => mask(value, secrets);
}

/** The task's instruction as it is shown. The user may have typed a value that a step passes on as a secret. */
export function instructionOf({ instruction, steps }: Task): string | null {
  if (instruction === undefined) return null;
  const inSets = steps
    .flatMap(({ set }) => set?.steps ?? [])
    .flatMap(({ parameters, traits }) =>
      secretValues(
        substitute(parameters, () => ''),
        { fields: traits.sensitive },
      ),
    );
  return mask(instruction, { fields: [], values: [...steps.flatMap(givenSecrets), ...inSets] });
}
