import { z } from 'zod';
import { check, strictObject } from '../errors/problem.ts';
import { orRefuse } from '../errors/refusal.ts';
import { functionSchema, zodSchema } from '../tool/define.ts';
import { parseDuration, positiveDurationSchema } from '../values/duration.ts';
import type { Planner, Recipe } from './types.ts';

export const recipeSchema = strictObject({
  name: z.string().regex(/^[A-Za-z][\w.-]{0,127}$/, 'This is not a recipe name.\nUse letters, digits and . _ -'),
  description: z.string().optional(),
  input: zodSchema,
  plan: functionSchema,
});

const count = z.int().min(0).max(10).optional();
export const plannerBounds = { maxRepairs: count, maxReplans: count, timeout: positiveDurationSchema.optional() };

/** Not strict: a planner may be an instance of a class, with fields of its own. */
export const plannerSchema = z.object({ plan: functionSchema, ...plannerBounds });

interface Bounds {
  repairs: number;
  replans: number;
  timeoutMs: number;
}

export function boundsOf({ maxRepairs = 2, maxReplans = 2, timeout = '' }: Planner): Bounds {
  return { repairs: maxRepairs, replans: maxReplans, timeoutMs: parseDuration(timeout) ?? 300_000 };
}

/** Types a recipe's `plan` from its `input` schema, and throws if the definition has problems. */
export function defineRecipe<Input, const Name extends string = string, Given = unknown>(
  recipe: Recipe<Input, Name, Given>,
): Recipe<Input, Name, Given> {
  orRefuse(check(recipeSchema, recipe), 'invalid_config', `The recipe ${recipe.name}`);
  return recipe;
}
