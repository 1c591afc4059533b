// Who stands behind the values that a reference brings into a step: a person, an outsider, or neither.
import { mask } from '../../mask/mask.ts';
import type { StepCall } from '../../stored/call.ts';
import { ASK, shownOf } from '../../tool/ask.ts';
import { leavesOf, valueAt, type Json } from '../../values/json.ts';
import type { Step } from '../types.ts';

type Provenance = Pick<StepCall, 'picked' | 'tainted'>;

/** A longer value is no recipient, path or amount. */
const LONGEST_VALUE = 1000;

/** All that its tool has said. An agent is told of an error too, which can quote a server. */
export function outputOf({ result = null, attempts }: Step): Json {
  return [result, ...attempts.map(({ error }) => error)];
}

/** `value` is a part of the result of `source`, and `secrets` are the values that are masked in that step. */
export function provenanceOf(source: Step, value: Json, secrets: readonly string[]): Provenance {
  const leaves = leavesOf(value).filter(({ length }) => length <= LONGEST_VALUE);
  // A person typed all of a form's answer.
  if (source.tool === ASK && valueAt(source.result, ['answer']) !== undefined) return { picked: leaves, tainted: [] };
  if (source.tool === ASK) return throughQuestion(source, leaves, secrets);
  const tainted = source.traits.untrusted ? leaves : [];
  return { picked: [], tainted: tainted.map((leaf) => ({ tool: source.tool, value: leaf.toLowerCase() })) };
}

/**
 * A question gives the whole option, but only its label is shown wherever it can be answered. So the person picked
 * the label, and every other field stays as trusted or as tainted as it was when it went into the question.
 */
function throughQuestion(
  { call, result, traits }: Step,
  leaves: readonly string[],
  secrets: readonly string[],
): Provenance {
  const field = call?.parameters.label;
  const option = mask(valueAt(result, ['choice']) ?? null, { fields: traits.sensitive, values: secrets });
  const label = shownOf(option, typeof field === 'string' ? field : undefined);
  const seen = new Set([...leavesOf(label), ...(call?.picked ?? [])]);
  const given = call?.tainted ?? [];
  const byValue = new Map(given.map((each) => [each.value, each]));
  const unseen = new Set(leaves.filter((leaf) => !seen.has(leaf)).map((leaf) => leaf.toLowerCase()));
  return {
    picked: leaves.filter((leaf) => seen.has(leaf)),
    // A field that is not itself a tainted value may have been put together from some, with `$text`.
    tainted: [...unseen].flatMap((leaf) => byValue.get(leaf) ?? given.filter(({ value }) => leaf.includes(value))),
  };
}
