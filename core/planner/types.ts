import type { z } from 'zod';
import type { StepStatus } from '../api/parts.ts';
import type { ToolView } from '../api/views.ts';
import type { Problem } from '../errors/problem.ts';
import type { Plan } from '../plan/schema.ts';
import type { Json, JsonObject } from '../values/json.ts';

export interface RecipeContext {
  task: string;
  user: string;
  session: string;
  /** Aborts when the time for planning is up. */
  signal: AbortSignal;
}

/** Turns typed input into a plan. `Given` is what its `input` schema takes, and `Input` is what that makes of it. */
export interface Recipe<Input = unknown, Name extends string = string, Given = unknown> {
  name: Name;
  description?: string;
  input: z.ZodType<Input, Given>;
  /** Must change nothing. It may run again after a crash, but never once its plan is stored. */
  plan(input: Input, context: RecipeContext): Plan | Promise<Plan>;
}

/** A step of the plan so far. Secrets are masked. */
export interface PastStep {
  id: string;
  tool: string;
  parameters: JsonObject;
  /** What was first proposed, if a person has edited the parameters since. */
  edited_from: JsonObject | null;
  status: StepStatus;
  result: Json;
  /** Outsiders can write the result. */
  untrusted: boolean;
  /** Why it was refused, or how it failed. */
  message: string | null;
}

/** Why the remaining steps are planned again. */
export interface Setback {
  reason: 'rejected' | 'denied' | 'failed';
  message: string;
  instead: string | null;
  /** A new plan lists only what is still to do. It may refer to those of these that are `done`. */
  steps: PastStep[];
}

/** What a planner is asked. */
export interface Planning extends RecipeContext {
  goal: string;
  /** The time, in ISO 8601. */
  now: string;
  /** Only those that the requester may use. */
  tools: ToolView[];
  setback: Setback | null;
  /** Its earlier answers to this same question, oldest first, and what was wrong with each. */
  mistakes: { plan: Json; problems: Problem[] }[];
}

/** A plan, as data or as JSON text; or why there can be none. Neither is trusted. */
export type Proposal = { plan: unknown } | { cannot: string };

/** Turns a goal into a plan. */
export interface Planner {
  plan(planning: Planning): Proposal | Promise<Proposal>;
  /** How many times it is asked to correct a plan that has problems. Default 2. */
  maxRepairs?: number;
  /** How many times in a task it may plan again after a rejection, a denial or a failure. Default 2. */
  maxReplans?: number;
  /** For one plan, with its repairs. Default `5m`. */
  timeout?: string;
}
