import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { answerToCancel } from '../../core/task/ending/cancel-answer.ts';
import { run } from '../../ledger/run.ts';
import { eraseDue } from '../../ledger/tasks/erase.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { ANN, toolOf } from '../policy/pure.ts';
import { each, over, play } from '../support/rig.ts';

const approve = { action: 'approve' } as const;
const named = (length: number) => Array.from({ length }, (_, i) => ({ name: `n${i}` }));

test('a mistake in every item costs one call', async () => {
  const script = Object.fromEntries(named(20).map(({ name }) => [`write ${name}`, 'refuse' as const]));
  const { calls, view } = await play({ steps: [over(named(20), [each('write')], { concurrency: 16 })] }, { script });
  expect(calls()).toHaveLength(1);
  expect((await view()).plan.steps[0]).toMatchObject({ status: 'failed', counts: { failed: 1, stopped: 19 } });
});

test.each([
  [undefined, 4],
  [2, 2],
])("widens to its concurrency, and no further than its tool's: %s", async (concurrency, widest) => {
  const widths: number[] = [];
  let open = 0;
  const slow = toolOf('write', {
    name: 'slow',
    concurrency,
    apply: () => (widths.push(++open), sleep(40).then(() => open--)),
  });
  await play({ steps: [over(named(16), [each('slow')], { concurrency: 4 })] }, { tools: [slow] });
  expect([widths.length, widths.slice(0, 2), Math.max(...widths)]).toEqual([16, [1, 1], widest]);
});

test('a retry takes up each item where it stopped, under a new confirmation', async () => {
  const plan = { on_failure: 'ask' as const, steps: [over('a b c', [each('write'), each('send')])] };
  const { answer, request, effects } = await play(plan, { script: { 'send b': 'refuse' } });
  await answer(approve);
  expect(await request()).toMatchObject({
    kind: 'failure',
    set: { odd: [{ key: 'b', notes: ['No: b. Still standing: write.'] }] },
  });
  await answer({ action: 'retry' });
  expect((await request()).summary).toBe('2 items: 2 × send, 1 × write');
  await answer(approve);
  expect(effects()).toEqual(['write a', 'send a', 'write b', 'send b', 'write c', 'send c']);
});

test('unknown outcomes go into one request, are answered by key, and hold up all the rest', async () => {
  const calls = ['a', 'b', 'c'].map((name) => ({ id: name, tool: 'write', parameters: { name } }));
  const plan = {
    steps: [
      { id: 'all', parallel: calls, max_failures: 1 },
      { tool: 'write', parameters: { name: 'after' } },
    ],
  };
  const { answer, request, effects, view } = await play(plan, {
    script: { 'write a': 'commit-throw', 'write b': 'throw' },
  });
  expect(await request()).toMatchObject({ kind: 'unknown_outcome', set: { count: 2 } });
  expect([await answer({ action: 'applied' }), await answer({ action: 'applied', items: ['c'] })]).toEqual([
    'invalid_decision',
    'invalid_decision',
  ]);
  await answer({ action: 'applied', items: ['a'] });
  expect(effects()).not.toContain('write after');
  await answer({ action: 'not_applied' });
  expect(effects().toSorted()).toEqual(['write a', 'write after', 'write c']);
  expect((await view()).report).toMatchObject({ partial: true, message: expect.stringContaining('Failed: b.') });
});

test('a rollback undoes the latest item first, goes on past an undo that fails, and then asks about it', async () => {
  const plan = { steps: [over('a b c', [each('write')]), { tool: 'write', parameters: { name: 'last' } }] };
  const { answer, request, effects, view } = await play(plan, {
    script: { 'write last': 'refuse', 'undo b': 'refuse' },
  });
  expect([effects().slice(3), (await request()).kind]).toEqual([['undo c', 'undo a'], 'undo_failed']);
  await answer({ action: 'retry' });
  expect([effects().slice(5), (await view()).plan.steps[0]?.status]).toEqual([['undo b'], 'undone']);
});

test('a second set runs over the items that the first has done, with their results', async () => {
  const second = {
    id: 'next',
    for_each: { $ref: 'all.done' },
    key: 'key',
    steps: [each('put', { name: { $text: '{{item.results.write.name}}!' } })],
  };
  const { effects } = await play(
    { steps: [over('a b c', [each('write')], { max_failures: 1 }), second] },
    { script: { 'write b': 'refuse' } },
  );
  expect(effects()).toEqual(['write a', 'write c', 'put a!', 'put c!']);
});

test('a step whose condition on its item does not hold is skipped, and is not in the review', async () => {
  const list = [
    { name: 'a', vip: true },
    { name: 'b', vip: false },
  ];
  const { request, answer, effects } = await play({
    steps: [over(list, [each('write'), each('send', {}, { when: { ref: 'item.vip', equals: true } })])],
  });
  expect((await request()).summary).toBe('2 items: 2 × write, 1 × send');
  await answer(approve);
  expect(effects()).toEqual(['write a', 'send a', 'write b']);
});

test('a set has one window, which a cancel within it makes final', async () => {
  const { answer, view, tell, calls } = await play(
    { steps: [over('a b', [each('send')])] },
    { policy: { cancel_window: '1h' } },
  );
  await answer(approve);
  expect(await view()).toMatchObject({
    status: 'staged',
    plan: { steps: [{ status: 'staged', runs_at: expect.any(String) }] },
  });
  await tell({ type: 'cancel' });
  expect([calls(), (await view()).report?.not_run]).toEqual([[], ['all']]);
});

test('a set can be undone after the end, and its keys are erased with the rest of its content', async () => {
  const { tell, effects, ledger, items, pass } = await play({ steps: [over('kim lee', [each('write')])] });
  await tell({ type: 'undo' });
  expect(effects().slice(2)).toEqual(['undo lee', 'undo kim']);
  await pass('91d');
  await eraseDue(ledger, 1);
  ledger.cache.clear();
  expect(JSON.stringify(await readTask(ledger, 'one'))).not.toMatch(/kim|lee/);
  expect((await items()).map(({ key, status }) => [key, status])).toEqual([
    ['1', 'undone'],
    ['2', 'undone'],
  ]);
});

test("a task's view does not grow with a set's items, or with the list that fed it", async () => {
  const list = toolOf('read', {
    name: 'list',
    apply: () => ({ all: named(600).map((item) => ({ ...item, text: 'long '.repeat(40) })) }),
  });
  const set = { id: 'all', for_each: { $ref: 'hit.all' }, concurrency: 64, steps: [each('read')] };
  const { view } = await play({ steps: [{ id: 'hit', tool: 'list' }, set] }, { tools: [list] });
  expect((await view()).plan.steps).toMatchObject([{ abridged: true }, { abridged: true, counts: { done: 600 } }]);
  expect(JSON.stringify(await view()).length).toBeLessThan(12_000);
});

test('an item is not called undone while an effect of it stands', async () => {
  const { answer, items } = await play(
    { steps: [over('a b c', [each('book'), each('send')])] },
    { script: { 'send b': 'refuse' } },
  );
  await answer(approve);
  expect((await items()).map(({ status, message }) => [status, message])).toEqual([
    ['stopped', 'Still standing: send.'],
    ['failed', 'No: b'],
    ['stopped', null],
  ]);
});

test('an item that is left out after a part of it was done makes the report partial, and keeps its results', async () => {
  const plan = { on_failure: 'ask' as const, steps: [over('a b', [each('pay', { cents: 100 }), each('send')])] };
  const { answer, view } = await play(plan, { script: { 'send a': 'refuse' } });
  for (const decision of [
    approve,
    { action: 'retry' } as const,
    { action: 'edit' as const, leave_out: ['a'] },
    approve,
  ])
    await answer(decision);
  const {
    report,
    plan: { steps },
  } = await view();
  expect(report).toMatchObject({ partial: true, message: expect.stringMatching(/2\.00 USD.*which stands: a\./) });
  expect(steps[0]?.result).toMatchObject({ left_out: [{ key: 'a', results: { pay: { name: 'a' } } }] });
});

test('an item whose only step is optional and fails is failed, though the set goes on', async () => {
  const { view } = await play(
    { steps: [over('a b', [each('write', {}, { optional: true })])] },
    { script: { 'write a': 'refuse' } },
  );
  expect((await view()).plan.steps[0]).toMatchObject({
    status: 'done',
    result: { done: [{ key: 'b' }], failed: [{ key: 'a', message: 'No: a' }] },
  });
});

test('the cancel of a set that has failed says how far it had got', async () => {
  const { answer, ledger } = await play(
    { on_failure: 'ask', steps: [over('a b c', [each('send')])] },
    { script: { 'send b': 'refuse' } },
  );
  await answer(approve);
  const { message } = answerToCancel(await run(ledger, 'one', { type: 'cancel' }, ANN), {});
  expect(message).toContain('1 item went out, 1 failed, and 1 was stopped.');
});
