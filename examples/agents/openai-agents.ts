import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from '@openai/agents';
import { connect } from 'belayer/client';
import { guarded, plain, setting } from './call.ts';

const belayer = connect({ url: setting('BELAYER_URL'), token: setting('BELAYER_TOKEN') });
const conversation = crypto.randomUUID();

const tools = (await belayer.tools()).items.map(({ name, description, input_schema }) =>
  tool({
    name: plain(name),
    description,
    strict: false,
    parameters: { type: 'object', properties: {}, required: [], additionalProperties: true, ...input_schema },
    execute: (parameters, _context, details) =>
      guarded(belayer, {
        id: `${conversation}:${details?.toolCall?.callId ?? crypto.randomUUID()}`,
        tool: name,
        parameters: parameters as Record<string, unknown>,
      }),
  }),
);

// Traces would carry the tools' parameters and results to OpenAI, whichever model is used.
setTracingDisabled(true);
const modelProvider = new OpenAIProvider({
  baseURL: setting('MODEL_URL'),
  apiKey: process.env.MODEL_KEY ?? 'none',
  useResponses: false,
});
const agent = new Agent({ name: 'Assistant', model: setting('MODEL'), tools });
const { finalOutput } = await new Runner({ modelProvider }).run(agent, process.argv.slice(2).join(' '));
console.log(finalOutput);
