import { afterAll, beforeAll, expect, it } from 'vitest';
import { collect } from '../../core/api/pages.ts';
import { requestSummarySchema, taskSummarySchema } from '../../core/api/summaries.ts';
import { startStack, type Stack } from '../support/stack.ts';
import { createWorld, step } from '../support/world.ts';

const world = createWorld();
let stack: Stack;
beforeAll(async () => void (stack = await startStack({ tools: world.tools })));
afterAll(() => stack.stop());

const view = 'summary';
const first = async <Item>(items: AsyncIterable<Item>, fits: (item: Item) => boolean) => {
  for await (const item of items) if (fits(item)) return item;
  throw new Error('The stream ended.');
};

it('a summary has the counts, the current step and the request, with secrets masked', async () => {
  const ann = stack.as('ann');
  world.script('write b', 'refuse');
  const secret = `sk-${'a1B2'.repeat(10)}`;
  const last = { ...step('send', `${secret} ${'and more '.repeat(100)}`), id: 'last' };
  const steps = [step('read', 'a'), step('write', 'b', { optional: true }), step('read', 'c', { needs: ['b'] }), last];
  const streamed = first(stack.direct().events({ task: 'brief', view }), ({ request }) => request !== null);
  await ann.submit({ id: 'brief', apply: true, plan: { steps } });
  const request = (await ann.waitForRequest('brief'))!;

  const [task] = (await ann.tasks({ task: 'brief', view })).items;
  expect(taskSummarySchema.strict().parse(task)).toMatchObject({
    status: 'waiting',
    counts: { total: 4, done: 1, failed: 1, undone: 0, not_run: 1 },
    current: { step: 4, id: 'last', tool: 'send', tier: 3, status: 'awaiting_confirmation' },
    request: { id: request.id, kind: 'confirm' },
  });
  expect(await streamed).toEqual(task);
  const [asked] = (await ann.requests({ task: 'brief', view })).items;
  expect(requestSummarySchema.strict().parse(asked)).toMatchObject({ id: request.id, status: 'open', tier: 3 });
  for (const text of [task?.title, task?.current?.summary, asked?.summary]) {
    expect(text).toMatch(/^Send \[masked:key\] and more.*…$/);
    expect(text).toHaveLength(500);
  }
});

it('summaries are only of what the caller may see, and another view is refused', async () => {
  await stack.as('ann').submit({ id: 'hers', plan: { steps: [step('read', 'a')] } });
  await stack.as('ann').waitForRequest('hers');
  const uma = stack.as('uma');
  expect([(await uma.tasks({ view })).items, (await uma.requests({ view })).items]).toEqual([[], []]);
  await expect(uma.tasks({ view: 'brief' as typeof view })).rejects.toThrow(/view.*summary/s);
});

it('all listeners are given one rendering of a change, and only if they may see it', async () => {
  const streams = ['ann', 'bob', 'uma'].map((who) => stack.direct(who).events());
  const seen = Promise.all(streams.map((stream) => first(stream, ({ status }) => status === 'waiting')));
  await stack.as('shop').submit({ id: 'shared', plan: { steps: [step('read', 'a')] } });
  await stack.as('shop').waitForRequest('shared');
  await stack.as('uma').submit({ id: 'own', plan: { steps: [step('read', 'a')] } });
  const [ann, bob, uma] = await seen;
  expect([ann?.id, ann === bob, uma?.id]).toEqual(['shared', true, 'own']);
});

it('a page stays within 8 MiB, and the next goes on from it', async () => {
  const ann = stack.as('ann');
  for (const id of ['p1', 'p2', 'p3']) {
    const steps = [step('send', id, { parameters: { note: `${id} `.repeat(500_000) } })];
    await ann.submit({ id, session: 'pages', apply: true, plan: { steps } }).then(() => ann.waitForRequest(id));
  }
  const filter = { session: 'pages' };
  for (const page of [await ann.tasks(filter), await ann.requests(filter)]) {
    expect([JSON.stringify(page).length < 8 * 2 ** 20, page.next !== null]).toEqual([true, true]);
  }
  const all = await collect((paging) => ann.tasks({ ...filter, ...paging }));
  expect(all.items.map(({ id }) => id)).toEqual(['p3', 'p2', 'p1']);
  expect(JSON.stringify(await ann.tasks({ ...filter, view })).length).toBeLessThan(3000);
});
