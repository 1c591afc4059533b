import { z } from 'zod';
import { strictObject } from '../../../core/errors/problem.ts';
import { functionSchema } from '../../../core/tool/define.ts';
import type { Preview, Reconciled, Tool, ToolContext } from '../../../core/tool/types.ts';
import type { Json, JsonObject } from '../../../core/values/json.ts';

/** What an imported tool gives: the server's answer, in MCP's own shape. */
export interface McpResult {
  content: JsonObject[];
  structuredContent?: Json;
}

export interface McpContext extends ToolContext {
  /** Calls a tool of the same server by its own name, with no gate. */
  call(this: void, tool: string, parameters: JsonObject): Promise<McpResult>;
}

type Own = 'name' | 'input' | 'output' | 'apply' | 'preview' | 'undo' | 'reconcile' | 'version' | 'close';

/** What the operator knows of one tool. The fields are those of `defineTool`. */
export interface McpClassification extends Partial<Omit<Tool<JsonObject, McpResult>, Own>> {
  preview?(this: void, parameters: JsonObject, context: McpContext): Preview | Promise<Preview>;
  /** Reads what the undo will need. It is stored before the call, and comes back as `context.saved`. */
  before?(this: void, parameters: JsonObject, context: McpContext): Json | Promise<Json>;
  undo?(this: void, parameters: JsonObject, result: McpResult, context: McpContext): unknown;
  reconcile?(
    this: void,
    parameters: JsonObject,
    context: McpContext,
  ): Reconciled<McpResult> | Promise<Reconciled<McpResult>>;
  /** Default: the server's `errors`. */
  errors?: 'unknown' | 'not_applied';
}

interface Common<Name> {
  /** What the tools' names begin with. */
  name: Name;
  /** By the server's own names. `false` leaves a tool out. A tool that is not listed is irreversible. */
  tools?: Record<string, McpClassification | false>;
  /** Believes `readOnlyHint` and `idempotentHint`. Default false. */
  trustAnnotations?: boolean;
  /** What an error from the server means. Default `unknown`, since MCP does not promise that nothing happened. */
  errors?: 'unknown' | 'not_applied';
  /** For each call. Default `30s`. */
  timeout?: string;
}

export type McpOptions<Name extends string = string> = Common<Name> &
  (
    | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
    | { url: string; headers?: Record<string, string> }
  );

const errors = z.enum(['unknown', 'not_applied']);

// The other fields are checked as those of any tool.
const classificationSchema = z.looseObject({
  preview: functionSchema.optional(),
  before: functionSchema.optional(),
  undo: functionSchema.optional(),
  reconcile: functionSchema.optional(),
  errors: errors.optional(),
});

export const optionsSchema = strictObject({
  name: z.string().regex(/^[A-Za-z][\w-]{0,31}$/, 'This is not a name.\nUse up to 32 letters, digits, _ and -'),
  command: z.string().min(1).optional(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
  cwd: z.string().optional(),
  url: z
    .url({ protocol: /^https?$/, error: 'This is not an address.\nWrite one such as https://example.com/mcp.' })
    .optional(),
  headers: z.record(z.string(), z.string()).default({}),
  tools: z
    .record(
      z.string(),
      z.preprocess((value) => (value === false ? null : value), classificationSchema.nullable()),
    )
    .default({}),
  trustAnnotations: z.boolean().default(false),
  errors: errors.default('unknown'),
  timeout: z.string().optional(),
}).refine(
  ({ command, url }) => (command === undefined) !== (url === undefined),
  'A server is either started or reached.\nGive `command` or `url`, and not both.',
);
export type Settings = z.output<typeof optionsSchema>;
