// Turns Ajv's errors into zod's issues, so that an imported tool's problems read like those of any other tool.
import type { DefinedError } from 'ajv';
import type { z } from 'zod';
import { describeKind, suggest } from '../../../core/errors/problem.ts';
import { asText, toJson, valueAt, type Json } from '../../../core/values/json.ts';

type Issue = z.core.$ZodRawIssue;

const MOST_ISSUES = 200;
const MOST_REASONS = 6;
/** Before the error of one of these, Ajv lists why each alternative did not fit. */
const CHOICES = new Set(['anyOf', 'oneOf', 'if', 'contains', 'propertyNames']);

/**
 * The errors of alternatives are folded into the choice's own. None of them is a fault by itself, and while a
 * parameter is still a reference to an earlier step, it is not known which alternative will fit.
 */
export function issuesOf(errors: readonly DefinedError[]): Issue[] {
  const folded: { error: DefinedError; reasons: DefinedError[] }[] = [];
  for (const error of errors) {
    const isOutside = (other: (typeof folded)[number]): boolean =>
      !`${other.error.instancePath}/`.startsWith(`${error.instancePath}/`);
    const inner = CHOICES.has(error.keyword) ? folded.splice(folded.findLastIndex(isOutside) + 1) : [];
    folded.push({ error, reasons: inner.flatMap((each) => (each.reasons.length > 0 ? each.reasons : each.error)) });
  }
  return folded.slice(0, MOST_ISSUES).map(({ error, reasons }) => issueOf(error, reasons));
}

function pathOf({ instancePath }: DefinedError): string[] {
  const [, ...keys] = instancePath.split('/');
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function demandOf(error: DefinedError): string {
  if (error.keyword === 'const') return `must be ${asText(error.params.allowedValue as Json)}`;
  if (error.keyword === 'enum')
    return `must be one of: ${(error.params.allowedValues as Json[]).map(asText).join(', ')}`;
  if (error.keyword === 'type') return `must be ${[error.params.type].flat().map(describeKind).join(' or ')}`;
  return error.message ?? 'is not valid';
}

function issueOf(error: DefinedError, reasons: DefinedError[]): Issue {
  const [path, input] = [pathOf(error), error.data];
  const wrongType = (type: unknown, at: string[], found: unknown): Issue => {
    const expected = type === undefined ? 'a value' : [type].flat().map(String).map(describeKind).join(' or ');
    return { code: 'invalid_type', expected: type === 'string' ? type : expected, path: at, input: found };
  };
  if (error.keyword === 'type') return wrongType(error.params.type, path, input);
  if (error.keyword === 'required') {
    const field = error.params.missingProperty;
    return wrongType(valueAt(toJson(error.parentSchema), ['properties', field, 'type']), [...path, field], undefined);
  }
  if (error.keyword === 'additionalProperties') {
    const field = error.params.additionalProperty;
    const message = suggest(field, Object.keys((error.parentSchema?.properties ?? {}) as object), 'fields');
    return { code: 'unrecognized_keys', keys: [field], message, path, input: input as Record<string, unknown> };
  }
  const unmet = reasons.slice(0, MOST_REASONS).map((each) => `${pathOf(each).join('.') || 'it'} ${demandOf(each)}`);
  const message =
    unmet.length > 0
      ? `This fits none of the forms that the tool takes.\nMeet one of them. What is unmet: ${unmet.join('; ')}.`
      : `This ${demandOf(error)}`;
  return { code: 'custom', message, path, input };
}
