import { z } from 'zod';
import { check, problem, strictObject, type Path, type Problem } from '../errors/problem.ts';
import { BelayerError, invalid } from '../errors/refusal.ts';
import { durationSchema, positiveDurationSchema } from '../values/duration.ts';
import { isObject } from '../values/json.ts';
import { hostOf } from '../values/links.ts';
import { EFFECTS, type Tool } from './types.ts';

export const tierSchema = z.literal([1, 2, 3, 4]);

export const functionSchema = z.custom((value) => typeof value === 'function', {
  error: 'A function is needed here.\nWrite one.',
  abort: false,
});

export const zodSchema = z.custom((value) => isObject(value) && '_zod' in value, {
  error: 'A zod 4 schema is needed here.\nWrite one such as z.object({ order: z.string() }).',
  abort: false,
});

/** A name such as `api.example.com`, or `*.example.com` for every name below one. It gives the name as a URL spells it. */
export const hostPatternSchema = z.string().transform((text, context) => {
  const host = /^(\*\.(?=.+\..))?([\p{L}\p{N}_.-]+|\[[\da-f:.]+\])$/iu.test(text) ? hostOf(text) : undefined;
  if (host !== undefined) return host;
  context.addIssue('This is not a host.\nWrite a name alone, such as api.example.com or *.example.com.');
  return z.NEVER;
});

const toolSchema = strictObject({
  name: z
    .string()
    .regex(/^[A-Za-z][\w.-]{0,127}$/, 'This is not a tool name.\nUse letters, digits and . _ - as in orders.refund.')
    .refine((name) => name !== 'ask', '"ask" is the built-in question step.\nChoose another name.'),
  description: z.string().min(1),
  effect: z.enum(EFFECTS),
  input: zodSchema,
  output: zodSchema.optional(),
  tier: z
    .custom((value) => typeof value === 'function' || tierSchema.safeParse(value).success, {
      error: 'This is not a tier.\nGive 1, 2, 3 or 4, or a function that returns one.',
      abort: false,
    })
    .optional(),
  facts: functionSchema.optional(),
  preview: functionSchema.optional(),
  apply: functionSchema,
  undo: functionSchema.optional(),
  reconcile: functionSchema.optional(),
  followUp: functionSchema.optional(),
  timeout: positiveDurationSchema.optional(),
  settleAfter: durationSchema.optional(),
  pollEvery: positiveDurationSchema.optional(),
  finishWithin: positiveDurationSchema.optional(),
  concurrency: z.int().positive().optional(),
  cancelWindow: durationSchema.optional(),
  idempotent: z.boolean().optional(),
  untrusted: z.boolean().optional(),
  hosts: z.array(hostPatternSchema).optional(),
  sensitive: z.array(z.string()).optional(),
  costEstimate: z.string().optional(),
  category: z.string().optional(),
  service: z.string().optional(),
  rateLimit: strictObject({ max: z.int().positive(), per: positiveDurationSchema }).optional(),
  version: z.string().optional(),
  check: functionSchema.optional(),
  close: functionSchema.optional(),
});

export function toolProblems(tool: unknown, base: Path = []): Problem[] {
  const checked = check(toolSchema, tool, base);
  const problems = checked.ok ? [] : checked.problems;
  if (!isObject(tool)) return problems;
  const at = [...base, 'undo'];
  if (tool.effect === 'write' && tool.undo === undefined) {
    problems.push(problem(at, 'A write needs an undo.', 'Add one, or declare the effect "irreversible".'));
  }
  if ((tool.effect === 'irreversible' || tool.effect === 'read') && tool.undo !== undefined) {
    problems.push(problem(at, `The effect "${tool.effect}" has no undo.`, 'Remove it, or declare the effect "write".'));
  }
  return problems;
}

/** Types a tool's functions from its `input` schema, and throws if the definition has problems. */
export function defineTool<Input, Result, const Name extends string = string, Given = unknown, Output = unknown>(
  tool: Tool<Input, Result, Name, Given, Output>,
): Tool<Input, Result, Name, Given, Output> {
  const problems = toolProblems(tool);
  if (problems.length > 0) throw new BelayerError(invalid('invalid_config', `The tool ${tool.name}`, problems));
  return tool;
}

/** A flag, or just its message. */
export const flagInputSchema = z
  .union([z.string(), strictObject({ code: z.string().regex(/^[\w.-]{1,64}$/), message: z.string() })], {
    error: 'This is not a flag.\nGive text, or { code, message } with a one-word code.',
  })
  .transform((flag) => (typeof flag === 'string' ? { code: 'flagged', message: flag } : flag));
