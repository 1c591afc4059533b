import { ChatOpenAI } from '@langchain/openai';
import { connect } from 'belayer/client';
import { createAgent, tool, type ToolRuntime } from 'langchain';
import { guarded, plain, setting } from './call.ts';

const belayer = connect({ url: setting('BELAYER_URL'), token: setting('BELAYER_TOKEN') });
const conversation = crypto.randomUUID();

const tools = (await belayer.tools()).items.map(({ name, description, input_schema }) =>
  tool(
    (parameters: Record<string, unknown>, { toolCallId }: ToolRuntime) =>
      guarded(belayer, { id: `${conversation}:${toolCallId}`, tool: name, parameters }),
    { name: plain(name), description, schema: input_schema },
  ),
);

const model = new ChatOpenAI({
  model: setting('MODEL'),
  apiKey: process.env.MODEL_KEY ?? 'none',
  configuration: { baseURL: setting('MODEL_URL') },
});
const { messages } = await createAgent({ model, tools }).invoke({ messages: process.argv.slice(2).join(' ') });
console.log(messages.at(-1)?.text);
