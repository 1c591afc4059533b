import { z } from 'zod';
import { isObject, type Json, type JsonObject } from './json.ts';

// These do not look inside: input is bounded and made plain JSON once, where it enters (see plan/bounds.ts).

export const jsonSchema: z.ZodType<Json, unknown> = z
  .unknown()
  .refine((value) => value !== undefined, 'This is required but missing.\nAdd a value.') as z.ZodType<Json>;

export const jsonObjectSchema = z
  .unknown()
  .refine(isObject, 'Expected an object.\nWrite names and values, such as { order: O1 }.')
  .meta({ type: 'object' }) as z.ZodType<JsonObject, Record<string, unknown>>;
