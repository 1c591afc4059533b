import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs } from 'ai';
import { aiTools } from 'belayer/ai-sdk';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { startModel, type Asked } from '../support/model.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { effects, requestOf, tools } from './shop.ts';

let stack: Stack;
beforeAll(async () => {
  stack = await startStack({ tools, policy: { agents: { bot: { tools: ['orders.*'], user: 'ann' } } } });
});
afterAll(() => stack.stop());
beforeEach(() => void effects.splice(0));

const credit = (cents: number, id?: string) => ({ call: 'orders_credit', input: { order: 'O1', cents }, id });
const lastSaid = ({ messages }: Asked) => JSON.stringify(messages.at(-1)?.content);

test.each(['ai-sdk', 'langchain', 'openai-agents'])(
  'the %s example waits at each gate, and tells its model the outcome',
  async (name) => {
    const model = await startModel(credit(900), credit(100), 'Credited.');
    const env = { BELAYER_URL: stack.url, BELAYER_TOKEN: 'token-of-bot', MODEL_URL: model.url, MODEL: 'scripted' };
    const example = promisify(execFile)(
      process.execPath,
      ['--import', 'tsx', `examples/agents/${name}.ts`, 'Credit O1'],
      { env },
    );
    const ann = stack.as('ann');
    for (const decision of [{ action: 'reject', reason: 'Too generous' }, { action: 'approve' }] as const) {
      const opened = vi.waitUntil(async () => (await ann.requests({ status: 'open' })).items[0], { timeout: 90_000 });
      const request = await Promise.race([opened, example.then(({ stdout }) => Promise.reject(new Error(stdout)))]);
      expect(effects).toEqual([]);
      await ann.decide(request.id, decision);
    }
    expect([(await example).stdout, effects]).toEqual(['Credited.\n', ['credit O1 100']]);
    expect(model.asked[0]?.tools?.map((tool) => tool.function.name)).not.toContain('mail_send');
    expect(model.asked.slice(1).map(lastSaid)).toEqual([
      expect.stringMatching(/refused.*Too generous/),
      expect.stringContaining('done'),
    ]);
  },
);

test("the AI SDK adapter keys a task by the tool call's id, so neither a repeat nor a replay acts twice", async () => {
  const ann = stack.as('ann');
  async function converse(...script: Parameters<typeof startModel>) {
    const model = await startModel(...script);
    const provider = createOpenAICompatible({ name: 'scripted', baseURL: model.url });
    const offered = await aiTools(stack.as('bot'), { wait: '0s' });
    await generateText({ model: provider('m'), tools: offered, stopWhen: stepCountIs(5), prompt: 'Credit O1' });
    return model.asked.slice(1).map(lastSaid);
  }
  const approveThenRepeat = async () => {
    await ann.decide((await requestOf(ann, 'call_a', 'confirm')).id, { action: 'approve' });
    await ann.waitForEnd('call_a');
    return credit(100, 'call_b');
  };
  const wrong = { call: 'orders_credit', input: { order: 'O1' } };
  expect(await converse(wrong, credit(100, 'call_a'), approveThenRepeat, 'Done.')).toEqual([
    expect.stringContaining('parameters.cents: This is required'),
    expect.stringContaining('pending'),
    expect.stringMatching(/done.*call_a/),
  ]);
  expect(await converse(credit(100, 'call_a'), 'Done.')).toEqual([expect.stringMatching(/done.*call_a/)]);
  expect(await converse(credit(2 ** 80, 'call_c'), 'Done.')).toEqual([expect.stringMatching(/refused.*held exactly/)]);
  expect(effects).toEqual(['credit O1 100']);
});

test("a service gives the user's words with each call, a repeat after more of them joins its task, and an agent cannot", async () => {
  const typed = ['Give order O1 a credit of 2.00 USD.'];
  const creditFor = async (principal: string, terms: object) => {
    const options = { instruction: () => typed.join('\n'), wait: '0s', ...terms };
    const { orders_credit: tool } = await aiTools(stack.as(principal), options);
    return (toolCallId: string) => tool!.execute!({ order: 'O1', cents: 200 }, { toolCallId, messages: [] });
  };
  const give = await creditFor('shop', { agent: 'bot' });
  await give('told');
  expect(await requestOf(stack.as('ann'), 'told', 'confirm')).toMatchObject({ instruction: typed[0], user: 'ann' });
  typed.push('Is it done?');
  expect(await give('again')).toMatchObject({ status: 'pending', task: 'told' });
  await expect((await creditFor('bot', {}))('own')).rejects.toThrow('An agent cannot say what its user asked for.');
  typed.push('x'.repeat(20_000));
  await expect((await creditFor('shop', {}))('long')).rejects.toThrow('over the limit of 20,000 characters');
});
