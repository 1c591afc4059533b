import { expect, test } from 'vitest';
import { chasingSchema } from '../../core/channel/schema.ts';
import { noticesOf } from '../../core/notice/compose.ts';
import { erasedRequest } from '../../core/task/ending/erase.ts';
import { differences } from '../../core/task/execution/changes.ts';
import type { Task } from '../../core/task/types.ts';
import { isPhrase } from '../../core/values/phrase.ts';
import { requestView, taskView } from '../../core/view/task.ts';
import { policyOf, taskFor, toolOf, usd } from '../policy/pure.ts';

const limits = [
  { id: 'daily', per: 'user', window: '1d', max_amount: '100.00 USD' },
  { id: 'few', per: 'task', max_calls: 3 },
] as const;
const paying = (apply = true): Task =>
  taskFor(toolOf('irreversible'), { amount: usd(1200) }, { policy: { limits: [...limits] }, task: { apply } }).task;

test('each amount is given as data beside its text', () => {
  const { plan, request } = taskView(paying(), 0);
  const amount = { amount: '12.00 USD', amount_money: usd(1200) };
  expect(plan).toMatchObject({ estimated_cost: '12.00 USD', estimated_cost_money: [usd(1200)], steps: [amount] });
  expect(request?.items).toMatchObject([amount]);
  expect(request?.limits_left).toEqual([
    { id: 'daily', max_amount_money: usd(10_000), left_money: usd(8800), left_calls: null },
    { id: 'few', max_amount_money: null, left_money: null, left_calls: 2 },
  ]);
});

test.each([
  ['a confirmation', true],
  ["a plan's review", false],
])('%s that an earlier release left open shows as much as a new one', (_, apply) => {
  const task = paying(apply);
  const { context: _context, items, ...shown } = task.request!.shown;
  const bare = items.map(({ money: _money, terms: _terms, ...item }) => item);
  const old = { ...task, request: { ...task.request!, shown: { ...shown, items: bare } } };
  expect(taskView(old, 0).request).toEqual(taskView(task, 0).request);
  expect(requestView(old.request, 0).text).toContain('"minor":1200');
});

test('a review that is erased with no history keeps no amount and no terms', () => {
  const task = paying(false);
  const view = requestView(erasedRequest(task, task.request!, false), 0);
  expect(view).toMatchObject({ plan: null, items: [{ amount: null, terms: null }] });
  expect(JSON.stringify(view)).not.toContain('USD');
});

test("a review's text cuts short only what will be asked about again", () => {
  const subject = `${'a'.repeat(2000)}end`;
  const textOf = (effect: 'write' | 'irreversible') =>
    taskView(taskFor(toolOf(effect), { subject }, { task: { apply: false } }).task, 0).request?.text;
  expect(textOf('write')).toContain(subject);
  expect(textOf('irreversible')).toMatch(/a… \(\d+ characters\)/);
});

test.each([true, false])("a notice reads none of a request's parameters", (apply) => {
  const task = paying(apply);
  const read = (): never => expect.unreachable();
  const parameters = new Proxy({}, { get: read, ownKeys: read });
  const { shown } = task.request!;
  const request = {
    ...task.request!,
    shown: { ...shown, items: shown.items.map((item) => ({ ...item, parameters })) },
  };
  const change = { before: { ...task, request: null }, task: { ...task, request }, events: [], now: 0 };
  const [first] = noticesOf(change, policyOf(), chasingSchema.parse({}));
  expect(first?.notice.title).toMatch(/^(Confirmation|Plan review): irreversible, in the task t$/);
});

test('a value that is too long to mask quickly is said to have changed, and is not quoted', () => {
  const was = paying().steps[0]!;
  const now = { ...was, call: { ...was.call!, precondition: 'a'.repeat(20_000) } };
  expect(differences(was, now)).toEqual(['The precondition changed.']);
});

test.each([
  ['$480', '480.00 USD', true],
  ['480.00', '480.00 USD', true],
  ['480,00', '480.00 USD', true],
  ['1.480,50 €', '1480.50 EUR', true],
  ['1 480,50', '1480.50 EUR', true],
  ['1,480', '1480.00 USD', true],
  ['４８０', '480.00 USD', true],
  ['48,00', '480.00 USD', false],
  ['4,80', '480.00 USD', false],
  ['480,00', '48000.00 USD', false],
  ['480 EUR', '480.00 USD', false],
  ['$5', 'usd5', false],
])('typing %s for the phrase %s is accepted: %s', (typed, phrase, isAccepted) => {
  expect(isPhrase(typed, phrase)).toBe(isAccepted);
});
