import { afterAll, beforeAll, expect, test } from 'vitest';
import { z } from 'zod';
import { connect, definePlan, type TypedClient } from '../../client/index.ts';
import { defineConfig, defineRecipe, defineTool } from '../../index.ts';
import { startTestStack, type TestStack } from '../../runtime/testing/index.ts';

const notes: string[] = [];

const tools = [
  defineTool({
    name: 'orders.affected',
    description: 'List orders',
    effect: 'read',
    input: z.object({ most: z.int().default(2) }),
    apply: ({ most }) => ({ at: new Date(0), count: most, orders: [{ id: 'O1' }, { id: 'O2' }].slice(0, most) }),
  }),
  defineTool({
    name: 'orders.get',
    description: 'Look an order up',
    effect: 'read',
    input: z.object({ id: z.string() }),
    apply: ({ id }) => ({ cents: id === 'O1' ? 100 : 200 }),
  }),
  defineTool({
    name: 'notes.add',
    description: 'Add a note',
    effect: 'draft',
    input: z.object({ text: z.string() }),
    apply: ({ text }) => void notes.push(text),
  }),
];

const note = defineRecipe({
  name: 'note',
  input: z.object({ text: z.string() }),
  plan: ({ text }) => definePlan<{ tools: typeof tools }>((p) => p.step('notes.add', { text })),
});
const config = defineConfig({ tools, recipes: [note] });

let stack: TestStack;
let belayer: TypedClient<typeof config>;
beforeAll(async () => {
  stack = await startTestStack(config);
  belayer = connect<typeof config>({ url: stack.url, token: stack.token });
});
afterAll(() => stack.stop());

test('a plan from definePlan runs, and each reference reaches its value', async () => {
  const plan = definePlan<typeof config>(
    (p) => {
      const hit = p.step('orders.affected', {}, { expect: (own) => ({ ref: own.count, equals: 2 }) });
      const priced = p.forEach(hit.orders, { key: 'id' }, (order) => p.step('orders.get', order, { id: 'price' }));
      p.forEach(priced.done, { key: 'item.id' }, ({ key, results }) =>
        p.step('notes.add', { text: p.text`${key} cost ${results.price.cents}` }),
      );
      p.step('notes.add', { text: 'never' }, { when: { ref: hit.count, over: 2 } });
      p.wait({ until: hit.at });
      const pick = p.ask({ question: 'Which?', options: hit.orders, label: 'id' });
      const back = p.wait({ event: 'back' });
      p.parallel({}, () => p.step('notes.add', { text: p.text`${pick.choice.id} is ${back.data}` }));
    },
    { locks: ['notes'] },
  );
  const { id } = await belayer.submit({ id: 'typed', plan, apply: true });
  await belayer.sendEvent(id, { name: 'back', data: 'back' });
  const request = await belayer.waitForRequest(id);
  await belayer.decide(request!.id, { action: 'answer', choice: 'O2' });
  expect((await belayer.waitForEnd(id)).status).toBe('completed');
  expect(notes.splice(0)).toEqual(['O1 cost 100', 'O2 cost 200', 'O2 is back']);
});

test('a recipe can write its plan with definePlan', async () => {
  const { id } = await belayer.submit({ recipe: 'note', input: { text: 'hello' }, apply: true });
  await belayer.waitForEnd(id);
  expect(notes.splice(0)).toEqual(['hello']);
});

test('a call gives the result that its type says', async () => {
  const { result } = await belayer.call({ tool: 'orders.affected', parameters: { most: 1 } });
  const expected: typeof result = { at: '1970-01-01T00:00:00.000Z', count: 1, orders: [{ id: 'O1' }] };
  expect(result).toEqual(expected);
});
