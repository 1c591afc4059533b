// Turns what a person types into a JSON merge patch.
import { quote } from '../../core/errors/problem.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { readInput } from '../../core/plan/bounds.ts';
import { alternativesAt } from '../../core/tool/shape.ts';
import { isJsonObject, patchOf, valueAt, type Json, type JsonObject } from '../../core/values/json.ts';
import { MERGES_UNSEEN, mergesUnseen } from '../../core/view/fields/draft.ts';

/** `patch` with `value` at a path of object keys. */
function withValue(patch: JsonObject, [key = '', ...rest]: string[], value: Json): JsonObject {
  const inner = valueAt(patch, [key]);
  return { ...patch, [key]: rest.length === 0 ? value : withValue(isJsonObject(inner) ? inner : {}, rest, value) };
}

/** Undefined if the text is not JSON. Throws if it is JSON that Belayer cannot hold. */
function typedJson(subject: string, text: string): Json | undefined {
  const read = readInput(text);
  if (read.ok) return read.value;
  if (read.isSyntax) return undefined;
  const { code, message, remedy } = read.refusal;
  const example = code === 'too_large' ? '' : ` The shell needs its own quotes around those: '"12345678901234567890"'.`;
  return refuse(code, `${subject}: ${message}`, remedy + example);
}

/** `types` are those that the tool takes here. They count for more than the old value's, since a mask is always text. */
function valueFrom(name: string, text: string, old: Json | undefined, types: ReadonlySet<Json>): Json {
  const read = readInput(text);
  const json = read.ok ? read.value : undefined;
  if (typeof old === 'string' && (types.size === 0 || types.has('string'))) {
    const takesMore = types.has('array') || types.has('object');
    return takesMore && typeof json === 'object' ? json : text;
  }
  if (types.size === 1 && types.has('string')) return typeof json === 'string' || json === null ? json : text;
  const typed = typedJson(quote(name), text);
  return typed === undefined ? text : typed;
}

/** Adds `name=value`. Text stays text; any other value is read as JSON if it is JSON. `schema` is the tool's. */
export function withAssignment(
  patch: JsonObject,
  assignment: string,
  current: JsonObject,
  schema: JsonObject = {},
): JsonObject {
  const [, name, text] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined || text === undefined) {
    refuse('bad_request', `${quote(assignment)} is not a change.`, 'Write NAME=VALUE, such as cents=900.');
  }
  const path = name.split('.');
  if (path.some((_, i) => Array.isArray(valueAt(current, path.slice(0, i))))) {
    refuse('bad_request', `${quote(name)} is inside a list.`, `Give the whole list, such as to='["a", "b"]'.`);
  }
  const old = valueAt(current, path);
  const types = new Set(alternativesAt(schema, path).flatMap(({ type }) => type ?? []));
  const change = patchOf(old, valueFrom(name, text, old, types));
  if (mergesUnseen(old, change))
    refuse('bad_request', `${quote(name)}: ${MERGES_UNSEEN}`, `To set one key of it, write ${name}.KEY=VALUE.`);
  return withValue(patch, path, change);
}

/** The value of an option that takes JSON. */
export function jsonOption(flag: string, text: string): Json {
  const value = typedJson(flag, text);
  if (value !== undefined) return value;
  return refuse('bad_request', `${flag} is not JSON.`, `Quote it for the shell, such as ${flag} '{"id": "A1"}'.`);
}

/** The value of an option that takes a JSON object; an empty one if it was not given. */
export function objectOption(flag: string, text: string | undefined): JsonObject {
  const value = jsonOption(flag, text ?? '{}');
  if (isJsonObject(value)) return value;
  return refuse('bad_request', `${flag} is not a JSON object.`, `Write one such as ${flag} '{"cents": 900}'.`);
}

/** Parameters from `name=value` pairs. Where the tool's JSON Schema asks for text, `order=123` stays text. */
export function parametersFrom(assignments: string[], schema: JsonObject, base: JsonObject = {}): JsonObject {
  const properties = isJsonObject(schema.properties) ? Object.entries(schema.properties) : [];
  const texts = properties
    .filter(([, each]) => valueAt(each, ['type']) === 'string')
    .map(([name]) => [name, ''] as const);
  return assignments.reduce((sum, each) => withAssignment(sum, each, Object.fromEntries(texts)), base);
}
