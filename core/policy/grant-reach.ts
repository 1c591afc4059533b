// What can be said beforehand of all the calls that a grant's scope lets through.
import type { Traits } from '../stored/call.ts';
import type { Facts } from '../tool/types.ts';
import { sameJson, toJson, valueAt } from '../values/json.ts';
import type { Money } from '../values/money.ts';
import { matches } from './match.ts';
import type { Match, Policy, Rule } from './schema.ts';

export interface Reach {
  tool: Traits;
  user: string;
  scope: Match;
}

/** Whether the keys of a match that ask only about the tool and the user hold. */
export function fitsSubject({ tools, effects, categories, users }: Match, { tool, user }: Reach): boolean {
  return matches(
    { tools, effects, categories, users },
    { tool, user, parameters: {}, facts: null, agent: null },
    'restrict',
  );
}

/** The smallest amount within the scope, in each currency that has one. Undefined if the scope says nothing of amounts. */
function leastAmounts({ amount_over: over, amount_up_to: upTo }: Match): Money[] | undefined {
  const least =
    over?.map((bound) => ({ ...bound, minor: bound.minor + 1 })) ?? upTo?.map((bound) => ({ ...bound, minor: 0 }));
  return least?.filter(
    ({ currency, minor }) => upTo?.some((bound) => bound.currency === currency && minor <= bound.minor) ?? true,
  );
}

/** The facts of the mildest calls within the scope, one for each currency. None, if its amounts exclude each other. */
export function mildestFacts(scope: Match): Facts[] {
  const { external, shared, bulk, permanent, contractual, discloses_pii: disclosesPii } = scope;
  const facts = { external, shared, bulk, permanent, contractual, disclosesPii };
  return leastAmounts(scope)?.map((amount) => ({ ...facts, amount })) ?? [facts];
}

/** The rules that are sure to match every such call. A condition is sure if the scope makes the very same one. */
export function rulesForAll(policy: Policy, reach: Reach): Rule[] {
  const { tool, user, scope } = reach;
  const demanded = toJson(scope);
  return policy.rules.filter(({ match = {} }) => {
    const { tools: _tools, effects: _effects, categories: _categories, users: _users, ...rest } = match;
    const { amount_over, parameters = {}, ...others } = rest;
    return (
      fitsSubject(match, reach) &&
      mildestFacts(scope).every((facts) =>
        matches({ amount_over }, { tool, user, parameters: {}, facts, agent: null }, 'restrict'),
      ) &&
      Object.entries(parameters).every(([name, value]) => sameJson(value, valueAt(scope.parameters, [name]))) &&
      Object.entries(others).every(([key, value]) => sameJson(toJson(value), valueAt(demanded, [key]) ?? null))
    );
  });
}

/** The rules that may match one such call or another. */
export function rulesForSome(policy: Policy, reach: Reach): Rule[] {
  return policy.rules.filter(({ match = {} }) => fitsSubject(match, reach));
}
