// Questions put to a tool's JSON Schema. Where the schema leaves room for doubt, nothing is wrong.
import { describeKind, firstProblems, problem, quote, suggest, type Path, type Problem } from '../errors/problem.ts';
import { isJsonObject, valueAt, type Json, type JsonObject } from '../values/json.ts';

/** Looks through `nullable`, which JSON Schema spells as a union. */
function plain(shape: Json | undefined): JsonObject {
  if (!isJsonObject(shape)) return {};
  if (!Array.isArray(shape.anyOf)) return shape;
  const [only, ...others] = shape.anyOf.filter((each) => valueAt(each, ['type']) !== 'null');
  return others.length === 0 ? plain(only) : {};
}

/** The fields of an object that takes no others. */
function closedFields(shape: JsonObject): string[] | undefined {
  return isJsonObject(shape.properties) && !shape.additionalProperties ? Object.keys(shape.properties) : undefined;
}

function inside(shape: JsonObject, key: string): JsonObject {
  if (shape.type === 'array') return shape.prefixItems ? {} : plain(shape.items);
  return plain(valueAt(shape.properties, [key]) ?? shape.additionalProperties);
}

type Followed = { type: string | undefined } | { message: string; remedy: string };

/** The type at the end of a path, or why the path cannot exist. */
export function follow(root: JsonObject, path: readonly string[]): Followed {
  let shape = plain(root);
  for (const key of path) {
    const fields = closedFields(shape);
    if (fields && !fields.includes(key)) {
      return { message: `has no field ${quote(key)}`, remedy: suggest(key, fields, 'fields') };
    }
    if (shape.type === 'array' && !/^\d+$/.test(key)) {
      return { message: `has a list where ${quote(key)} is looked for`, remedy: `Give a position, as in 0.${key}.` };
    }
    if (typeof shape.type === 'string' && shape.type !== 'object' && shape.type !== 'array') {
      const message = `has ${describeKind(shape.type)} where ${quote(key)} is looked for`;
      return { message, remedy: 'End the path before it.' };
    }
    shape = inside(shape, key);
  }
  return { type: typeof shape.type === 'string' ? shape.type : undefined };
}

/** Fields that zod would drop in silence: a misspelt `bcc` must not vanish. */
export function unknownFields(root: JsonObject, value: Json, at: Path, isOpaque: (value: Json) => boolean): Problem[] {
  if (typeof value !== 'object' || value === null || isOpaque(value)) return [];
  const shape = plain(root);
  const fields = Array.isArray(value) ? undefined : closedFields(shape);
  return firstProblems(Object.keys(value), (key) =>
    fields && !fields.includes(key)
      ? [problem([...at, key], `Unknown field ${quote(key)}.`, suggest(key, fields, 'fields'))]
      : unknownFields(inside(shape, key), valueAt(value, [key]) ?? null, [...at, key], isOpaque),
  );
}

/** A schema may refer to itself. */
const MOST_REFERENCES = 8;

/** The schema without its unions and local references, as a list of those that have one type each, other than null. */
function alternativesOf(root: JsonObject, shape: Json | undefined, room: number = MOST_REFERENCES): JsonObject[] {
  if (!isJsonObject(shape) || room === 0) return [];
  const { $ref, anyOf, oneOf, type } = shape;
  if (typeof $ref === 'string') return alternativesOf(root, valueAt(root, $ref.split('/').slice(1)), room - 1);
  const union = anyOf ?? oneOf ?? (Array.isArray(type) ? type.map((each) => ({ ...shape, type: each })) : undefined);
  if (Array.isArray(union)) return union.flatMap((each) => alternativesOf(root, each, room - 1));
  return type !== 'null' && (type ?? shape.enum ?? shape.const) !== undefined ? [shape] : [];
}

/** What a value at this path may be, other than null. Empty if the schema does not say. */
export function alternativesAt(root: JsonObject, path: readonly string[]): JsonObject[] {
  const inner = (shape: JsonObject, key: string): Json | undefined =>
    shape.type === 'array'
      ? !shape.prefixItems && (shape.items ?? null)
      : (valueAt(shape.properties, [key]) ?? shape.additionalProperties);
  return path.reduce(
    (shapes, key) => shapes.flatMap((shape) => alternativesOf(root, inner(shape, key))),
    alternativesOf(root, root),
  );
}
