// The sensitive values of a step, which are masked wherever they turn up.
import { mask, secretValues } from '../../mask/mask.ts';
import { substitute } from '../../plan/references.ts';
import type { Json } from '../../values/json.ts';
import type { Step } from '../types.ts';

/** Steps are never changed in place, so what is worked out from one alone can be kept. */
export function remembered<Value extends object>(compute: (step: Step) => Value): (step: Step) => Value {
  const known = new WeakMap<Step, Value>();
  return (step) => known.get(step) ?? (known.set(step, compute(step)).get(step) as Value);
}

export const maskerOf: (step: Step) => <Value extends Json>(value: Value) => Value = remembered((step) => {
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
