// A parameter as text that a person can edit, and back.
import { complaintOf, readInput } from '../../core/plan/bounds.ts';
import { patchOf, valueAt, type Json, type JsonObject } from '../../core/values/json.ts';
import { visible } from '../../core/values/visible.ts';

export interface Editable {
  name: string;
  /** Undefined for one that the tool takes and the call leaves out. */
  old: Json | undefined;
  isJson: boolean;
  initial: string;
}

/** JSON in which no character can hide. */
function plainJson(value: Json): string {
  const escaped = (character: string): string =>
    character.replaceAll(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const json = JSON.stringify(value, null, JSON.stringify(value).length > 60 ? 2 : 0);
  return json.replaceAll(/[^ -~]/gu, (character) =>
    visible(character) === character ? character : escaped(character),
  );
}

/** One for each parameter, then one for each other name in the tool's JSON Schema. */
export function editablesOf(parameters: JsonObject, schema: JsonObject | undefined): Editable[] {
  const names = new Set([...Object.keys(parameters), ...Object.keys(valueAt(schema, ['properties']) ?? {})]);
  return [...names].map((name) => {
    const old = valueAt(parameters, [name]);
    if (typeof old === 'string' && visible(old) === old) return { name, old, isJson: false, initial: old };
    if (old !== undefined) return { name, old, isJson: true, initial: plainJson(old) };
    return { name, old, isJson: valueAt(schema, ['properties', name, 'type']) !== 'string', initial: '' };
  });
}

/** Why the JSON that was typed cannot be sent, such as a number that would be rounded. */
export function complaintAbout(
  { name, isJson, initial }: Editable,
  typed: ReadonlyMap<string, string>,
): string | undefined {
  const text = typed.get(name) ?? initial;
  return isJson && text !== initial ? complaintOf(readInput(text)) : undefined;
}

/** Only what was changed, so that a masked value is never sent back. What is not JSON goes as text, to be validated. */
export function patchFrom(editables: Editable[], typed: ReadonlyMap<string, string>): JsonObject {
  return Object.fromEntries(
    editables.flatMap(({ name, old, isJson, initial }): [string, Json][] => {
      const text = typed.get(name) ?? initial;
      if (text === initial) return [];
      if (text === '') return [[name, null]];
      const read = isJson ? readInput(text) : undefined;
      return [[name, read?.ok ? patchOf(old, read.value) : text]];
    }),
  );
}
