// A grant that comes with an approval can name a parameter by the mask under which the request showed it.
// The grant then keeps the mask, to be shown, and a keyed hash of the real value, to compare calls with.
import { maskProblems } from '../mask/mask.ts';
import type { Grant } from '../stored/verdict.ts';
import type { Keyed } from '../values/hash.ts';
import { isJsonObject, sameJson, type Json, type JsonObject } from '../values/json.ts';
import { parameterAt } from './match.ts';

const hashOf = (keyed: Keyed, value: Json | undefined): string => keyed(['grant', value ?? null]);

function parametersOf({ parameters }: JsonObject): JsonObject {
  return isJsonObject(parameters) ? parameters : {};
}

/** By name, the hashes of the real values behind those of the scope's parameters that are masked just as they were shown. */
export function hashesBehindMasks(
  scope: JsonObject,
  call: { shown: JsonObject; real: JsonObject },
  keyed: Keyed,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(parametersOf(scope))
      .filter(([name, value]) => maskProblems(value, []).length > 0 && sameJson(value, parameterAt(call.shown, name)))
      .map(([name]) => [name, hashOf(keyed, parameterAt(call.real, name))]),
  );
}

/** The rest of the scope. */
export function withoutMasked({ scope, masked = {} }: Pick<Grant, 'scope' | 'masked'>): JsonObject {
  if (Object.keys(masked).length === 0) return scope;
  const others = Object.entries(parametersOf(scope)).filter(([name]) => !Object.hasOwn(masked, name));
  return { ...scope, parameters: Object.fromEntries(others) };
}

export function hasSameMasked({ masked = {} }: Grant, parameters: JsonObject, keyed: Keyed): boolean {
  return Object.entries(masked).every(([name, hash]) => hashOf(keyed, parameterAt(parameters, name)) === hash);
}
