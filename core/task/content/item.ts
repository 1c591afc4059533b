// A step's call as a request shows it.
import { isSecretField, mask, maskText, type Secrets } from '../../mask/mask.ts';
import { SECRET } from '../../mask/spans.ts';
import type { ShownItem } from '../../stored/request.ts';
import { ASK } from '../../tool/ask.ts';
import { formatMoney } from '../../values/money.ts';
import type { Step } from '../types.ts';
import { givenSecrets } from './secrets.ts';

type Content = Pick<ShownItem, 'summary' | 'parameters' | 'details' | 'diff' | 'consequence' | 'undo'>;

/** Not yet masked. */
export function summaryOf(step: Step): string {
  const question = !step.call && step.tool === ASK ? step.parameters.question : undefined;
  return step.call?.summary ?? (typeof question === 'string' ? question : step.traits.description);
}

const secretsGiven = (step: Step): Secrets => ({ fields: step.traits.sensitive, values: givenSecrets(step) });

/** An item's `summary`. It masks nothing else of the call, so it is cheap enough for a transaction. */
export function maskedSummary(step: Step): string {
  return maskText(summaryOf(step), secretsGiven(step));
}

function contentOf(step: Step, secrets: Secrets): Content {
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

/** By the call, which a step keeps as the same object through all its changes. */
const masked = new WeakMap<object, Content>();

/** Masking reads every byte of a call. A worker does it beforehand, so that the transaction that opens a request need not. */
export function maskAhead(step: Step): Content {
  const key = step.call ?? step.literal ?? step.parameters;
  const content = masked.get(key) ?? contentOf(step, secretsGiven(step));
  masked.set(key, content);
  return content;
}

export function itemOf(step: Step): ShownItem {
  return itemFrom(step, maskAhead(step));
}

export function itemWith(step: Step, secrets: Secrets): ShownItem {
  return itemFrom(step, contentOf(step, secrets));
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
