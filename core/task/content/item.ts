// A step's call as a request shows it.
import { isSecretField, mask, maskText, type Secrets } from '../../mask/mask.ts';
import { SECRET } from '../../mask/spans.ts';
import type { ShownItem } from '../../stored/request.ts';
import { ASK } from '../../tool/ask.ts';
import { formatMoney } from '../../values/money.ts';
import type { Step } from '../types.ts';
import { givenSecrets, maskerOf, secretsOf } from './secrets.ts';

type Content = Pick<ShownItem, 'summary' | 'parameters' | 'details' | 'diff' | 'consequence' | 'undo'>;

/** Not yet masked. */
function summaryOf(step: Step): string {
  const question = !step.call && step.tool === ASK ? step.parameters.question : undefined;
  return step.call?.summary ?? (typeof question === 'string' ? question : step.traits.description);
}

/** An item's `summary`. It masks nothing else of the call, so it is cheap enough for a transaction. */
export function maskedSummary(step: Step): string {
  return maskerOf(step)(summaryOf(step));
}

function maskCall(step: Step, secrets: Secrets): Content {
  const { call } = step;
  const details = (call?.details ?? []).map(({ label, value }) => ({
    label: maskText(label, secrets),
    value: isSecretField(label, secrets) ? SECRET : maskText(value, secrets, label),
  }));
  return {
    summary: maskText(summaryOf(step), secrets),
    parameters: mask(call?.parameters ?? step.literal ?? step.parameters, secrets),
    details,
    diff: mask(call?.diff ?? null, secrets),
    consequence: mask(call?.consequence ?? null, secrets),
    undo: mask(call?.undo ?? null, secrets),
  };
}

/**
 * By the call or, until there is one, by the parameters, which a step keeps as the same object through all its changes.
 * Steps can share their parameters, so each entry says for which tool and which secrets it holds.
 */
const masked = new WeakMap<object, Pick<Step, 'traits' | 'secrets'> & { content: Content }>();

/** Masking reads every byte of a call. A worker does it beforehand, so that the transaction that opens a request need not. */
export function maskAhead(step: Step): Content {
  const key = step.call ?? step.literal ?? step.parameters;
  const { traits, secrets } = step;
  const known = masked.get(key);
  if (known?.traits === traits && known.secrets === secrets) return known.content;
  const content = maskCall(step, { fields: traits.sensitive, values: givenSecrets(step) });
  masked.set(key, { traits, secrets, content });
  return content;
}

export function itemOf(step: Step): ShownItem {
  // A value that the result shows to be secret may be in the call too.
  const hasMore = step.result !== undefined && secretsOf(step).length > givenSecrets(step).length;
  return hasMore
    ? itemWith(step, { fields: step.traits.sensitive, values: secretsOf(step) })
    : itemFrom(step, maskAhead(step));
}

export function itemWith(step: Step, secrets: Secrets): ShownItem {
  return itemFrom(step, maskCall(step, secrets));
}

function itemFrom(step: Step, content: Content): ShownItem {
  const { id, index, tool, verdict, traits } = step;
  return {
    step: id,
    position: index + 1,
    tool,
    tier: verdict.tier,
    ...content,
    consequence: content.consequence ?? (verdict.tier === 4 ? consequenceOf(step) : null),
    undo: traits.undoable ? (content.undo ?? 'The tool takes it back') : null,
  };
}

/** Tier 4 always states one, even if the tool gave none. */
function consequenceOf({ call, traits }: Step): string {
  const money = call?.facts.amount ? `This moves ${formatMoney(call.facts.amount)}. ` : '';
  return `${money}${traits.undoable ? 'It takes effect at once, and only an undo takes it back.' : 'It cannot be undone.'}`;
}
