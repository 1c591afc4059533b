// Time, events, checks, forms and `keep`, on a ledger whose clock the test moves.
import { expect, test } from 'vitest';
import { checkConfig } from '../../core/config/settings.ts';
import { checkPlan } from '../../core/plan/check.ts';
import { planOfTask } from '../../core/view/sections/plan.ts';
import { ANN, toolOf } from '../policy/pure.ts';
import { each, over, play } from '../support/rig.ts';
import { createWorld, step } from '../support/world.ts';

const { catalogue } = checkConfig({ tools: createWorld().tools });
const noted = (ref: string) => step('write', 'b', { parameters: { name: { $ref: ref } } });

test.each([
  [{ wait: {} }, 'wait', 'one thing'],
  [{ wait: { for: '1d', event: 'x' } }, 'wait', 'one thing'],
  [{ wait: { for: 'soon' } }, 'wait.for', 'not a duration'],
  [{ wait: { until: '2027-03-14 09:00' } }, 'wait.until', 'and a zone'],
  [{ wait: { for: '4000d' } }, 'wait.for', 'over ten years'],
  [step('read', 'a', { expect: { ref: 'a.name', not_equals: { $ref: 'a.note' } } }), 'expect', 'not a reference'],
  [step('read', 'a', { when: { ref: 'a.name', equals: [{ $text: '{{a.note}}' }] } }), 'when', 'not a reference'],
  [{ wait: { for: '1d', timeout: '1d' } }, 'wait.timeout', 'for an event'],
  [{ parallel: [{ wait: { for: '1d' } }] }, 'parallel.0.wait', 'only calls of tools'],
  [step('write', 'a', { expect: { ref: 'a.name', equals: 1 } }), 'expect', 'Only a read'],
  [step('read', 'a', { expect: { ref: 'b.name', equals: 1 } }), 'expect.ref', 'its own step'],
  [step('read', 'a', { expect: { ref: 'a.name', over: 1, under: 3 } }), 'expect', 'exactly one comparison'],
  [{ tool: 'ask', parameters: { question: 'Which?' } }, 'parameters.options', 'either options or a schema'],
  [
    {
      tool: 'ask',
      parameters: { question: 'Who?', schema: { type: 'object', properties: { who: { type: 'object' } } } },
    },
    'parameters.schema.properties.who.type',
    '',
  ],
])('a malformed step is refused with its place and cause: %#', async (given, path, words) => {
  const problem = { path: `plan.steps.0.${path}`, message: expect.stringContaining(words), remedy: expect.any(String) };
  expect(await checkPlan({ steps: [given] }, catalogue)).toEqual({
    ok: false,
    problems: expect.arrayContaining([problem]),
  });
});

test('waits as long as an earlier result says, and says until when', async () => {
  const steps = [
    step('read', 'a', { parameters: { note: '30d' } }),
    { wait: { for: { $ref: 'a.note' } } },
    step('write', 'b'),
  ];
  const { view, pass, effects } = await play({ steps });
  expect(await pass('29d')).toMatchObject({ kind: 'await', ms: expect.closeTo(86_400_000, -5) });
  expect([await view(), effects('b')]).toMatchObject([
    { status: 'waiting', held_up: { kind: 'time', until: expect.any(String) } },
    [],
  ]);
  await pass('1d');
  expect(effects('b')).toEqual(['write b']);
});

test('a time that has passed is no wait, and one that is centuries away is taken for a mistake', async () => {
  const { view } = await play({
    steps: ['2020', '9999'].map((year) => ({ wait: { until: `${year}-01-01T00:00:00Z` } })),
  });
  expect((await view()).plan.steps.map(({ status }) => status)).toEqual(['done', 'failed']);
});

test('a cancel ends a wait for good', async () => {
  const { tell, pass, view, calls } = await play({ steps: [{ wait: { for: '1d' } }, step('write', 'b')] });
  await tell({ type: 'cancel' });
  await pass('2d');
  expect([(await view()).report?.reason, calls()]).toEqual(['cancelled', []]);
});

test('an event that comes early is kept, counts once, and is refused from an agent or under a wrong name', async () => {
  const { tell, pass, effects } = await play({
    steps: [{ wait: { for: '1h' } }, { id: 'back', wait: { event: 'laptop-back' } }, noted('back.data.tag')],
  });
  const event = { type: 'event', name: 'laptop-back', data: { tag: 'L7' } } as const;
  expect(await tell(event, { ...ANN, kind: 'agent' })).toBe('forbidden');
  expect([await tell({ ...event, name: 'laptop' }), await tell(event), await tell(event)]).toEqual([
    'not_found',
    undefined,
    undefined,
  ]);
  expect(await tell({ ...event, data: { tag: 'L8' } })).toBe('stale');
  await pass('1h');
  expect([effects(), await tell(event)]).toEqual([['write L7'], undefined]);
});

test('an event whose id has come is a repeat only if its data is the same', async () => {
  const { tell } = await play({ steps: [{ wait: { for: '1h' } }, { wait: { event: 'e' } }, { wait: { event: 'e' } }] });
  const send = (id: string, data: number) => tell({ type: 'event', name: 'e', id, data });
  expect([await send('1', 1), await send('1', 1), await send('1', 2), await send('2', 2)]).toEqual([
    undefined,
    undefined,
    'stale',
    undefined,
  ]);
});

test('nobody is told that a rollback would undo what is kept', async () => {
  const said = async (inner: object, outer: object) => {
    const steps = [over('a b', [each('write', {}, inner), each('pay', { cents: 100 })], outer)];
    const { request, view } = await play({ steps });
    return [(await request()).if_later_failure, JSON.stringify(planOfTask(await view()).totals)];
  };
  expect(await said({}, { keep: true })).toEqual([
    expect.stringMatching(/^What was done stands/),
    expect.stringContaining('rolled back, apart from those marked as kept'),
  ]);
  expect((await said({ keep: true }, {}))[0]).toContain('A rollback leaves write standing.');
  expect((await said({}, {})).join()).not.toMatch(/kept|leaves/);
});

test('an event that does not come fails its step, and the rollback spares what is kept and what that rests on', async () => {
  const steps = [
    step('write', 'a'),
    step('write', 'b', { keep: true, needs: ['a'] }),
    step('write', 'c'),
    over('d', [each('write')], { keep: true }),
    { wait: { event: 'back', timeout: '14d' } },
  ];
  const { pass, view, effects, tell } = await play({ steps });
  await pass('14d');
  expect(effects().slice(4)).toEqual(['undo c']);
  expect((await view()).report).toMatchObject({
    reason: 'failed',
    stands: ['a', 'b', 'all'],
    message: expect.stringContaining('Kept, as the plan says: b, all.'),
  });
  expect(await tell({ type: 'event', name: 'back' })).toBe('stale');
  await tell({ type: 'undo', steps: ['b'] });
  expect(effects().slice(5)).toEqual(['undo b']);
});

function canary(...answers: (number | Error)[]) {
  const apply = () => {
    const status = answers.length > 1 ? answers.shift() : answers[0];
    if (status instanceof Error) throw status;
    return { status };
  };
  const health = {
    id: 'health',
    tool: 'health',
    expect: { ref: 'health.status', equals: 200, within: '1m', every: '10s' },
  };
  return play(
    { steps: [step('write', 'a'), health, step('write', 'b')] },
    { tools: [toolOf('read', { name: 'health', apply })] },
  );
}

test('a check is repeated through errors and wrong answers until it holds', async () => {
  const { pass, view, effects } = await canary(new Error('Refused'), 503, 200);
  await pass('10s');
  expect((await view()).held_up).toMatchObject({ kind: 'check', message: expect.stringContaining('it is 503') });
  await pass('10s');
  expect([effects(), (await view()).plan.steps[1]?.result]).toEqual([['write a', 'write b'], { status: 200 }]);
});

test.each([
  [503, 'health.status is 200, and it is 503'],
  [new Error('Refused'), 'did not pass within 1m. Refused'],
])('a check that never holds rolls the plan back: %s', async (answer, words) => {
  const { pass, view, effects } = await canary(answer);
  for (let round = 0; round < 6; round += 1) await pass('10s');
  expect([effects(), (await view()).report?.message]).toEqual([['write a', 'undo a'], expect.stringContaining(words)]);
});

test.each([
  [{ over: 4 }, 'done'],
  [{ under: 5 }, 'skipped'],
  [{ not_equals: '5' }, 'skipped'],
  [{ ref: 'a.name', over: 4 }, 'failed'],
])('a condition compares: %j', async (when, status) => {
  const { view } = await play({
    steps: [step('read', 'a', { parameters: { note: '5' } }), step('write', 'b', { when: { ref: 'a.note', ...when } })],
  });
  expect((await view()).plan.steps[1]?.status).toBe(status);
});

test('a form is answered by its role alone, and stays open after a wrong answer', async () => {
  const properties = {
    tag: { type: 'string', minLength: 2 },
    state: { type: 'string', enum: ['wiped', 'lost'], default: 'wiped' },
    parts: { type: 'array', minItems: 2, items: { enum: ['bag', 'lead'] } },
  };
  const parameters = {
    question: 'Which laptop?',
    schema: { type: 'object', properties, required: ['tag', 'state'] },
    to: { role: 'auditor' },
  };
  const { answer, request, effects } = await play({
    steps: [{ id: 'form', tool: 'ask', parameters }, noted('form.answer.tag')],
  });
  const auditor = { ...ANN, id: 'aud', roles: ['auditor'] };
  const right = { tag: 'L7', state: 'lost' };
  expect((await request()).text).toContain('state (one of wiped, lost)');
  expect(await answer({ action: 'answer', answer: right })).toBe('forbidden');
  for (const wrong of [
    undefined,
    { tag: 'L7' },
    { ...right, tag: 'L' },
    { ...right, state: 'sold' },
    { ...right, more: 1 },
    { ...right, parts: ['bag', 'bag'] },
  ])
    expect(await answer({ action: 'answer', answer: wrong }, auditor)).toBe('invalid_decision');
  await answer({ action: 'answer', answer: right }, auditor);
  expect(effects()).toEqual(['write L7']);
});

test('a built plan keeps its waits, checks and locks when it is submitted again', async () => {
  const steps = [
    { wait: { for: '1d' } },
    step('read', 'a', { expect: { ref: 'a.name', equals: 'a', within: '1m' } }),
    step('write', 'b', { keep: true }),
  ];
  const { plan } = await (await play({ locks: ['x'], steps })).view();
  expect((await (await play(plan)).view()).plan).toEqual({ ...plan, plan_id: expect.any(String) });
});
