// What is asked of an event's data before the event is taken.
import { expect, test } from 'vitest';
import { z } from 'zod';
import { run } from '../../ledger/run.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { vetted } from '../../ledger/tasks/vet.ts';
import { ANN, toolOf } from '../policy/pure.ts';
import { each, play } from '../support/rig.ts';
import { step } from '../support/world.ts';

const noted = (ref: string) => step('write', 'b', { parameters: { name: { $ref: ref } } });

/** A read `s` gives `found`, and the event is then waited for by `w`. Gives the refusal of each event that is sent. */
async function sending(found, input: z.ZodObject, parameters: object) {
  const tools = [toolOf('read', { name: 'find', apply: () => found }), toolOf('write', { name: 'use', input })];
  const steps = [
    { id: 's', tool: 'find' },
    { id: 'w', wait: { event: 'e' } },
    { tool: 'use', parameters },
  ];
  const { ledger } = await play({ steps }, { tools });
  const read = async () => ({ task: (await readTask(ledger, 'one')).task! });
  return async (data?) =>
    (await run(ledger, 'one', await vetted(ledger, { type: 'event', name: 'e', data }, read), ANN)).refusal;
}

test('an event whose data does not do for a later step is refused, and can be sent again', async () => {
  const { tell, effects } = await play({ steps: [{ id: 'back', wait: { event: 'e' } }, noted('back.data.tag')] });
  const send = (data?: { [field: string]: string | number }) => tell({ type: 'event', name: 'e', data });
  expect([await send(), await send({ label: 'L7' }), await send({ tag: 7 }), await send({ tag: 'L7' })]).toEqual([
    'invalid_parameters',
    'invalid_parameters',
    'invalid_parameters',
    undefined,
  ]);
  expect(effects()).toEqual(['write L7']);
});

test('an event is refused if a condition cannot compare its data, or holds for a step that then lacks a value', async () => {
  const refund = { ...noted('back.data.tag'), when: { ref: 'back.data.cents', over: 0 } };
  const { tell, effects } = await play({ steps: [{ id: 'back', wait: { event: 'e' } }, refund] });
  const send = (data?: { [field: string]: string | number }) => tell({ type: 'event', name: 'e', data });
  const bad = [await send(), await send({ cents: 'five', tag: 'L7' }), await send({ cents: 5 })];
  expect(bad).toEqual(Array(3).fill('invalid_parameters'));
  expect([await send({ cents: 5, tag: 'L7' }), effects()]).toEqual([undefined, ['write L7']]);
});

test.each([
  ['list', { id: 'all', for_each: { $ref: 'back.data' }, key: 'name', steps: [each('write')] }, [{ name: 'a' }]],
  ['time', { wait: { until: { $ref: 'back.data' } } }, '2020-01-01T00:00:00Z'],
])('an event is refused if its data is not the %s that a step needs', async (_, later, data) => {
  const { tell, view } = await play({ steps: [{ id: 'back', wait: { event: 'e' } }, later] });
  expect(await tell({ type: 'event', name: 'e', data: 'tomorrow' })).toBe('invalid_parameters');
  expect([await tell({ type: 'event', name: 'e', data }), (await view()).status]).toEqual([undefined, 'completed']);
});

test('an early event is not judged by a wait that may be skipped', async () => {
  const branch = (id: string) => [
    { id, wait: { event: 'done' }, when: { ref: 'kind.data', equals: id } },
    { ...noted(`${id}.data.${id}`), id: `after-${id}` },
  ];
  const steps = [{ id: 'kind', wait: { event: 'kind' } }, ...branch('refund'), ...branch('swap')];
  const { tell, effects } = await play({ steps });
  expect(await tell({ type: 'event', name: 'done', data: { swap: 'S1' } })).toBeUndefined();
  await tell({ type: 'event', name: 'kind', data: 'swap' });
  expect(effects()).toEqual(['write S1']);
});

test('an event need not have what only the steps that it skips would read', async () => {
  const found = step('write', 'a', { when: { ref: 'back.data.found', equals: true } });
  const steps = [{ id: 'back', wait: { event: 'e' } }, found, { ...noted('back.data.tag'), needs: ['a'] }];
  const { tell, view, calls } = await play({ steps });
  expect(await tell({ type: 'event', name: 'e', data: { found: false } })).toBeUndefined();
  expect([(await view()).status, calls()]).toEqual(['completed', []]);
});

test("an event is not refused for another step's value, which its sender could not mend", async () => {
  const input = z.object({ tag: z.string(), count: z.int(), meta: z.object({ a: z.int() }) });
  const parameters = { tag: { $ref: 'w.data' }, count: { $ref: 's.count' }, meta: { $ref: 's.meta' } };
  const send = await sending({ count: 'many', meta: { a: 1, extra: 1 } }, input, parameters);
  expect([(await send())?.code, await send('L7')]).toEqual(['invalid_parameters', undefined]);
});

test("an event is refused if it breaks a rule together with another step's value", async () => {
  const input = z.object({ from: z.int(), to: z.int() }).refine(({ from, to }) => from <= to, { path: ['to'] });
  const send = await sending({ n: 10 }, input, { from: { $ref: 'w.data' }, to: { $ref: 's.n' } });
  expect([(await send(50))?.code, await send(5)]).toEqual(['invalid_parameters', undefined]);
});

test("a refusal hides another step's secret, though the schema quotes it", async () => {
  const input = z.object({ pin: z.string().max(4, { error: (issue) => `Bad pin ${JSON.stringify(issue.input)}` }) });
  const send = await sending({ password: 'hunter2secret' }, input, { pin: { $text: '{{s.password}}-{{w.data}}' } });
  const refusal = JSON.stringify(await send('1'));
  expect(refusal).toContain('Bad pin');
  expect(refusal).not.toContain('hunter2secret');
});

test('the offer outlines all that the plan may read, and a refusal what is missing', async () => {
  const branch = (id: string, ref: string, equals: boolean) => ({
    ...noted(ref),
    id,
    when: { ref: 'w.data.ok', equals },
  });
  const steps = [
    { id: 'w', wait: { event: 'e' } },
    branch('a', 'w.data.order.id', true),
    branch('b', 'w.data.why.0', false),
  ];
  const { outlook, ledger } = await play({ steps });
  const offer = (await outlook()).open.find(({ action }) => action === 'send_event');
  expect(offer?.data).toBe('{"ok": …, "order": {"id": …}, "why": […]}');
  const { refusal } = await run(ledger, 'one', { type: 'event', name: 'e', data: { ok: true } }, ANN);
  expect(refusal?.remedy).toBe('Send it again, with {"order": {"id": …}} in its data.');
});
