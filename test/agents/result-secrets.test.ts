import { expect, test } from 'vitest';
import { z } from 'zod';
import { defineTool } from '../../core/tool/define.ts';
import { NotApplied } from '../../core/tool/not-applied.ts';
import { benchFor } from '../losses/bench.ts';

const CODE = 'QZX-7731-PLUM';
const refuse = () => Promise.reject(new NotApplied('Closed.'));
const tools = [
  defineTool({
    name: 'redeem',
    description: 'Redeem a code',
    effect: 'write',
    sensitive: ['voucher'],
    input: z.object({ code: z.string() }),
    preview: ({ code }) => ({ summary: `Redeem ${code}`, undo: `Give back ${code}` }),
    apply: ({ code }) => ({ voucher: code }),
    undo: refuse,
  }),
  defineTool({ name: 'fail', description: 'Fail', effect: 'read', input: z.object({}), apply: refuse }),
];
const steps = [{ tool: 'redeem', parameters: { code: CODE } }, { tool: 'fail' }];

test("a value that a step's result shows to be secret is masked when its undo fails", async () => {
  const bench = await benchFor(tools, { steps });
  await bench.drive();
  const task = await bench.view();
  expect(task.request).toMatchObject({ kind: 'undo_failed', items: [{ summary: 'Redeem [masked:secret]' }] });
  expect(JSON.stringify(task)).not.toContain(CODE);
});

test('the review of a new plan shows the steps that have run, with such a value masked', async () => {
  const told: unknown[] = [];
  const planner = {
    plan: ({ setback }: { setback: unknown }) => (
      told.push(setback),
      { plan: { steps: setback ? [{ tool: 'fail', optional: true }] : steps } }
    ),
  };
  const bench = await benchFor(tools, { goal: 'Redeem it', planner });
  await bench.drive();
  const task = await bench.view();
  expect(task.request?.plan?.earlier_steps).toMatchObject([
    { status: 'done', parameters: { code: '[masked:secret]' }, undo: 'Give back [masked:secret]' },
  ]);
  expect(task.request?.text).toContain('Undo: Give back [masked:secret]');
  expect([told.length, JSON.stringify([task, told]).includes(CODE)]).toEqual([2, false]);
});
