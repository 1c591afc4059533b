import { quote, suggest } from '../../core/errors/problem.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { clientFor } from '../connect/connection.ts';
import type { ClientOptions } from '../options/command.ts';
import { show, showList } from '../process/output.ts';
import { blocks, heading } from '../render/layout.ts';
import { toolListLines } from '../render/lists.ts';
import { parameterLines } from '../render/values.ts';

export async function tools(options: ClientOptions, name: string | undefined): Promise<void> {
  const page = await (await clientFor(options)).tools();
  if (name === undefined) return showList(options, page, 'The config has no tools.', toolListLines);
  const names = page.items.map((each) => each.name);
  const tool = page.items.find((each) => each.name === name);
  if (tool === undefined) refuse('not_found', `There is no tool ${quote(name)}.`, suggest(name, names, 'tools'));
  show(options, tool, () =>
    blocks(
      toolListLines([tool]),
      [heading('Input'), ...parameterLines(tool.input_schema)],
      tool.output_schema ? [heading('Output'), ...parameterLines(tool.output_schema)] : [],
    ),
  );
}
