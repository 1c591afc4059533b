// A plan is checked whole, so that every problem comes back at once.
import type { z } from 'zod';
import {
  check,
  MAX_PROBLEMS,
  describeKind,
  problem,
  quote,
  suggest,
  type Checked,
  type Path,
  type Problem,
} from '../errors/problem.ts';
import { refuse } from '../errors/refusal.ts';
import { ASK } from '../tool/ask.ts';
import { shapeOf, toolOf, unknownTool, type Catalogue } from '../tool/catalogue.ts';
import { checkParameters, checkPartly } from '../tool/parameters.ts';
import { follow } from '../tool/shape.ts';
import type { Tool } from '../tool/types.ts';
import { isJsonObject, valueAt, type Json } from '../values/json.ts';
import { bounded, MAX_STEPS } from './bounds.ts';
import { asWritten, type Floors } from './built.ts';
import { findExpressions, notAReference, parseReference, type Expression, type Reference } from './references.ts';
import { planSchema, type stepSchema } from './schema.ts';

export type CheckedStep = z.output<typeof stepSchema> &
  Floors & {
    id: string;
    /** The steps whose results its parameters or its `when` read. */
    refers: string[];
  };
export type CheckedPlan = Omit<z.output<typeof planSchema>, 'steps'> & { steps: CheckedStep[] };

/** Enough to mend a plan by, and a bound on the answer to one that is wrong everywhere. */

/**
 * Problems are placed under `plan.`. A plan past the stated limits is refused with a thrown `too_large`.
 * A plan that goes on from `earlier` steps may refer to those that have an id.
 */
export async function checkPlan(
  input: unknown,
  catalogue: Catalogue,
  earlier: readonly { id: string; tool: string }[] = [],
): Promise<Checked<CheckedPlan>> {
  const submitted = bounded(input);
  const listed = valueAt(submitted, ['steps']);
  if (Array.isArray(listed) && earlier.length + listed.length > MAX_STEPS) {
    refuse('too_large', `The plan has ${listed.length} steps, and the limit is ${MAX_STEPS}.`, 'Split it into tasks.');
  }
  const { plan, steps, floors, problems } = asWritten(submitted, Array.isArray(listed) ? listed : [], catalogue);
  const given = input === undefined ? undefined : plan;
  const form = check(planSchema, isJsonObject(plan) && steps.length > 0 ? { ...plan, steps } : given, ['plan']);
  if (!form.ok) problems.push(...inOrder(form.problems).slice(0, MAX_PROBLEMS));

  const whole = [...earlier, ...steps];
  const ids = whole.map((step, index) => textAt(step, 'id') ?? `step_${index + 1}`);
  const tools = whole.map((step) => toolOf(catalogue, textAt(step, 'tool') ?? ''));
  const refers: string[][] = [];
  for (const [index, step] of steps.entries()) {
    if (problems.length >= MAX_PROBLEMS) break;
    const found = await checkStep(step, ['plan', 'steps', index], {
      catalogue,
      ids,
      tools,
      index: earlier.length + index,
    });
    problems.push(...found.problems.slice(0, MAX_PROBLEMS));
    refers.push(found.refers);
  }
  if (!form.ok || problems.length > 0) return { ok: false, problems: inOrder(problems).slice(0, MAX_PROBLEMS) };
  const checked = form.value.steps.map((step, i) => ({
    ...step,
    ...floors[i],
    id: ids[earlier.length + i] ?? '',
    refers: refers[i] ?? [],
  }));
  return { ok: true, value: { ...form.value, steps: checked } };
}

function inOrder(problems: Problem[]): Problem[] {
  const position = ({ path }: Problem): number => Number(/^plan\.steps\.(\d+)/.exec(path)?.[1] ?? -1);
  return problems.toSorted((a, b) => position(a) - position(b));
}

function textAt(value: Json | undefined, ...path: string[]): string | undefined {
  const found = valueAt(value, path);
  return typeof found === 'string' ? found : undefined;
}

interface StepInPlan {
  catalogue: Catalogue;
  ids: string[];
  tools: (Tool | undefined)[];
  index: number;
}

/** What the schema cannot see. The step may be malformed, which has been reported already. */
async function checkStep(
  step: Json,
  base: Path,
  place: StepInPlan,
): Promise<{ problems: Problem[]; refers: string[] }> {
  const { catalogue, ids, tools, index } = place;
  const [id = '', tool, name] = [ids[index], tools[index], textAt(step, 'tool')];
  const parameters = valueAt(step, ['parameters']) ?? {};
  const { expressions, problems } = findExpressions(parameters, [...base, 'parameters']);

  if (ids.indexOf(id) < index) {
    const message = `The id ${quote(id)} is a duplicate: step ${ids.indexOf(id) + 1} has it too.`;
    problems.push(problem([...base, 'id'], message, 'Give each step an id of its own.'));
  }
  if (name !== undefined && tool === undefined) {
    problems.push(unknownTool([...base, 'tool'], name, catalogue, [ASK]));
  }
  const needs = valueAt(step, ['needs']);
  for (const [i, need] of (Array.isArray(needs) ? needs : []).entries()) {
    if (typeof need === 'string')
      problems.push(...checkReference({ step: need, path: [] }, [...base, 'needs', i], place));
  }
  const condition = textAt(step, 'when', 'ref');
  const tested = condition === undefined ? undefined : parseReference(condition);
  if (tested) problems.push(...checkReference(tested, [...base, 'when', 'ref'], place));
  else if (condition !== undefined) problems.push(notAReference([...base, 'when', 'ref'], condition));

  const at = [...base, 'parameters'];
  const misfits = expressions.flatMap((expression) => checkExpression(expression, at, place));
  const own = tool && isJsonObject(parameters) && (await parameterProblems(tool, parameters, expressions, at));
  const references = [...expressions.flatMap((expression) => expression.references), ...(tested ? [tested] : [])];
  return { problems: [...problems, ...misfits, ...(own || [])], refers: [...new Set(references.map((r) => r.step))] };
}

async function parameterProblems(
  tool: Tool,
  parameters: Record<string, Json>,
  expressions: Expression[],
  at: Path,
): Promise<Problem[]> {
  if (expressions.length > 0) return checkPartly(tool, parameters, expressions, at);
  const checked = await checkParameters(tool, parameters, at);
  return checked.ok ? [] : checked.problems;
}

function checkReference({ step, path }: Reference, at: Path, { ids, tools, index }: StepInPlan): Problem[] {
  const position = ids.indexOf(step);
  if (position === -1) {
    return [
      problem(
        at,
        `There is no step ${quote(step)}.`,
        suggest(step, ids.slice(0, index).filter(Boolean), 'earlier steps'),
      ),
    ];
  }
  if (position === index) return [problem(at, 'A step cannot refer to itself.', 'Name an earlier step.')];
  if (position > index) {
    const message = `This is a forward reference: the step ${quote(step)} comes later.`;
    return [problem(at, message, `Move ${quote(step)} above this step, or name an earlier one.`)];
  }
  const output = tools[position]?.output;
  const found = output && follow(shapeOf(output, 'output'), path);
  return found && 'message' in found ? [problem(at, `The result of ${step} ${found.message}.`, found.remedy)] : [];
}

function checkExpression({ at, kind, references }: Expression, base: Path, place: StepInPlan): Problem[] {
  const problems = references.flatMap((reference) => checkReference(reference, [...base, ...at], place));
  if (problems.length > 0) return problems;
  const typeAt = (schema: z.ZodType | undefined, io: 'input' | 'output', path: string[]): string | undefined => {
    const found = schema && follow(shapeOf(schema, io), path);
    return found && 'type' in found ? found.type?.replace('integer', 'number') : undefined;
  };
  const [first] = references;
  const source = first && place.tools[place.ids.indexOf(first.step)]?.output;
  const given = kind === '$text' ? 'string' : typeAt(source, 'output', first?.path ?? []);
  const wanted = typeAt(place.tools[place.index]?.input, 'input', at);
  if (given === undefined || wanted === undefined || given === wanted) return [];
  const message = `Expected ${describeKind(wanted)}, but this ${kind} gives ${describeKind(given)}.`;
  const remedy = wanted === 'string' ? 'Use { $text: "{{…}}" } to make text of it.' : 'Refer to a value of that type.';
  return [problem([...base, ...at], message, remedy)];
}
