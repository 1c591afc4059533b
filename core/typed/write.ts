// Turns values that hold stand-ins into a plan's JSON, with `$ref` and `$text`.
import type { Json, JsonObject } from '../values/json.ts';
import { misuse, targetOf, type Scope } from './stand-in.ts';

/** What `p.text` gives. It is written out by the step that takes it, where its references must be in reach. */
export class Text {
  /** Plain text and stand-ins. */
  readonly parts: readonly unknown[];

  constructor(strings: readonly string[], values: readonly unknown[]) {
    const partsOf = (value: unknown): readonly unknown[] => {
      if (value instanceof Text) return value.parts;
      if (targetOf(value)) return [value];
      if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') return [String(value)];
      return misuse('p.text takes references, text, numbers and booleans.', 'Turn any other value into text first.');
    };
    this.parts = strings.flatMap((text, index) => (index === 0 ? [text] : [...partsOf(values[index - 1]), text]));
  }

  [Symbol.toPrimitive](): never {
    return misuse('What p.text gives cannot be put in a plain string.', 'Write the outer string with p.text too.');
  }
}

/** Such as `hit.orders`. `reach` is the plan, and the set that is being written, if any. */
export function writeReference(value: unknown, reach: readonly Scope[], place: string): string {
  const target = targetOf(value) ?? misuse(`${place} is not a reference.`, 'Give a step, or a field of its result.');
  const text = target.path.join('.');
  if (!reach.includes(target.scope)) {
    const isOfThisPlan = target.scope.unused === reach[0]?.unused;
    if (!isOfThisPlan) misuse(`${place} refers to ${text}, of another plan.`, 'Add the step to this plan too.');
    misuse(
      `${place} refers to ${text}, outside the set that it belongs to.`,
      "Move the step into that p.forEach or p.parallel, or refer to the set's result, such as its `done`.",
    );
  }
  target.scope.unused.delete(target);
  return text;
}

function writeText({ parts }: Text, reach: readonly Scope[], place: string): Json {
  if (!parts.some(targetOf)) return parts.join('');
  // A plan has no way to escape {{, and data that held it could read any earlier result.
  const plain = parts.map((part) => (typeof part === 'string' ? part : ' ')).join('');
  if (plain.includes('{{')) {
    misuse(`${place} has {{ in its text, which would be read as a reference.`, 'Remove it, or put a space in it.');
  }
  const written = parts.map((part) => (typeof part === 'string' ? part : `{{${writeReference(part, reach, place)}}}`));
  return { $text: written.join('') };
}

/** A field that is undefined is left out. Whatever else JSON would change or lose is refused. */
export function writeValue(value: unknown, reach: readonly Scope[], place: string): Json {
  if (targetOf(value)) return { $ref: writeReference(value, reach, place) };
  if (value instanceof Text) return writeText(value, reach, place);
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  if (Array.isArray(value)) return Array.from(value, (entry, index) => writeValue(entry, reach, `${place}.${index}`));
  if (typeof value === 'object' && 'toJSON' in value && typeof value.toJSON === 'function') {
    return writeValue((value as { toJSON(): unknown }).toJSON(), reach, place);
  }
  // By its tag and not its prototype, which differs in a workflow's sandbox.
  if (Object.prototype.toString.call(value) === '[object Object]') return writeFields(value as object, reach, place);
  return misuse(`${place} is not JSON.`, 'Give text, a finite number, a boolean, null, a list or a plain object.');
}

export function writeFields(fields: object, reach: readonly Scope[], place: string): JsonObject {
  const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
  if (entries.some(([name]) => name === '$ref' || name === '$text')) {
    misuse(
      `${place} has a field $ref or $text, which would be read as a reference.`,
      'Use the step that p.step gives, or p.text. If this is data, rename the field.',
    );
  }
  return Object.fromEntries(entries.map(([name, value]) => [name, writeValue(value, reach, `${place}.${name}`)]));
}
