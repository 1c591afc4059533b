import { z } from 'zod';
import type { JsonObject } from '../../../core/json.ts';

/** Where zod cannot express a schema, the server is left to check the call. */
function checkerOf(schema: JsonObject): z.ZodType {
  try {
    return z.fromJSONSchema(schema, { registry: z.registry() });
  } catch {
    return z.unknown();
  }
}

/** Checks parameters without changing them, and describes itself with the server's own JSON Schema. */
export function inputOf({ id: _id, ...schema }: JsonObject): z.ZodType<JsonObject> {
  const checker = checkerOf(schema);
  return z
    .unknown()
    .check(({ value, issues }) => {
      const found = checker.safeParse(value, { reportInput: true }).error?.issues ?? [];
      issues.push(...(found as z.core.$ZodRawIssue[]));
    })
    .meta(schema) as z.ZodType<JsonObject>;
}
