// The fields of a call's parameters, from its tool's JSON Schema. Where that says nothing, the present value decides.
import type { FormField } from '../../tool/form.ts';
import { alternativesAt } from '../../tool/shape.ts';
import { asText, isJsonObject, valueAt, type Json, type JsonObject } from '../../values/json.ts';
import { blankOf, FORMATS, YES_OR_NO, type Blank, type Option, type Takes } from './blank.ts';

type Kind = Pick<Takes, 'control' | 'choices' | 'rules'>;

const AS_JSON: Kind = { control: 'json', choices: [], rules: undefined };

const textIn = (shapes: JsonObject[], key: string): string | undefined =>
  shapes.map((shape) => shape[key]).find((value) => typeof value === 'string');

/** zod bounds every whole number by the largest that is exact, which tells a person nothing. */
const boundOf = (value: Json | undefined): number | undefined =>
  typeof value === 'number' && Math.abs(value) < Number.MAX_SAFE_INTEGER ? value : undefined;

/** Empty unless every alternative lists its values. */
function optionsOf(shapes: JsonObject[]): Option[] {
  const lists = shapes.map(({ type, title, enum: values, const: only }): Option[] => {
    if (only !== undefined) return [{ value: only, label: shapes.length > 1 && title ? asText(title) : asText(only) }];
    if (Array.isArray(values))
      return values.flatMap((value) => (value === null ? [] : { value, label: asText(value) }));
    return type === 'boolean' ? YES_OR_NO : [];
  });
  const options = lists.some((list) => list.length === 0) ? [] : lists.flat();
  return new Set(options.map(({ value }) => asText(value))).size === options.length ? options : [];
}

/** A present value that is not on offer, such as a mask, is offered too, so that it can stay. */
function including(options: Option[], present: Json[]): Option[] {
  const offered = new Set(options.map(({ value }) => asText(value)));
  const others = [...new Set(present.map(asText))].filter((text) => !offered.has(text));
  return [...others.map((text) => ({ value: text, label: text })), ...options];
}

function numberKind({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum }: JsonObject): Kind {
  const isWhole = type === 'integer';
  const [above, below] = isWhole ? [boundOf(exclusiveMinimum), boundOf(exclusiveMaximum)] : [];
  const rules: FormField = {
    type: isWhole ? 'integer' : 'number',
    minimum: above === undefined ? boundOf(minimum) : Math.floor(above) + 1,
    maximum: below === undefined ? boundOf(maximum) : Math.ceil(below) - 1,
  };
  return { control: 'number', choices: [], rules };
}

/** Formats and patterns are left to the tool's own check, which may take more than its JSON Schema can say. */
function textKind({ format, minLength, maxLength }: JsonObject): Kind {
  const isLine = typeof format === 'string' && Boolean(FORMATS[format]);
  const rules: FormField = { type: 'string', minLength: boundOf(minLength), maxLength: boundOf(maxLength) };
  return { control: format === 'date' ? 'date' : isLine ? 'line' : 'text', choices: [], rules };
}

function listKind(items: JsonObject[], present: Json[]): Kind {
  const options = optionsOf(items);
  if (options.length > 0 && new Set(present.map(asText)).size === present.length)
    return { control: 'choices', choices: including(options, present), rules: undefined };
  // An emptied item is taken out of a list, so one that is empty already needs JSON.
  const isOfText =
    (items.length > 0 ? items.every(({ type }) => type === 'string') : present.length > 0) &&
    present.every((item) => typeof item === 'string' && item !== '');
  return isOfText ? { control: 'list', choices: [], rules: undefined } : AS_JSON;
}

function kindOf(root: JsonObject, name: string, old: Json | undefined): Kind {
  const present = old === undefined || old === null ? [] : Array.isArray(old) ? old : [old];
  const declared = alternativesAt(root, [name]);
  const own = { type: Array.isArray(old) ? 'array' : typeof old };
  const shapes: JsonObject[] = declared.length > 0 ? declared : [own];
  const types = new Set(shapes.map(({ type }) => type));
  // This takes in "one address, or a list of them".
  if (types.has('array') && [...types].every((type) => type === 'array' || type === 'string'))
    return listKind(alternativesAt(root, [name, '0']), present);
  if (Array.isArray(old) || isJsonObject(old)) return AS_JSON;
  const options = optionsOf(shapes);
  if (options.length > 0) return { control: 'choice', choices: including(options, present), rules: undefined };
  // Among alternatives of several types, a value keeps the one that it has.
  const type = types.size === 1 ? shapes[0]?.type : own.type;
  const shape = (shapes.length === 1 && shapes[0]) || {};
  if (type === 'string') return textKind(shape);
  return type === 'number' || type === 'integer' ? numberKind(shape) : AS_JSON;
}

/** The field of one parameter, filled in with its present value. */
export function parameterBlank(name: string, old: Json | undefined, schema: JsonObject = {}): Blank {
  const kind = kindOf(schema, name, old);
  const declared = valueAt(schema, ['properties', name]);
  const shapes = [...(isJsonObject(declared) ? [declared] : []), ...alternativesAt(schema, [name]).slice(0, 1)];
  const words = { title: textIn(shapes, 'title'), description: textIn(shapes, 'description') };
  const isRequired = Array.isArray(schema.required) && schema.required.includes(name);
  const mayBeEmpty = ['text', 'list', 'choices'].includes(kind.control);
  return blankOf({ name, ...words, ...kind, isRequired, mayBeEmpty }, old);
}

/** One for each parameter of the call, then one for each other that its tool takes. */
export function parameterBlanks(parameters: JsonObject, schema: JsonObject = {}): Blank[] {
  const names = new Set([...Object.keys(parameters), ...Object.keys(valueAt(schema, ['properties']) ?? {})]);
  return [...names].map((name) => parameterBlank(name, valueAt(parameters, [name]), schema));
}
