import type { ToolView } from '../api/views.ts';
import { shapeOf, traitsOf } from '../tool/catalogue.ts';
import type { Tool } from '../tool/types.ts';

export function toolView(tool: Tool): ToolView {
  const { effect, tier, undoable, idempotent } = traitsOf(tool);
  return {
    name: tool.name,
    description: tool.description,
    input_schema: shapeOf(tool.input, 'input'),
    output_schema: tool.output ? shapeOf(tool.output, 'output') : null,
    annotations: {
      readOnlyHint: effect === 'read',
      destructiveHint: effect === 'write' || effect === 'irreversible',
      idempotentHint: effect === 'read' || idempotent,
    },
    effect,
    side_effect_tier: tier,
    confirmation_required: tier >= 3,
    rollback_available: undoable,
    cost_estimate: tool.costEstimate ?? null,
    rate_limit: tool.rateLimit ?? null,
  };
}
