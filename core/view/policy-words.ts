// What the terminal and the inbox say of limits, breakers and grants, in the same words.
import type { AgentView, LimitUse, LimitView } from '../api/policy-views.ts';
import { RESTORE_BREAKER } from '../policy/restore.ts';
import type { Breaker } from '../policy/schema.ts';
import { spellDuration } from '../values/duration.ts';
import { asText, isJsonObject, type Json, type JsonObject } from '../values/json.ts';
import { count } from '../values/prose.ts';

export const PAST_A_LIMIT: Record<LimitView['on_exceed'], string> = {
  deny: 'Calls are denied',
  escalate: 'Calls are flagged, and need a typed confirmation',
  wait: 'Calls wait until there is room. One that could never fit is denied',
};

export const AFTER_UNTRUSTED: Record<AgentView['after_untrusted'], string> = {
  flag: 'Values taken from it are flagged',
  ask: 'Every later change needs a person',
};

export function describeUse({ spent, reserved }: LimitUse): string {
  return `${spent} spent, ${reserved} reserved`;
}

export function describeBreaker({ id, window, max_calls: calls, max_failures: failures }: Breaker): string {
  if (id === RESTORE_BREAKER.id) return 'trips when the ledger has lost commits';
  const causes = [
    calls !== undefined && `more than ${count(calls, 'call')}`,
    failures !== undefined && count(failures, 'failure'),
  ].filter((cause) => cause !== false);
  return causes.length === 0
    ? 'trips only by hand'
    : `trips at ${causes.join(' or at ')} within ${spellDuration(window)}`;
}

export function describeGrantUses(uses: number, most: number | null): string {
  return most === null ? `${count(uses, 'call')}, with no limit` : `${uses} of ${count(most, 'call')}`;
}

const LEADS: Partial<Record<string, string>> = {
  amount_up_to: 'the amount is at most',
  amount_over: 'the amount is over',
  recipients: 'every recipient matches',
  paths: 'every path matches',
  hosts: 'every host matches',
  tools: 'the tool is',
  effects: "the tool's effect is",
  categories: "the tool's category is",
  agents: 'the agent is',
  users: 'the user is',
};

const FACTS: Partial<Record<string, [holds: string, fails: string]>> = {
  external: ['it reaches another person', 'it reaches no other person'],
  shared: ['what it changes is shared', 'what it changes is not shared'],
  bulk: ['it goes to a list address', 'it goes to no list address'],
  permanent: ['its effect is permanent', 'its effect is not permanent'],
  contractual: ['it makes a contract', 'it makes no contract'],
  discloses_pii: ['it discloses personal data', 'it discloses no personal data'],
};

const either = (value: Json, spell: (each: Json) => string): string => [value].flat().map(spell).join(' or ');

function describeParameter([name, wanted]: [string, Json]): string {
  const hidden = asText(wanted).includes('[masked:') ? ', with the same hidden value' : '';
  return `${name} is ${either(wanted, (each) => JSON.stringify(each)) || '[]'}${hidden}`;
}

/** The conditions of a grant's scope, which must all hold. They have users' text in them. */
export function describeScope(scope: JsonObject): string[] {
  return Object.entries(scope).flatMap(([key, value]) => {
    if (key === 'parameters' && isJsonObject(value)) return Object.entries(value).map(describeParameter);
    return FACTS[key]?.[value ? 0 : 1] ?? `${LEADS[key] ?? `${key} is`} ${either(value, asText)}`;
  });
}
