import { expect, test } from 'vitest';
import { isTheRest, type Reviewed } from '../../cli/follow/leave-out.ts';
import { keysIn } from '../../cli/options/item-keys.ts';
import { exitCodeOfTask } from '../../cli/process/exit.ts';
import { itemListLines } from '../../cli/render/items.ts';
import { layout } from '../../cli/render/layout.ts';
import type { RequestView } from '../../core/api/requests.ts';
import type { ItemView } from '../../core/api/sets.ts';
import type { TaskView } from '../../core/api/views.ts';

const item = (key: string, more: object = {}, call: object = {}): ItemView =>
  ({
    key,
    status: 'pending',
    summary: 'Pay',
    amount: null,
    message: null,
    flags: [],
    calls: [{ tier: 4, parameters: { cents: 100 }, ...call }],
    ...more,
  }) as unknown as ItemView;
const review = (items: ItemView[], more: object = {}): Reviewed => ({
  request: { kind: 'confirm', tier: 4, set: { step: 'all' }, ...more } as RequestView,
  items,
});

test.each([
  ['the same calls at a lower tier', review([item('b', {}, { tier: 3 })], { tier: 3 }), true],
  ['another amount', review([item('b', {}, { parameters: { cents: 101 } })]), false],
  ['a new flag', review([item('b', { flags: [{ code: 'unusual_amount' }] })]), false],
  ['an item that can no longer run', review([item('b', { status: 'failed' })]), false],
  ['one more item', review([item('b'), item('c')]), false],
  ['another set', review([item('b')], { set: { step: 'next' } }), false],
  ['another kind of request', review([item('b')], { kind: 'failure' }), false],
])('whether a request with %s is the rest', (_, after, expected) => {
  expect(isTheRest(review([item('a'), item('b')]), ['a'], after)).toBe(expected);
});

test('a call that falls from tier 4 may lose its consequence, and may not get another', () => {
  const before = review([item('a'), item('b', {}, { tier: 4, consequence: 'It cannot be undone.' })]);
  const becomes = (call: object) => isTheRest(before, ['a'], review([item('b', {}, call)]));
  const calls = [
    { tier: 3, consequence: null },
    { tier: 3, consequence: 'A fee is due.' },
    { tier: 4, consequence: null },
  ];
  expect(calls.map(becomes)).toEqual([true, false, false]);
});

test('a key may hold a comma', () => {
  expect(keysIn(['Doe, Jo', 'a, b'], [item('Doe, Jo'), item('a'), item('b')])).toEqual(['Doe, Jo', 'a', 'b']);
});

test('no key, summary or message can act on the terminal, or start a row of its own', () => {
  const text = 'x\n\u001b[2Jforged';
  const printed = layout(itemListLines([item(text, { summary: text, message: text })]));
  expect(printed).not.toContain('\u001b[2J');
  expect(printed.match(/^\S/gm)).toHaveLength(1);
});

test('a plan with no set exits 0 though an optional step failed', () => {
  const task = { status: 'completed', report: { partial: true }, plan: { steps: [{}] } };
  expect(exitCodeOfTask(task as TaskView)).toBe(0);
});
