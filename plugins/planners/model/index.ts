import type { LanguageModel } from 'ai';
import { z } from 'zod';
import { isObject } from '../../../core/json.ts';
import { plannerBounds } from '../../../core/planner/define.ts';
import type { Planner } from '../../../core/planner/types.ts';
import { check, strictObject } from '../../../core/problem.ts';
import { orRefuse } from '../../../core/refusal.ts';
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

async function load({ model, provider, url, apiKey }: Settings): Promise<LanguageModel> {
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
  return sdk.createOpenAICompatible({ name: 'model', baseURL: url ?? '', apiKey })(model);
}

/** Plans with a language model. It asks for plain text, which every endpoint can give, and Belayer checks the rest. */
export function modelPlanner(options: ModelPlannerOptions): Planner {
  const settings = orRefuse(check(optionsSchema, options), 'invalid_config', SUBJECT);
  const { instructions, temperature, maxOutputTokens, maxRetries } = settings;
  return {
    maxRepairs: options.maxRepairs,
    maxReplans: options.maxReplans,
    timeout: options.timeout,
    async plan(planning) {
      const model = await load(settings);
      const { generateText } = await loadPeers(SUBJECT, ['ai@6'], () => import('ai'));
      const { text, finishReason } = await generateText({
        model,
        system: systemPrompt(planning, instructions),
        messages: conversation(planning),
        temperature,
        maxOutputTokens,
        maxRetries,
        abortSignal: planning.signal,
      });
      if (finishReason === 'length') {
        throw new Error(`The model's answer was cut off at ${maxOutputTokens} tokens. Raise maxOutputTokens.`);
      }
      return proposalIn(text);
    },
  };
}
