import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { BelayerError, definePlan, type PlanBuilder, type Ref } from '../../client/index.ts';
import { planSchema } from '../../core/plan/schema.ts';

type Hit = { count: number; ok: boolean; orders: { id: string }[]; 'a.b': string };
const find = (p: PlanBuilder) => p.assume<Hit>(p.step('find', {}));

test('every kind of step and option is written as a plan has it', () => {
  const plan = definePlan(
    (p) => {
      const step = p.step(
        'orders.affected',
        { since: new Date(0), until: undefined },
        { id: 'hit', expect: (own) => ({ ref: p.assume<Hit>(own).count, over: 0, within: '5m' }) },
      );
      const hit = p.assume<Hit>(step);
      const set = p.forEach(hit.orders, { key: 'id', concurrency: 2, max_failures: '10%' }, (order) => {
        const refund = p.step('orders.refund', { orders: [order.id] }, { keep: true, min_tier: 4 });
        p.step('email.send', { body: p.text`${p.text`${order.id} of ${3}`}: ${refund}`, subject: p.text`No. ${1}` });
      });
      p.parallel({ needs: [set], optional: true }, () => [p.step('a', {}), p.step('a', {}, { flags: ['odd'] })]);
      p.wait({ event: 'back', timeout: '1d' }, { when: { ref: hit.orders[0].id, not_equals: null } });
      p.ask({ question: 'Which?', options: set.done, label: 'key' }, { reason: 'To know' });
      p.form({ question: 'Tag?', schema: { type: 'object', properties: { tag: { type: 'string' } } } });
    },
    { task_description: 'Refund', locks: ['shop'], on_failure: 'ask' },
  );
  expect(plan).toStrictEqual({
    task_description: 'Refund',
    locks: ['shop'],
    on_failure: 'ask',
    steps: [
      {
        id: 'hit',
        tool: 'orders.affected',
        parameters: { since: '1970-01-01T00:00:00.000Z' },
        expect: { ref: 'hit.count', over: 0, within: '5m' },
      },
      {
        id: 'for_each',
        for_each: { $ref: 'hit.orders' },
        key: 'id',
        concurrency: 2,
        max_failures: '10%',
        steps: [
          {
            id: 'orders_refund',
            tool: 'orders.refund',
            parameters: { orders: [{ $ref: 'item.id' }] },
            keep: true,
            min_tier: 4,
          },
          {
            id: 'email_send',
            tool: 'email.send',
            parameters: { body: { $text: '{{item.id}} of 3: {{orders_refund}}' }, subject: 'No. 1' },
          },
        ],
      },
      {
        id: 'parallel',
        needs: ['for_each'],
        optional: true,
        parallel: [
          { id: 'a', tool: 'a', parameters: {} },
          { id: 'a_2', tool: 'a', parameters: {}, flags: ['odd'] },
        ],
      },
      { id: 'wait', wait: { event: 'back', timeout: '1d' }, when: { ref: 'hit.orders.0.id', not_equals: null } },
      {
        id: 'ask',
        tool: 'ask',
        parameters: { question: 'Which?', options: { $ref: 'for_each.done' }, label: 'key' },
        reason: 'To know',
      },
      {
        id: 'ask_2',
        tool: 'ask',
        parameters: { question: 'Tag?', schema: { type: 'object', properties: { tag: { type: 'string' } } } },
      },
    ],
  });
  expect(planSchema.safeParse(plan).error).toBeUndefined();
});

test('a default id never hides a step outside its set, or the item', () => {
  const { steps } = definePlan((p) => {
    const outer = p.step('get', {});
    p.forEach([1], {}, (item) => [p.step('get', {}), p.step('item', { outer, item })]);
  });
  expect(steps[1]?.steps).toEqual([
    { id: 'get_2', tool: 'get', parameters: {} },
    { id: 'item_2', tool: 'item', parameters: { outer: { $ref: 'get' }, item: { $ref: 'item' } } },
  ]);
});

test('the default ids of the longest name are valid', () => {
  const plan = definePlan((p) => [1, 2].map(() => p.step('a'.repeat(128), {})));
  expect(planSchema.safeParse(plan).error).toBeUndefined();
});

/** As JavaScript would let it be used. */
const loose = <T>(value: unknown) => value as T;

function leakedItem(p: PlanBuilder): Ref<number> {
  let leaked: Ref<number> | undefined;
  p.forEach([1], {}, (item) => p.step('a', { item: (leaked = item) }));
  return leaked!;
}

test.each<[string, (p: PlanBuilder) => unknown, RegExp]>([
  ['a reference in a template string', (p) => `${loose<string>(find(p).count)}`, /find\.count has no value.*p\.text/],
  ['a comparison', (p) => loose<number>(find(p).count) > 1, /compared.*`when`/],
  ['an if', (p) => find(p).ok && p.step('refund', {}), /find\.ok was read.*`when`/],
  ['a loop', (p) => [...loose<[]>(find(p).orders)], /looped over\. Use p\.forEach/],
  ['a method', (p) => loose<[]>(find(p).orders).map(String), /find\.orders .* no method map\. Use p\.forEach/],
  ['a spread', (p) => ({ ...find(p) }), /spread.*Name each field/],
  ['JSON.stringify', (p) => JSON.stringify(find(p)), /turned into JSON/],
  ['an assignment', (p) => (loose<Hit>(find(p)).count = 1), /cannot be changed/],
  ['a field with a dot', (p) => find(p)['a.b'], /cannot name the field "a\.b"/],
  ['p.text in a template string', (p) => `${loose<string>(p.text`${find(p)}`)}`, /outer string with p\.text/],
  ['undefined in p.text', (p) => p.text`${loose<string>(undefined)}`, /p\.text takes/],
  ['{{ in data', (p) => p.step('a', { b: p.text`${find(p)} {${'{find.ok}}'}` }), /a\.parameters\.b has \{\{/],
  ['$ref in data', (p) => p.step('a', { b: [{ $ref: 'find' }] }), /a\.parameters\.b\.0 has a field \$ref/],
  ['NaN', (p) => p.step('a', { b: NaN }), /a\.parameters\.b is not JSON/],
  ['a Map', (p) => p.step('a', { b: new Map() }), /a\.parameters\.b is not JSON/],
  ['an item after its set', (p) => p.step('b', { c: leakedItem(p) }), /b\.parameters\.c refers to item, outside/],
  [
    'an item in another set',
    (p) => [leakedItem(p)].map((item) => p.forEach([2], {}, () => p.step('b', { c: p.text`${item}` }))),
    /refers to item, outside/,
  ],
  ['a step of another plan', (p) => definePlan((other) => other.step('a', { b: find(p) })), /of another plan/],
  [
    'a condition on a plain value',
    (p) => p.step('a', {}, { when: loose({ ref: 'b', over: 1 }) }),
    /a\.when\.ref is not a/,
  ],
  ['a set in a set', (p) => p.parallel({}, () => p.forEach([1], {}, () => {})), /no for_each/],
  ['a wait in a set', (p) => p.parallel({}, () => p.wait({ for: '1h' })), /no wait/],
  ['an id that is taken', (p) => [find(p), p.parallel({}, () => p.step('a', {}, { id: 'find' }))], /id find is taken/],
  ['an id with a dot', (p) => p.step('a', {}, { id: 'a.b' }), /not a valid step id/],
  ['an async function', async (p) => find(p), /is async/],
  ['an async set', (p) => p.forEach([1], {}, async () => find(p)), /is async/],
  ['a step after the end', () => definePlanAndLeak().step('a', {}), /already written/],
])('%s is refused, with a remedy', (_, write, words) => {
  expect(() => definePlan(write)).toThrow(BelayerError);
  expect(() => definePlan(write)).toThrow(words);
});

function definePlanAndLeak(): PlanBuilder {
  let leaked: PlanBuilder | undefined;
  definePlan((p) => (leaked = p));
  return leaked!;
}

test('definePlan needs no package and none of Node, as in a workflow', async () => {
  const { outputFiles, metafile } = await build({
    entryPoints: ['core/typed/define-plan.ts'],
    bundle: true,
    write: false,
    metafile: true,
    globalName: 'belayer',
  });
  expect(Object.keys(metafile.inputs).filter((file) => !file.startsWith('core/'))).toEqual([]);
  const code = `${outputFiles[0]!.text}; JSON.stringify(belayer.definePlan((p) => p.step('a', given)))`;
  expect(JSON.parse(runInNewContext(code, { given: { b: [{ c: 1 }] } }))).toEqual({
    steps: [{ id: 'a', tool: 'a', parameters: { b: [{ c: 1 }] } }],
  });
});
