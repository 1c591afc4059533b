import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs } from 'ai';
import { aiTools } from 'belayer/ai-sdk';
import { connect } from 'belayer/client';
import { setting } from './call.ts';

const belayer = connect({ url: setting('BELAYER_URL'), token: setting('BELAYER_TOKEN') });
const provider = createOpenAICompatible({
  name: 'model',
  baseURL: setting('MODEL_URL'),
  apiKey: process.env.MODEL_KEY,
});

const { text } = await generateText({
  model: provider(setting('MODEL')),
  tools: await aiTools(belayer, { conversation: crypto.randomUUID(), wait: '5m' }),
  stopWhen: stepCountIs(10),
  prompt: process.argv.slice(2).join(' '),
});
console.log(text);
