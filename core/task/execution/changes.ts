// How a call differs from the one that was authorised, in words.
import { mask } from '../../mask/mask.ts';
import type { StepCall } from '../../stored/call.ts';
import { asText, sameJson, toJson, type Json } from '../../values/json.ts';
import { formatMoney } from '../../values/money.ts';
import { shortened } from '../../values/prose.ts';
import type { Step } from '../types.ts';

/**
 * A value must be masked whole before it is cut, since the cut could fall inside a secret. That is too slow for a
 * transaction if the value is longer than this, and its first lines would seldom show the change.
 */
const LONGEST_QUOTED = 10_000;

/** `usualAmount` drifts with every other call, and says nothing about this one. */
const factsOf = ({ facts }: StepCall): Json => toJson({ ...facts, usualAmount: undefined });

/** Empty if it is the same call. The preview's wording alone may change: it can hold the time of day. */
export function differences(was: Step, now: Step): string[] {
  const [before, after] = [was.call, now.call];
  if (!before || !after || now.verdict.tier === 1) return [];
  const secrets = { fields: now.traits.sensitive, values: [...before.secrets, ...after.secrets] };
  const cut = (value: Json): string => shortened(asText(mask(value, secrets)), 200);
  const change = (what: string, from: Json = null, to: Json = null): string[] => {
    if (sameJson(from, to)) return [];
    const isLong = [from, to].some((value) => asText(value).length > LONGEST_QUOTED);
    return [isLong ? `${what} changed.` : `${what} changed from ${cut(from)} to ${cut(to)}`];
  };
  const follows = ({ followUp: later }: StepCall): Json => later && [later.after, later.tool, later.parameters];
  const decisive = [
    ...(was.traits.definition === now.traits.definition ? [] : [`The definition of ${now.tool} changed.`]),
    ...change('The parameters', before.parameters, after.parameters),
    ...change('The follow-up', follows(before), follows(after)),
    ...change('The precondition', before.precondition, after.precondition),
    ...(sameJson(factsOf(before), factsOf(after)) ? [] : ['What it involves changed.']),
  ];
  if (decisive.length === 0) return [];
  const [from, to] = [before, after].map(({ facts }) => facts.amount && formatMoney(facts.amount));
  return [
    ...change('The amount', from, to),
    ...change('The action', before.summary, after.summary),
    ...change('The consequence', before.consequence, after.consequence),
    ...after.details.flatMap(({ label, value }) =>
      label === '' ? [] : change(label, before.details.find((each) => each.label === label)?.value, value),
    ),
    ...decisive,
  ];
}
