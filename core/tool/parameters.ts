import type { z } from 'zod';
import { firstProblems, problem, problemsOf, type Checked, type Path, type Problem } from '../errors/problem.ts';
import { maskProblems } from '../mask/mask.ts';
import { isJsonObject, sameJson, toJson, type Json, type JsonObject } from '../values/json.ts';
import { shapeOf } from './catalogue.ts';
import { unknownFields } from './shape.ts';
import type { Tool } from './types.ts';

/** A tool, or a recipe. */
type Taker = Pick<Tool, 'name' | 'input'>;

interface Parameters {
  /** What the tool's functions get. */
  input: unknown;
  /** What is shown, approved and stored. Parsing it gives `input` again. */
  stored: JsonObject;
}

const parse = (tool: Taker, value: unknown): Promise<z.ZodSafeParseResult<unknown>> =>
  tool.input.safeParseAsync(value, { reportInput: true });

/** Checks real values against a tool's input. */
export async function checkParameters(tool: Taker, value: Json, base: Path = []): Promise<Checked<Parameters>> {
  if (!isJsonObject(value)) {
    return { ok: false, problems: [problem(base, 'Parameters are an object.', 'Give names and values.')] };
  }
  try {
    const parsed = await parse(tool, value);
    const problems = problemsWith(tool, value, parsed.error?.issues ?? [], base, () => false);
    if (problems.length > 0) return { ok: false, problems };
    return { ok: true, value: { input: parsed.data, stored: await storable(tool, value, parsed.data) } };
  } catch {
    const message = `The input schema of ${tool.name} threw an error on these parameters.`;
    return { ok: false, problems: [problem(base, message, 'Check them, or make the schema report an issue.')] };
  }
}

/** Defaults belong to what is approved, so the parsed form is kept, unless parsing it again would change it. */
async function storable(tool: Taker, raw: JsonObject, input: unknown): Promise<JsonObject> {
  try {
    const output = toJson(input);
    if (!isJsonObject(output) || sameJson(output, raw)) return raw;
    const again = await parse(tool, output);
    return again.success && sameJson(toJson(again.data), output) ? output : raw;
  } catch {
    return raw;
  }
}

/** Checks all that can be known of parameters that hold references. */
export async function checkPartly(
  tool: Taker,
  value: JsonObject,
  expressions: readonly { at: Path }[],
  base: Path,
): Promise<Problem[]> {
  const issues = await parse(tool, value).then(
    (parsed) => parsed.error?.issues ?? [],
    () => [],
  );
  const places = new Set(expressions.map(({ at }) => at.join('\0')));
  const above = new Set(expressions.flatMap(({ at }) => at.map((_, length) => at.slice(0, length).join('\0'))));
  const certain = issues.filter(({ path, code }) => {
    const keys = path.map(String);
    if ([...keys, ''].some((_, length) => places.has(keys.slice(0, length).join('\0')))) return false;
    return !above.has(keys.join('\0')) || code === 'invalid_type' || code === 'unrecognized_keys';
  });
  const isExpression = (inner: Json): boolean => isJsonObject(inner) && ('$ref' in inner || '$text' in inner);
  return problemsWith(tool, value, certain, base, isExpression);
}

/** The fields that parsing would lose. An input of `z.unknown()`, as an imported tool has, loses none. */
export function droppedFields(tool: Taker, value: Json, base: Path, isOpaque: (value: Json) => boolean): Problem[] {
  return tool.input.type === 'unknown' ? [] : unknownFields(shapeOf(tool.input, 'input'), value, base, isOpaque);
}

function problemsWith(
  tool: Taker,
  value: Json,
  issues: readonly z.core.$ZodIssue[],
  base: Path,
  isOpaque: (value: Json) => boolean,
): Problem[] {
  const unknown = droppedFields(tool, value, base, isOpaque);
  const places = new Set(unknown.map(({ path }) => path));
  const others = firstProblems(issues, (issue) => problemsOf(issue, base)).filter(({ path }) => !places.has(path));
  return [...others, ...unknown, ...maskProblems(value, base)];
}
