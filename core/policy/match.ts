import picomatch from 'picomatch';
import type { Traits } from '../stored/call.ts';
import { isJsonObject, sameJson, valueAt, type Json, type JsonObject } from '../values/json.ts';
import { hostsIn } from '../values/links.ts';
import type { Money } from '../values/money.ts';
import type { Match } from './schema.ts';
import type { ProposedCall } from './types.ts';

/**
 * Doubt counts against the call. To `restrict` it, one path or recipient is enough, and so is an amount in a
 * currency that the rule does not name. To `allow` it, all must match.
 */
type Purpose = 'restrict' | 'allow';

/** `*` stands for any text. Not a regular expression, which several stars would make slow. */
export function matchesName(patterns: readonly string[], name: string): boolean {
  return patterns.some((pattern) => {
    const [first = '', ...rest] = pattern.split('*');
    const last = rest.pop();
    if (last === undefined) return name === first;
    let at = name.startsWith(first) ? first.length : -1;
    for (const part of rest) at = at === -1 || !name.includes(part, at) ? -1 : name.indexOf(part, at) + part.length;
    return at !== -1 && name.length - last.length >= at && name.endsWith(last);
  });
}

/** `Sam <SAM@example.com>` is `sam@example.com`. */
export function normalRecipient(recipient: string): string {
  const text = recipient.trim();
  const address = text.endsWith('>') ? text.slice(text.lastIndexOf('<') + 1, -1) : text;
  return address
    .trim()
    .toLowerCase()
    .replace(/^mailto:|\.$/g, '');
}

export function normalPath(path: string): string {
  const parts: string[] = [];
  for (const part of path.normalize('NFC').split(/[\\/]/)) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  return (/^[\\/]/.test(path) ? '/' : '') + (parts.join('/') || '.');
}

function matchesPath(globs: string[], path: string, purpose: Purpose): boolean {
  const test = picomatch(globs, { dot: true, nonegate: true, flags: purpose === 'restrict' ? 'is' : 's' });
  const normal = normalPath(path);
  if (purpose === 'allow') return !/^\.\.(\/|$)/.test(normal) && test(normal);
  return test(normal) || test(normal.replace(/^\/?(\.\.\/)*/, '') || '.');
}

/** A name with dots is a path, unless a field has that very name. */
export function parameterAt(parameters: JsonObject, name: string): Json | undefined {
  return valueAt(parameters, [name]) ?? valueAt(parameters, name.split('.'));
}

function matchesValue(wanted: Json, actual: Json | undefined, purpose: Purpose): boolean {
  if (sameJson(wanted, actual)) return true;
  if (Array.isArray(actual)) return holdsFor(actual, purpose, (item) => matchesValue(wanted, item, purpose));
  if (Array.isArray(wanted)) return wanted.some((option) => sameJson(option, actual));
  if (!isJsonObject(wanted) || !isJsonObject(actual)) return false;
  return Object.entries(wanted).every(([key, inner]) => matchesValue(inner, parameterAt(actual, key), purpose));
}

function holdsFor<Item>(items: readonly Item[] = [], purpose: Purpose, test: (item: Item) => boolean): boolean {
  return purpose === 'restrict' ? items.some(test) : items.length > 0 && items.every(test);
}

const BOOLEAN_FACTS = [
  ['external', 'external'],
  ['shared', 'shared'],
  ['bulk', 'bulk'],
  ['permanent', 'permanent'],
  ['contractual', 'contractual'],
  ['discloses_pii', 'disclosesPii'],
] as const;

type Matched = Pick<ProposedCall, 'tool' | 'parameters' | 'facts' | 'user' | 'agent' | 'whole'>;

/** What the call's set moves in the call's currency. */
export function setTotalOf({ facts, whole }: Matched): Money | undefined {
  return whole?.amounts.find(({ currency }) => currency === facts?.amount?.currency);
}

/** A call in a set is matched by its own amount and by the set's total, so that splitting a payment gains nothing. */
export function matches(match: Match, call: Matched, purpose: Purpose): boolean {
  const total = setTotalOf(call);
  const readings = total ? [call, { ...call, facts: { ...call.facts, amount: total } }] : [call];
  return holdsFor(readings, purpose, (each) => matchesAlone(match, each, purpose));
}

/** All that the match gives must hold. */
export function matchesAlone(match: Match, call: Matched, purpose: Purpose): boolean {
  const { tool, facts, agent } = call;
  const { paths, recipients, hosts } = match;
  const compares = (bounds: Money[] | undefined, test: (amount: number, bound: number) => boolean): boolean => {
    if (!bounds || !facts?.amount) return !bounds;
    const bound = bounds.find(({ currency }) => currency === facts.amount?.currency);
    return bound ? test(facts.amount.minor, bound.minor) : purpose === 'restrict';
  };
  return (
    (!match.tools || matchesName(match.tools, tool.name)) &&
    (!match.effects || match.effects.includes(tool.effect)) &&
    (!match.categories || (tool.category !== null && matchesName(match.categories, tool.category))) &&
    (!match.agents || (agent !== null && matchesName(match.agents, agent.id))) &&
    (!match.users || matchesName(match.users, call.user)) &&
    (!match.parameters || matchesValue(match.parameters, call.parameters, purpose)) &&
    (!paths || holdsFor(facts?.paths, purpose, (path) => matchesPath(paths, path, purpose))) &&
    (!recipients ||
      holdsFor(facts?.recipients, purpose, (each) =>
        matchesName(recipients.map(normalRecipient), normalRecipient(each)),
      )) &&
    (!hosts || holdsFor(hostsIn(call.parameters), purpose, (host) => matchesName(hosts, host))) &&
    compares(match.amount_over, (amount, bound) => amount > bound) &&
    compares(match.amount_up_to, (amount, bound) => amount <= bound) &&
    BOOLEAN_FACTS.every(([key, fact]) => match[key] === undefined || (facts && match[key] === (facts[fact] ?? false)))
  );
}

/** It narrows by what the call does, not just by who makes it. Patterns that match everything narrow nothing. */
export function hasScope({ paths, recipients, hosts, parameters, amount_up_to }: Match): boolean {
  const narrows = (patterns: string[] | undefined): boolean =>
    patterns?.every((pattern) => /[^*/@.]/.test(pattern)) ?? false;
  return (
    [paths, recipients, hosts].some(narrows) || Object.keys(parameters ?? {}).length > 0 || amount_up_to !== undefined
  );
}

/** Whether a match that holds for a call does so for its hosts alone, by naming them or the parameters that hold them. */
export function namesHosts({ hosts, parameters = {} }: Match, call: Matched): boolean {
  return hosts !== undefined || hostsIn(call.parameters).every((host) => hostsIn(parameters).includes(host));
}

/** Whether a limit or a breaker counts a tool. Reads are counted only where `tools` names them. */
export function selects({ tools, categories }: Pick<Match, 'tools' | 'categories'>, tool: Traits): boolean {
  const inCategory = !categories || (tool.category !== null && matchesName(categories, tool.category));
  return inCategory && (tools ? matchesName(tools, tool.name) : tool.effect !== 'read');
}
