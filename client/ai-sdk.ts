import { dynamicTool, jsonSchema, type ToolSet } from 'ai';
import type { CallResult } from '../core/api/views.ts';
import { BelayerError } from '../core/errors/refusal.ts';
import type { Call } from '../core/plan/schema.ts';
import { INEXACT } from '../core/values/bounds.ts';
import type { Json, JsonObject } from '../core/values/json.ts';
import type { Routes } from './client.ts';
import { byPlainName } from './plain-names.ts';

export interface AiToolsOptions extends Pick<Call, 'user' | 'session' | 'agent' | 'wait'> {
  /** For a service: the user's own words. A function is asked at each call, so one set of tools serves a whole conversation. */
  instruction?: string | (() => string);
  /** Keeps conversations apart where the model's call ids are not unique, such as `call_0`. */
  conversation?: string;
  /** Called when a call is still waiting after `wait`, so that you can show its request. */
  onPending?(this: void, pending: CallResult): unknown;
}

/** What the model is told. */
export interface ToolOutcome extends Omit<CallResult, 'task'> {
  /** The task's id. Null if the call was refused before there was a task. */
  task: string | null;
}

const GO_ON = 'Tell the user that it is waiting. To go on waiting, repeat this call with the same input.';

const ROUNDED = 'A number in the input is too large to be held exactly.';

/** The AI SDK parses a model's arguments before a tool sees them, so the size of a number is all there is to go by. */
function mayBeRounded(value: Json): boolean {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return typeof value === 'object' && value !== null && Object.values(value).some(mayBeRounded);
}

async function taskIdOf(key: string): Promise<string> {
  if (/^[\w:@+-][\w.:@+-]{0,127}$/.test(key)) return key;
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', new TextEncoder().encode(key)));
  return [...digest].map((byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** The caller's tools, for `generateText` or an agent. Each call is a task, whose id is the tool call's. */
export async function aiTools(client: Pick<Routes, 'tools' | 'call'>, options: AiToolsOptions = {}): Promise<ToolSet> {
  const { conversation, onPending, instruction: words, ...terms } = options;
  // A model's repeat has a new call id, and must not put a second question to the person.
  const waiting = new Map<string, Pick<Call, 'instruction'> & { id: string }>();

  async function run(tool: string, parameters: Json, callId: string, signal?: AbortSignal): Promise<ToolOutcome> {
    if (mayBeRounded(parameters)) {
      return { status: 'refused', task: null, result: null, message: ROUNDED, instead: INEXACT.remedy };
    }
    const same = JSON.stringify([tool, parameters], inKeyOrder);
    const first = waiting.get(same) ?? {
      id: await taskIdOf(conversation === undefined ? callId : `${conversation}:${callId}`),
      instruction: typeof words === 'function' ? words() : words,
    };
    const { id } = first;
    try {
      const called = await client.call({ ...terms, ...first, tool, parameters: parameters as JsonObject }, signal);
      const { status, result, message, instead } = called;
      if (status === 'pending' || status === 'unknown') waiting.set(same, first);
      else waiting.delete(same);
      if (status === 'pending') await onPending?.(called);
      return { status, task: id, result, message, instead: status === 'pending' ? GO_ON : instead };
    } catch (error) {
      // The model can mend its own input, and not the instruction.
      if (
        error instanceof BelayerError &&
        error.status === 422 &&
        !error.problems.some(({ path }) => path === 'instruction')
      ) {
        return { status: 'refused', task: null, result: null, message: error.message, instead: error.remedy };
      }
      // The task may have been stored although no answer came.
      if (!(error instanceof BelayerError) || error.status >= 500) waiting.set(same, first);
      throw error;
    }
  }

  const tools = [...byPlainName((await client.tools()).items)].map(([name, tool]) => {
    const wrapped = dynamicTool({
      description: tool.description,
      inputSchema: jsonSchema(tool.input_schema),
      execute: (input, { toolCallId, abortSignal }) => run(tool.name, input as Json, toolCallId, abortSignal),
    });
    return [name, wrapped] as const;
  });
  return Object.fromEntries(tools);
}

function inKeyOrder(_key: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)));
}
