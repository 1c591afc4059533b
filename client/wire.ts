// What the HTTP client and the server agree on, beyond the routes.
import { z } from 'zod';
import { problemSchema } from '../core/errors/problem.ts';
import { STATUS_OF, type Code, type Refusal } from '../core/errors/refusal.ts';

/** Says which program a request comes from, for the audit. */
export const VIA_HEADER = 'belayer-via';
export const VIAS = ['http', 'cli', 'inbox', 'mcp'] as const;
export type Via = (typeof VIAS)[number];

/** RFC 9457. */
export const problemDocumentSchema = z
  .object({
    title: z.string().describe("The status's name"),
    status: z.int(),
    code: z.enum(Object.keys(STATUS_OF) as [Code, ...Code[]]).describe('Stable: test this, not the text'),
    detail: z.string().describe('The cause'),
    remedy: z.string(),
    problems: z.array(problemSchema).optional(),
    decided_by: z.string().optional().describe('With `already_decided`: who settled the request'),
    action: z.string().optional().describe('With `already_decided`: how'),
  })
  .meta({ id: 'ProblemDocument' });
export type ProblemDocument = z.output<typeof problemDocumentSchema>;

// A newer server may know more codes.
const receivedSchema = problemDocumentSchema.extend({ code: z.string() });

/** Undefined if the value is not one of Belayer's problem documents. */
export function refusalIn(value: unknown): Refusal | undefined {
  const parsed = receivedSchema.safeParse(value);
  if (!parsed.success) return undefined;
  const { title: _title, status: _status, code, detail, ...rest } = parsed.data;
  return { code: code as Code, message: detail, ...rest };
}
