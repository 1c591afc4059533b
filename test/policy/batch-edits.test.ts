import { expect, test } from 'vitest';
import { decisionSchema, type Decision } from '../../core/api/inputs.ts';
import { whyEditRefused } from '../../core/view/edit-refusal.ts';
import { readTask } from '../../ledger/tasks/store.ts';
import { vetted } from '../../ledger/tasks/vet.ts';
import { play } from '../support/rig.ts';

const IDS = ['a', 'b', 'c'];

/** Three payments of 2 USD in one request, under a limit of 10 USD. */
async function batch() {
  const steps = IDS.map((id, i) => ({
    id,
    tool: 'pay',
    group: 'all',
    needs: IDS.slice(0, i),
    parameters: { name: id, cents: 200 },
  }));
  const limits = [{ id: 'daily', tools: ['pay'], per: 'user' as const, window: '1d', max_amount: '10.00 USD' }];
  const task = await play({ steps }, { policy: { limits } });
  const amounts = async () => (await task.request()).items.map(({ parameters }) => parameters.cents);
  expect(await amounts()).toEqual([200, 200, 200]);
  const edit = (cents: Record<string, number>) =>
    task.answer({
      action: 'edit',
      edits: Object.entries(cents).map(([step, amount]) => ({ step, parameters: { cents: amount } })),
    });
  return { ...task, amounts, edit, cause: async () => whyEditRefused(await task.view()) };
}

test('one decision edits several steps, and a later edit keeps those', async () => {
  const task = await batch();
  await task.edit({ c: 300, a: 100 });
  expect(await task.amounts()).toEqual([100, 200, 300]);
  await task.answer({ action: 'edit', step: 'b', parameters: { cents: 250 } });
  await task.answer({ action: 'edit', step: 'a', parameters: { note: 'Sorry' } });
  expect(await task.amounts()).toEqual([100, 250, 300]);
  expect(task.effects()).toEqual([]);
  await task.answer({ action: 'approve' });
  expect(task.effects()).toEqual(['pay a', 'pay b', 'pay c']);
  expect((await task.view()).plan.steps.map(({ parameters }) => parameters.cents)).toEqual([100, 250, 300]);
});

test('edits that fit a limit one by one but not together are all refused, and the cause names the step', async () => {
  const task = await batch();
  const { id } = await task.request();
  await task.edit({ a: 500, b: 500 });
  expect(await task.cause()).toMatch(/refused because of the step b: .*daily/);
  await task.edit({ a: 100, c: 800 });
  expect(await task.cause()).toMatch(/refused because of the step c: /);
  // A step whose amount stays as it is keeps its room.
  await task.edit({ a: 700, b: 200 });
  expect(await task.cause()).toMatch(/refused because of the step a: /);
  expect((await task.request()).id).toBe(id);
  await task.answer({ action: 'approve' });
  expect((await task.view()).plan.steps.map(({ parameters }) => parameters.cents)).toEqual([200, 200, 200]);
});

test('an amount can be moved between steps in either direction under a full limit', async () => {
  const task = await batch();
  await task.edit({ a: 700, b: 100 });
  expect(await task.amounts()).toEqual([700, 100, 200]);
  await task.edit({ a: 100, b: 700 });
  expect(await task.amounts()).toEqual([100, 700, 200]);
});

test('each problem of an edit has the path of its entry', async () => {
  const task = await batch();
  const request = (await task.request()).id;
  const pathsOf = async (given: Partial<Decision>) => {
    const decision = decisionSchema.parse({ action: 'edit', ...given });
    const read = async () => ({ task: (await readTask(task.ledger, 'one')).task! });
    const { edit } = await vetted(task.ledger, { type: 'decide', request, decision }, read);
    return edit?.ok === false ? edit.problems.map(({ path }) => path) : [];
  };
  const good = { step: 'a', parameters: { cents: 1 } };
  const edits = [good, { step: 'b', parameters: { cents: 'lots' } }, { step: 'z', parameters: {} }];
  expect(await pathsOf({ edits })).toEqual(['edits.1.parameters.cents', 'edits.2.step']);
  expect(await pathsOf({ edits: [good, good] })).toEqual(['edits']);
  expect(await pathsOf({ edits: [good], parameters: { cents: 2 } })).toEqual(['edits']);
  expect(await task.answer({ action: 'edit', edits })).toBe('invalid_parameters');
  expect(await task.answer({ action: 'approve', edits: [good] })).toBe('invalid_decision');
  expect(await task.amounts()).toEqual([200, 200, 200]);
});
