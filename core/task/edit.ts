import type { Catalogue } from '../catalogue.ts';
import { mergePatch } from '../json.ts';
import { checkParameters } from '../plan/parameters.ts';
import { problem, type Path } from '../problem.ts';
import type { DecideCommand } from './commands.ts';
import { stepAt } from './focus.ts';
import type { Task } from './types.ts';

/**
 * Checks an edit against its tool, whose code must not run inside a transaction.
 * A request never changes, so what holds here still holds if the request is still open when it is decided.
 */
export async function vetEdit(catalogue: Catalogue, task: Task, command: DecideCommand): Promise<DecideCommand> {
  const { action, parameters: patch, step: id } = command.decision;
  if (action !== 'edit' || task.request?.id !== command.request) return command;
  const wrong = (path: Path, message: string, remedy: string): DecideCommand => ({
    ...command,
    edit: { ok: false, problems: [problem(path, message, remedy)] },
  });
  const steps = task.request.steps.map((index) => stepAt(task, index));
  const step = id === undefined && steps.length === 1 ? steps[0] : steps.find((each) => each.id === id);
  if (!step?.call)
    return wrong(['step'], 'This names no step of the request.', `Give ${steps.map((each) => each.id).join(' or ')}.`);
  if (!patch) return wrong(['parameters'], 'An edit needs parameters.', 'Give the values to change.');
  const tool = catalogue.get(step.tool);
  if (!tool) return wrong(['step'], `This process has no tool ${step.tool}.`, 'Give every process the same config.');
  const checked = await checkParameters(tool, mergePatch(step.call.parameters, patch), ['parameters']);
  return {
    ...command,
    edit: checked.ok ? { ok: true, value: { index: step.index, parameters: checked.value.stored } } : checked,
  };
}
