export { defineConfig, type TypedConfig } from './core/config/define.ts';
export type { Config } from './core/config/settings.ts';
export type { Json, JsonObject } from './core/values/json.ts';
export type { Money } from './core/values/money.ts';
export type { Channel, ChannelContext, Notice, NoticeKind, TaskEnd } from './core/channel/types.ts';
export type { Plan } from './core/plan/schema.ts';
export { defineRecipe } from './core/planner/define.ts';
export type { Planner, Planning, Proposal, Recipe, RecipeContext } from './core/planner/types.ts';
export type { PolicyInput as Policy } from './core/policy/schema.ts';
export { accepted, type Accepted } from './core/tool/accepted.ts';
export { defineTool } from './core/tool/define.ts';
export { NotApplied } from './core/tool/not-applied.ts';
export type {
  Effect,
  Facts,
  Flag,
  FollowUp,
  Pack,
  Preview,
  Reconciled,
  Tier,
  Tool,
  ToolContext,
  ToolOf,
} from './core/tool/types.ts';
