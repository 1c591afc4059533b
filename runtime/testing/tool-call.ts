import { randomUUID } from 'node:crypto';
import { check, suggest } from '../../core/errors/problem.ts';
import { orRefuse, refuse } from '../../core/errors/refusal.ts';
import { traitsOf } from '../../core/tool/catalogue.ts';
import type { Facts, Preview, Reconciled, Tool, ToolContext } from '../../core/tool/types.ts';
import { toJson, type Json } from '../../core/values/json.ts';

/** One step's call, driven by hand. No policy, confirmation or retry stands between you and the tool. */
export interface ToolCall {
  facts(): Facts;
  /** Its precondition is passed on to the later phases, as that of an approved preview is. */
  preview(): Promise<Preview>;
  /** Previews first if that has not been done. Gives the result as JSON. */
  apply(): Promise<Json>;
  /** `result` defaults to what `apply` gave, or else to null. */
  undo(result?: Json): Promise<void>;
  reconcile(): Promise<Reconciled<unknown>>;
}

export interface ToolCallOptions extends Partial<
  Pick<ToolContext, 'task' | 'step' | 'user' | 'session' | 'idempotencyKey' | 'signal'>
> {
  /** Runs once `save` has stored its data. Throw here to stand for a worker that dies at that moment. */
  onSave?(data: Json): unknown;
}

/** The tool of that name in a pack. */
export function toolNamed(tools: readonly Tool[], name: string): Tool {
  const names = tools.map((tool) => tool.name);
  return tools[names.indexOf(name)] ?? refuse('not_found', `There is no tool ${name}.`, suggest(name, names, 'tools'));
}

/** Checks the parameters against the tool's schema, and gives each phase the context that a worker would. */
export function toolCall(tool: Tool, parameters: unknown, options: ToolCallOptions = {}): ToolCall {
  const input = orRefuse(check(tool.input, parameters), 'invalid_parameters', `The call of ${tool.name}`);
  const { task = 'test', step = 'step_1', user = 'tester', session = task, idempotencyKey = randomUUID() } = options;
  const { timeoutMs } = traitsOf(tool);
  let approved: Preview | undefined;
  let saved: Json | undefined;
  let result: Json = null;

  const ignore = (): void => {};
  const context = (key = idempotencyKey): ToolContext => ({
    task,
    step,
    user,
    session,
    idempotencyKey: key,
    signal: options.signal ?? AbortSignal.timeout(timeoutMs),
    precondition: approved?.precondition,
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    saved: structuredClone(saved),
    async save(data) {
      saved = toJson(data);
      await options.onSave?.(saved);
    },
  });
  const lacks = (phase: string): never =>
    refuse('bad_request', `The tool ${tool.name} has no ${phase}.`, 'Add one, or do not call it.');
  const preview = async (): Promise<Preview> =>
    (approved = (await tool.preview?.(input, context())) ?? { summary: tool.description });

  return {
    facts: () => tool.facts?.(input) ?? {},
    preview,
    async apply() {
      if (!approved) await preview();
      return (result = toJson((await tool.apply(input, context())) ?? null));
    },
    async undo(given = result) {
      if (!tool.undo) return lacks('undo');
      await tool.undo(input, given, context(`${idempotencyKey}:undo`));
    },
    reconcile: async () => (tool.reconcile ? tool.reconcile(input, context()) : lacks('reconcile')),
  };
}
