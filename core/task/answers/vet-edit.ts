// Checks an edit's new parameters against the schema of each step's tool.
import { MAX_PROBLEMS, problem, type Checked, type Path, type Problem } from '../../errors/problem.ts';
import type { Request, StepEdit } from '../../stored/request.ts';
import { whyAbsent, type Catalogue } from '../../tool/catalogue.ts';
import { checkParameters } from '../../tool/parameters.ts';
import { leavesOf, mergePatch, type JsonObject } from '../../values/json.ts';
import type { DecideCommand } from '../commands.ts';
import { stepAt } from '../focus.ts';
import type { Step, Task } from '../types.ts';

interface Given {
  step?: string | undefined;
  parameters?: JsonObject | undefined;
}

const wrong = (path: Path, message: string, remedy: string): Checked<never> => ({
  ok: false,
  problems: [problem(path, message, remedy)],
});

export async function vetEdit(
  catalogue: Catalogue,
  task: Task,
  request: Request,
  { edits, step, parameters }: DecideCommand['decision'],
): Promise<Checked<StepEdit[]>> {
  const steps = request.steps.map((index) => stepAt(task, index));
  if (edits && (step ?? parameters) !== undefined)
    return wrong(['edits'], 'This comes with `step` or `parameters`.', 'Put the change of every step in `edits`.');
  if (edits && new Set(edits.map((each) => each.step)).size < edits.length)
    return wrong(['edits'], 'This names a step twice.', "Give all of a step's changes in one entry.");
  const given: Given[] = edits ?? [{ step, parameters }];
  const vetted: StepEdit[] = [];
  const problems: Problem[] = [];
  for (const [position, each] of given.entries()) {
    const checked = await vetStep(catalogue, steps, each, edits ? ['edits', position] : []);
    if (checked.ok) vetted.push(checked.value);
    else if (problems.push(...checked.problems) >= MAX_PROBLEMS) break;
  }
  return problems.length > 0
    ? { ok: false, problems: problems.slice(0, MAX_PROBLEMS) }
    : { ok: true, value: vetted.toSorted((a, b) => a.index - b.index) };
}

async function vetStep(
  catalogue: Catalogue,
  steps: readonly Step[],
  { step: id, parameters: patch }: Given,
  at: Path,
): Promise<Checked<StepEdit>> {
  const [stepPath, patchPath] = [
    [...at, 'step'],
    [...at, 'parameters'],
  ];
  const step = id === undefined && steps.length === 1 ? steps[0] : steps.find((each) => each.id === id);
  if (!step?.call)
    return wrong(stepPath, 'This names no step of the request.', `Give ${steps.map((each) => each.id).join(' or ')}.`);
  if (!patch) return wrong(patchPath, 'An edit needs parameters.', 'Give the values to change.');
  const tool = catalogue.get(step.tool);
  const why = tool ? undefined : whyAbsent(catalogue, step.tool);
  if (why) return wrong(stepPath, why, 'Make the edit once it is back.');
  if (!tool) return wrong(stepPath, `This process has no tool ${step.tool}.`, 'Give every process the same config.');
  const checked = await checkParameters(tool, mergePatch(step.call.parameters, patch), patchPath);
  return checked.ok
    ? { ok: true, value: { index: step.index, parameters: checked.value.stored, typed: leavesOf(patch) } }
    : checked;
}
