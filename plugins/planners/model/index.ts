import type { LanguageModel } from 'ai';
import { z } from 'zod';
import { check, strictObject } from '../../../core/errors/problem.ts';
import { orRefuse } from '../../../core/errors/refusal.ts';
import { plannerBounds } from '../../../core/planner/define.ts';
import type { Planner, Planning } from '../../../core/planner/types.ts';
import { isObject } from '../../../core/values/json.ts';
import { loadPeers } from '../../common/peer.ts';
import { conversation, systemPrompt } from './prompt.ts';
import { proposalIn } from './reply.ts';

export interface ModelPlannerOptions extends Omit<Planner, 'plan'> {
  /** A model's name at `url` or `provider`, or any AI SDK model. */
  model: LanguageModel;
  /** Default `openai-compatible`, which needs `url`. */
  provider?: 'openai-compatible' | 'anthropic';
  /** Such as `http://localhost:11434/v1`. */
  url?: string | undefined;
  /** For Anthropic, default `ANTHROPIC_API_KEY`. */
  apiKey?: string | undefined;
  /** Added to the prompt: what the model should know of your business. */
  instructions?: string;
  /** Default: the model's own. */
  temperature?: number;
  /** Default 8192. */
  maxOutputTokens?: number;
  /** How many rate limits or outages in a row are waited out. Default 5. */
  maxRetries?: number;
}

const SUBJECT = 'The model planner';

const optionsSchema = strictObject({
  model: z.custom<LanguageModel>((value) => (typeof value === 'string' ? value !== '' : isObject(value)), {
    error: "A model is needed here.\nGive its name, or an AI SDK provider's model.",
  }),
  provider: z.enum(['openai-compatible', 'anthropic']).default('openai-compatible'),
  url: z
    .url({ protocol: /^https?$/, error: 'This is not an address.\nWrite one such as http://localhost:11434/v1.' })
    .optional(),
  apiKey: z.string().optional(),
  instructions: z.string().optional(),
  temperature: z.number().min(0).optional(),
  maxOutputTokens: z.int().positive().default(8192),
  maxRetries: z.int().min(0).default(5),
  ...plannerBounds,
}).refine(({ model, provider, url }) => typeof model !== 'string' || provider === 'anthropic' || url !== undefined, {
  path: ['url'],
  error: "The model's address is missing.\nGive `url`, or `provider: 'anthropic'`.",
});
type Settings = z.output<typeof optionsSchema>;

/**
 * OpenAI's reasoning models refuse `max_tokens`, and other endpoints refuse or ignore its successor. Neither a model's
 * name nor its address tells which it is, so the older name is sent until an endpoint's refusal asks for the newer.
 */
type LimitName = 'max_tokens' | 'max_completion_tokens';

async function load({ model, provider, url, apiKey }: Settings, limitName: LimitName): Promise<LanguageModel> {
  if (typeof model !== 'string') return model;
  if (provider === 'anthropic') {
    const sdk = await loadPeers(SUBJECT, ['ai@6', '@ai-sdk/anthropic@3'], () => import('@ai-sdk/anthropic'));
    return sdk.createAnthropic({ baseURL: url, apiKey })(model);
  }
  const sdk = await loadPeers(
    SUBJECT,
    ['ai@6', '@ai-sdk/openai-compatible@2'],
    () => import('@ai-sdk/openai-compatible'),
  );
  const transformRequestBody = ({ max_tokens: limit, ...body }: Record<string, unknown>): Record<string, unknown> => ({
    ...body,
    [limitName]: limit,
  });
  return sdk.createOpenAICompatible({ name: 'model', baseURL: url ?? '', apiKey, transformRequestBody })(model);
}

/** Plans with a language model. It asks for plain text, which every endpoint can give, and Belayer checks the rest. */
export function modelPlanner(options: ModelPlannerOptions): Planner {
  const settings = orRefuse(check(optionsSchema, options), 'invalid_config', SUBJECT);
  const { instructions, temperature, maxOutputTokens, maxRetries } = settings;
  let limitName: LimitName = 'max_tokens';

  async function ask(planning: Planning): Promise<{ text: string; finishReason: string }> {
    const sentAs = limitName;
    const model = await load(settings, sentAs);
    const { generateText } = await loadPeers(SUBJECT, ['ai@6'], () => import('ai'));
    try {
      return await generateText({
        model,
        system: systemPrompt(planning, instructions),
        messages: conversation(planning),
        temperature,
        maxOutputTokens,
        maxRetries,
        abortSignal: planning.signal,
      });
    } catch (error) {
      if (sentAs !== 'max_tokens' || !/\bmax_tokens\b.*\bmax_completion_tokens\b/.test(String(error))) throw error;
      limitName = 'max_completion_tokens';
      return ask(planning);
    }
  }

  return {
    maxRepairs: options.maxRepairs,
    maxReplans: options.maxReplans,
    timeout: options.timeout,
    async plan(planning) {
      const { text, finishReason } = await ask(planning);
      if (finishReason === 'length') {
        throw new Error(`The model's answer was cut off at ${maxOutputTokens} tokens. Raise maxOutputTokens.`);
      }
      return proposalIn(text);
    },
  };
}
