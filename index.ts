export { defineConfig, type Config } from './core/config.ts';
export type { Json, JsonObject } from './core/json.ts';
export type { Money } from './core/money.ts';
export type { Plan } from './core/plan/schema.ts';
export type { PolicyInput as Policy } from './core/policy/schema.ts';
export { defineTool } from './core/tool/define.ts';
export { NotApplied } from './core/tool/not-applied.ts';
export type { Effect, Facts, Flag, FollowUp, Preview, Reconciled, Tier, Tool, ToolContext } from './core/tool/types.ts';
