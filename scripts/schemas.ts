// Writes the JSON Schemas that editors use. A test fails if they are out of date.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { planSchema } from '../core/plan/schema.ts';
import { policySchema } from '../core/policy/schema.ts';

const published = (title: string, schema: z.ZodType): object => ({
  title,
  ...z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any', target: 'draft-7' }),
});

export const SCHEMAS: Record<string, object> = {
  plan: published('A Belayer plan', planSchema),
  policy: published('A Belayer policy', policySchema),
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const [name, schema] of Object.entries(SCHEMAS)) {
    writeFileSync(new URL(`../schemas/${name}.json`, import.meta.url), `${JSON.stringify(schema, null, 2)}\n`);
  }
}
