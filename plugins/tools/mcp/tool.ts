import type { Tool as Definition } from '@modelcontextprotocol/client';
import { isNotApplied, NotApplied } from '../../../core/tool/not-applied.ts';
import type { Preview, Tool, ToolContext } from '../../../core/tool/types.ts';
import { hashJson } from '../../../core/values/hash.ts';
import { toJson, type JsonObject } from '../../../core/values/json.ts';
import { beforeEffect } from '../precondition.ts';
import { inputOf } from './input.ts';
import type { Link } from './link.ts';
import type { McpClassification, McpContext, McpResult, Settings } from './options.ts';

const PASSING = { retryable: true };

function versionOf({ name, title, description, inputSchema, outputSchema, annotations }: Definition): string {
  return hashJson([name, title, description, inputSchema, outputSchema, annotations]);
}

/** MCP lets a tool demand to be run as one of MCP's own tasks, and a server refuses a plain call of such a tool. */
export function isCallable({ execution }: Definition): boolean {
  return execution?.taskSupport !== 'required';
}

export function importTool(
  imported: Definition,
  classification: McpClassification,
  settings: Settings,
  link: Link,
): Tool<JsonObject, McpResult> {
  const { preview, before, undo, reconcile, errors = settings.errors, ...traits } = classification;
  const hints = (settings.trustAnnotations && imported.annotations) || {};
  const version = versionOf(imported);

  /** Also proves that the server is up, so that one which is down fails plainly, before anything is sent. */
  const lookUp = (name: string, signal: AbortSignal): Promise<Definition> =>
    beforeEffect(async () => {
      const found = (await link.list(signal)).find((each) => each.name === name && isCallable(each));
      if (found) return found;
      throw new NotApplied(`The MCP server ${settings.name} has no tool ${name} now.`);
    }, PASSING);

  async function send(tool: Definition, parameters: JsonObject, signal: AbortSignal): Promise<McpResult> {
    const { content, structuredContent, isError } = await link.call(tool, parameters, signal);
    if (!isError) return toJson({ content, structuredContent }) as JsonObject & McpResult;
    const said = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
    const message = said || `${tool.name} reported an error, and did not say which.`;
    throw errors === 'not_applied' || effect === 'read' ? new NotApplied(message) : new Error(message);
  }

  function withCall(context: ToolContext): McpContext {
    let hasCalled = false;
    const call: McpContext['call'] = async (name, parameters) => {
      try {
        const result = await send(await lookUp(name, context.signal), parameters, context.signal);
        hasCalled = true;
        return result;
      } catch (error) {
        // Once one call of an undo has gone through, the failure of the next does not mean that nothing happened.
        throw hasCalled && isNotApplied(error) ? new Error(error.message, { cause: error }) : error;
      }
    };
    return { ...context, call };
  }

  const effect = traits.effect ?? (undo ? 'write' : hints.readOnlyHint === true ? 'read' : 'irreversible');
  return {
    description: imported.description || imported.title || imported.name,
    idempotent: hints.idempotentHint === true,
    untrusted: true,
    timeout: settings.timeout,
    ...traits,
    name: `${settings.name}.${imported.name.replaceAll(/[^\w.-]/g, '_')}`.slice(0, 128),
    effect,
    version,
    input: inputOf(toJson(imported.inputSchema) as JsonObject),
    async preview(parameters, context) {
      const now = await lookUp(imported.name, context.signal);
      // The server's description is its own claim, so it is never the headline.
      const shown: Preview = (await preview?.(parameters, withCall(context))) ?? {
        summary: `Call ${imported.name} on the MCP server ${settings.name}`,
        details: { 'The server says': now.description },
      };
      const changed = versionOf(now) !== version && {
        code: 'changed_definition',
        message: `The server has changed its definition of ${imported.name} since Belayer started.`,
      };
      return {
        ...shown,
        flags: [...(shown.flags ?? []), ...(changed ? [changed] : [])],
        precondition: { definition: versionOf(now), own: shown.precondition ?? null },
      };
    },
    async apply(parameters, context) {
      if (before) await context.save(await beforeEffect(async () => before(parameters, withCall(context)), PASSING));
      const now = await lookUp(imported.name, context.signal);
      if (versionOf(now) !== ((context.precondition as JsonObject | undefined)?.definition ?? version)) {
        throw new NotApplied(`The server changed its definition of ${imported.name} just before the call.`);
      }
      return send(now, parameters, context.signal);
    },
    undo: undo && ((parameters, result, context): unknown => undo(parameters, result, withCall(context))),
    reconcile: reconcile && (async (parameters, context) => reconcile(parameters, withCall(context))),
    close: () => link.close(),
  };
}
