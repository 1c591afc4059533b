import { distance } from 'fastest-levenshtein';
import { z } from 'zod';

export const problemSchema = z
  .object({
    path: z.string().describe('Where it is, as a dotted path with list positions from 0: `plan.steps.2.tool`'),
    message: z.string(),
    remedy: z.string(),
  })
  .meta({ id: 'Problem' });
export type Problem = z.output<typeof problemSchema>;

/** An input can have a mistake in each of its values, and describing them all would take more memory than the input. */
export const MAX_PROBLEMS = 200;

export type Path = readonly PropertyKey[];
export type Checked<T> = { ok: true; value: T } | { ok: false; problems: Problem[] };

export function problem(path: Path, message: string, remedy: string): Problem {
  return { path: path.map(String).join('.'), message, remedy };
}

/** Someone's text inside a message: quoted, and cut short so that the message stays one. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}

/** A remedy for an unknown name: the nearest known one, or else the list. */
export function suggest(name: string, known: readonly string[], plural: string): string {
  const typed = name.slice(0, 128).toLowerCase();
  const [nearest] = known
    .map((candidate) => ({ candidate, edits: distance(typed, candidate.toLowerCase()) }))
    .toSorted((a, b) => a.edits - b.edits);
  if (nearest === undefined) return `There are no ${plural}.`;
  // "irreversible" is two letters from "reversible", and is the last thing that was meant.
  const isOpposite = ['ir', 'un', 'in'].some((not) => nearest.candidate === not + typed);
  if (!isOpposite && nearest.edits <= Math.max(2, typed.length / 3)) return `Did you mean ${quote(nearest.candidate)}?`;
  return `The ${plural} are ${known.slice(0, 12).join(', ')}${known.length > 12 ? ' and more' : ''}.`;
}

/** An object that refuses unknown fields and suggests the nearest name. */
export function strictObject<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const fields = Object.keys(shape);
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys
            .slice(0, MAX_PROBLEMS)
            .map((key) => suggest(key, fields, 'fields'))
            .join('\n')
        : undefined,
  });
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
  function: 'a function',
};

export function describeKind(type: string): string {
  return KINDS[type] ?? type;
}

function kindOf(value: unknown): string {
  return value === null ? 'null' : describeKind(Array.isArray(value) ? 'array' : typeof value);
}

/** The schema must have been run with `reportInput`. A message of two lines is a cause and its remedy. */
export function problemsOf(issue: z.core.$ZodIssue, base: Path = []): Problem[] {
  const path = [...base, ...issue.path];
  const lines = issue.message.split('\n');
  if (issue.code === 'unrecognized_keys') {
    const remedyAt = (i: number): string => (issue.message.startsWith('Unrecognized') ? '' : lines[i]) || 'Remove it.';
    return issue.keys
      .slice(0, MAX_PROBLEMS)
      .map((key, i) => problem([...path, key], `Unknown field ${quote(key)}.`, remedyAt(i)));
  }
  if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => problemsOf(inner, path));
  const [message = '', remedy] = lines;
  if (remedy !== undefined) return [problem(path, message, remedy)];
  if (issue.code === 'invalid_type') {
    const expected = describeKind(issue.expected);
    if (issue.input === undefined) return [problem(path, 'This is required but missing.', `Add it, as ${expected}.`)];
    const needsQuotes = issue.expected === 'string' && typeof issue.input !== 'object';
    const cure = needsQuotes ? 'Put it in quotes.' : `Change it to ${expected}.`;
    return [problem(path, `Expected ${expected}, but found ${kindOf(issue.input)}.`, cure)];
  }
  if (issue.code === 'invalid_value') {
    const allowed = issue.values.map(String);
    const typed = typeof issue.input === 'string' ? issue.input : '';
    const cure = allowed.includes(typed) ? 'Leave out the quotes.' : suggest(typed, allowed, 'choices');
    return [problem(path, `This must be one of: ${allowed.join(', ')}.`, cure)];
  }
  return [problem(path, message.replace(/\.?$/, '.'), 'Correct this value.')];
}

export function check<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  base: Path = [],
): Checked<z.output<Schema>> {
  let parsed;
  try {
    parsed = schema.safeParse(value, { reportInput: true });
  } catch (error) {
    // zod passes a list's issues as arguments, and some 100,000 of them overflow the stack.
    if (!(error instanceof RangeError)) throw error;
    const remedy = 'Check a small part of it first, to learn what is wrong.';
    return { ok: false, problems: [problem(base, 'A list in it has too many mistakes to name.', remedy)] };
  }
  if (parsed.success) return { ok: true, value: parsed.data };
  return { ok: false, problems: firstProblems(parsed.error.issues, (issue) => problemsOf(issue, base)) };
}

/** Like `flatMap`, but it stops once it has `MAX_PROBLEMS`. */
export function firstProblems<Item>(items: Iterable<Item>, find: (item: Item) => Problem[]): Problem[] {
  const found: Problem[] = [];
  for (const item of items) if (found.push(...find(item)) >= MAX_PROBLEMS) break;
  return found.slice(0, MAX_PROBLEMS);
}
