import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import type { Planning } from 'belayer';
import { modelPlanner } from 'belayer/planners/model';
import { expect, test, vi } from 'vitest';
import type { CheckedPlan } from '../../core/plan/check.ts';
import { writePlan } from '../../core/planner/write.ts';
import { startModel } from '../support/model.ts';

const PLAN = { steps: [{ tool: 'notes.add', parameters: { text: '{a}' } }] };
const JSON_PLAN = JSON.stringify(PLAN);

const planning = (): Planning => ({
  task: 'T',
  user: 'ann',
  session: 'S',
  goal: 'Note it',
  now: '2026-01-01T00:00:00Z',
  tools: [],
  setback: null,
  mistakes: [],
  signal: new AbortController().signal,
});

test.each([
  `Here you are:\n\`\`\`json\n${JSON_PLAN}\n\`\`\`\nUse {it} well.`,
  `<think>Perhaps {"cannot": "no"}</think>\n${JSON_PLAN}`,
  `{"plan": ${JSON_PLAN}}`,
])('the plan is found in %j', async (reply) => {
  const { url } = await startModel(reply);
  expect(await modelPlanner({ url, model: 'm' }).plan(planning())).toEqual({ plan: PLAN });
});

test("each kind of provider is called in its own protocol, with its key and the operator's instructions", async () => {
  const { url, requests } = await startModel(PLAN);
  const instructions = 'Notes are in French.';
  const own = createOpenAICompatible({ name: 'own', baseURL: url, apiKey: 'k3' })('m');
  for (const options of [
    { url, model: 'm', apiKey: 'k1' },
    { url, model: 'claude-sonnet-4-5', apiKey: 'k2', provider: 'anthropic' as const },
    { model: own },
  ]) {
    expect(await modelPlanner({ ...options, instructions }).plan(planning())).toEqual({ plan: PLAN });
  }
  expect(requests.map(({ url: path, headers }) => [path, headers.authorization ?? headers['x-api-key']])).toEqual([
    ['/v1/chat/completions', 'Bearer k1'],
    ['/v1/messages', 'k2'],
    ['/v1/chat/completions', 'Bearer k3'],
  ]);
  expect(requests.filter(({ body }) => body.includes(instructions))).toHaveLength(3);
});

test.each([
  ['gpt-5', 'max_completion_tokens', 3],
  ['mistral-large', 'max_tokens', 2],
])('%s is given its limit as %s, and a refusal is remembered', async (model, name, count) => {
  const { url, asked, requests } = await startModel(PLAN);
  const planner = modelPlanner({ url, model, maxOutputTokens: 500 });
  for (let i = 0; i < 2; i++) expect(await planner.plan(planning())).toEqual({ plan: PLAN });
  expect(asked).toMatchObject([{ [name]: 500 }, { [name]: 500 }]);
  expect(requests).toHaveLength(count);
});

test('a number that would be rounded goes back to the model, which may then quote it', async () => {
  const written = (id: string) => `{"steps": [{"tool": "notes.remove", "parameters": {"id": ${id}}}]}`;
  const { url, asked } = await startModel(written('9007199254740993'), written('"9007199254740993"'));
  const planner = modelPlanner({ url, model: 'm' });
  const judge = vi.fn<Parameters<typeof writePlan>[1]>(async () => ({ ok: true, value: {} as CheckedPlan }));
  await writePlan((mistakes) => planner.plan({ ...planning(), mistakes }), judge, 1);
  expect(asked[1]?.text).toMatch(/9007199254740993.*cannot be held exactly/);
  expect(judge.mock.calls).toEqual([[JSON.parse(written('"9007199254740993"'))]]);
});

test('a model with no address is refused, and never sent to a default one', () => {
  expect(() => modelPlanner({ model: 'gpt' })).toThrow("url: The model's address is missing.");
});
