import { shapeOf, traitsOf } from '../catalogue.ts';
import type { Tool } from '../tool/types.ts';
import type { Planning } from './types.ts';

/** What a planner is told of tools. */
export function offered(tools: Iterable<Tool>): Planning['tools'] {
  return [...tools].map((tool) => ({
    name: tool.name,
    description: tool.description,
    effect: tool.effect,
    tier: traitsOf(tool).tier,
    input_schema: shapeOf(tool.input, 'input'),
    output_schema: tool.output ? shapeOf(tool.output, 'output') : null,
  }));
}
