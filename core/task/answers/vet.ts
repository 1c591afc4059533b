// Checks a decision or an event against the tools' schemas, whose code must not run inside a transaction.
import { z } from 'zod';
import { problem, type Problem } from '../../errors/problem.ts';
import { maskText, secretValues } from '../../mask/mask.ts';
import { findExpressions, formatReference, substitute, type Reference } from '../../plan/references.ts';
import { toolOf, type Catalogue } from '../../tool/catalogue.ts';
import { checkPartly } from '../../tool/parameters.ts';
import { waitTool } from '../../tool/wait.ts';
import { distinct, isJsonObject, valueAt, type Json } from '../../values/json.ts';
import { listed } from '../../values/prose.ts';
import type { DecideCommand, EventCommand } from '../commands.ts';
import { conditionOf } from '../content/references.ts';
import { givenSecrets, secretsOf } from '../content/secrets.ts';
import { readable, sourceOf } from '../content/sources.ts';
import { dependenciesOf, stepAt } from '../focus.ts';
import { callsAsked } from '../items/subjects.ts';
import { isOpen } from '../moves.ts';
import { itemAround, nameOf, pagesOf, withStep } from '../pages.ts';
import { itemsNamed } from '../sets/answers.ts';
import type { Step, Task } from '../types.ts';
import { readersOf, takerOf } from '../waits/event-data.ts';
import { vetEdit } from './vet-edit.ts';

const MOST_PROBLEMS = 20;
const FOR_EACH = { name: 'for_each', input: z.object({ for_each: z.array(z.unknown()) }) };

/** A command that can bring values for a tool. */
export type Vettable = DecideCommand | EventCommand;

export function needsVetting(command: Vettable): boolean {
  if (command.type === 'event') return true;
  const { decision } = command;
  return (decision.action === 'edit' && !decision.leave_out) || decision.action === 'applied';
}

export function vet(catalogue: Catalogue, task: Task, command: Vettable): Promise<Vettable> {
  return command.type === 'event' ? vetEvent(catalogue, task, command) : vetDecision(catalogue, task, command);
}

async function vetEvent(catalogue: Catalogue, task: Task, command: EventCommand): Promise<EventCommand> {
  const { name, data = null } = command;
  const taker = takerOf(task, name);
  if (!taker) return command;
  const problems: Problem[] = [];
  for (const later of readersOf(task, taker, data).running) {
    const wrong = await misfitsIn(catalogue, task, later, taker.id, { data });
    problems.push(...wrong.map((message) => problem(['data'], message, 'Correct that value.')));
  }
  return { ...command, misfits: { taker: taker.index, problems: problems.slice(0, MOST_PROBLEMS) } };
}

/** A request never changes, so what holds here still holds if the request is still open when it is decided. */
async function vetDecision(catalogue: Catalogue, task: Task, command: DecideCommand): Promise<DecideCommand> {
  const { request } = task;
  if (request?.id !== command.request) return command;
  if (command.decision.action === 'edit')
    return { ...command, edit: await vetEdit(catalogue, task, request, command.decision) };
  if (request.phase !== 'apply') return command;
  const { result, items: keys } = command.decision;
  const about = stepAt(task, request.steps[0] ?? 0);
  const items = pagesOf(task, about) && itemsNamed(task, request.kind, about, keys);
  const steps = Array.isArray(items) ? items.flatMap((item) => callsAsked(request.kind, item)) : [about];
  const misfits: Problem[] = [];
  for (const step of steps) misfits.push(...(await misfitsOf(catalogue, task, step, result ?? step.result)));
  return { ...command, misfits: misfits.slice(0, MOST_PROBLEMS) };
}

/** Why the steps that are still to come could not go on from this result. */
export async function misfitsOf(
  catalogue: Catalogue,
  task: Task,
  step: Step,
  result: Json | undefined,
): Promise<Problem[]> {
  const remedy = 'Give the result that the call had. If it cannot be had, cancel the task, and then answer.';
  const misfit = (message: string): Problem => problem(['result'], message, remedy);
  const problems: Problem[] = [];
  const name = nameOf(step);
  for (const later of stillToRun(task, step, result).filter(({ refers }) => refers.includes(name))) {
    if (result === undefined) return [misfit(`The step ${later.id} refers to the result, and none was given.`)];
    problems.push(...(await misfitsIn(catalogue, task, later, name, result)).map(misfit));
  }
  return problems.slice(0, MOST_PROBLEMS);
}

/** Why the step `later` could not go on from this result of the step `name`. */
async function misfitsIn(catalogue: Catalogue, task: Task, later: Step, name: string, result: Json): Promise<string[]> {
  const { expressions } = findExpressions(later.literal ? {} : later.parameters);
  const references = expressions.flatMap((each) => each.references);
  const own = references.filter(({ step }) => step === name);
  const missing = distinct(own.filter(({ path }) => valueAt(result, path) === undefined).map(formatReference));
  if (missing.length > 0) return [`The step ${later.id} refers to ${listed(missing, 5)}, which this lacks.`];
  const tool = later.wait ? waitTool : later.tool === 'for_each' ? FOR_EACH : toolOf(catalogue, later.tool);
  if (!tool || own.length === 0) return [];

  const done = distinct(references.map(({ step }) => step)).flatMap((id) => {
    const source = readable(task, later, id);
    return id !== name && source?.state === 'done' ? [{ id, source }] : [];
  });
  const others = new Map(done.map(({ id, source }) => [id, source.result]));
  const secrets = [...givenSecrets(later), ...done.flatMap(({ source }) => secretsOf(source))];
  const faultsWith = async (results: Map<string, Json | undefined>): Promise<string[]> => {
    const valueOf = ({ step, path }: Reference): Json | undefined => valueAt(results.get(step), path);
    // A reference whose value is not known stays a reference.
    const parameters = substitute(later.parameters, (reference) => {
      const value = valueOf(reference);
      return value === undefined ? { $ref: formatReference(reference) } : value;
    });
    if (!isJsonObject(parameters)) return [];
    const unknown = expressions.filter((each) => each.references.some((one) => valueOf(one) === undefined));
    const fields = later.traits.sensitive;
    // A schema's own message may quote the value.
    const hidden = { fields, values: [...secrets, ...secretValues(parameters, { fields })] };
    return (await checkPartly(tool, parameters, unknown, [])).map(({ path, message }) =>
      maskText(`It does not fit ${path} of the step ${later.id}. ${message}`, hidden),
    );
  };
  // What is wrong without this result is no fault of it, and no other result could mend that.
  const anyway = await faultsWith(others);
  return (await faultsWith(new Map([...others, [name, result]]))).filter((fault) => !anyway.includes(fault));
}

/** The open steps, without those that are sure to be skipped once this step is done with this result. */
function stillToRun(task: Task, step: Step, result: Json | undefined): Step[] {
  const withResult = { ...step, result };
  const item = itemAround(task, step);
  const settled = item
    ? { ...task, items: withStep(task.items, withResult) }
    : { ...task, steps: task.steps.with(step.index, withResult) };
  const mayBeDone = new Set([step.index]);
  const isLost = (source: Step | undefined): boolean =>
    !source || (source.state !== 'done' && !mayBeDone.has(source.index));
  return (item ?? task.steps).filter(isOpen).filter((later) => {
    const isSkipped =
      dependenciesOf(later).some((id) => isLost(sourceOf(task, later, id))) ||
      conditionOf(settled, later)?.state === 'skipped';
    if (!isSkipped) mayBeDone.add(later.index);
    return !isSkipped;
  });
}
