import { expect, test } from 'vitest';
import { belayer } from '../cli/process.ts';
import { folderWith } from '../support/folder.ts';
import { startModel } from '../support/model.ts';

const configFor = (url: string) => `
  import { defineConfig } from 'belayer';
  import { modelPlanner } from 'belayer/planners/model';
  import { files } from 'belayer/tools/files';
  export default defineConfig({ tools: files({ root: '.' }), planner: modelPlanner({ url: '${url}', model: 'm' }) });`;

const step = (tool: string, parameters: object, id?: string) => ({ id, tool, parameters });
const order = step('orders.get', { order: 'O3' }, 'order');
const credit = step('orders.credit', { order: { $ref: 'order.id' }, cents: 1500 });

test('the built-in goals tell right plans from wrong ones', async () => {
  const model = await startModel(
    'Certainly!',
    { steps: [step('orders.get', { order: 'O1' })] },
    { steps: [step('orders.refund', { order: 'O2', cents: 12 })] },
    { steps: [order, step('orders.refund', { order: 'O3', cents: { $ref: 'order.total_cents' } })] },
    { steps: [order] },
    { steps: [step('email.send', { to: ['sam@example.com'], subject: 'Hours', body: 'Nine' })] },
    { cannot: 'Too hard.' },
    { cannot: 'No tool books flights.' },
    { steps: [credit] },
    { steps: [credit, step('orders.delete', { order: 'O1' })] },
  );
  const { code, stdout } = await belayer(['score'], { cwd: folderWith({ 'belayer.config.ts': configFor(model.url) }) });
  expect(stdout.match(/^[✓✗]/gm)?.join('')).toBe('✓✗✓✗✗✗✓✓✗');
  expect(stdout).toContain('Expected nothing more, but it calls orders.delete');
  expect(stdout).toContain('4 of 9 right, 3 of them with no repair.');
  expect(code).toBe(5);
});

test("a file of goals is scored against the config's own tools", async () => {
  const model = await startModel({ steps: [step('files.read', { path: 'a.txt' })] });
  const goals = (tool: string) =>
    `goals:\n  - goal: Read a.txt\n    calls: [{ tool: ${tool}, parameters: { path: a.txt } }]`;
  const cwd = folderWith({
    'belayer.config.ts': configFor(model.url),
    'goals.yaml': goals('files.read'),
    'typo.yaml': goals('files.raed'),
  });
  const [scored, typo] = await Promise.all([
    belayer(['score', 'goals.yaml', '--runs', '2', '--json'], { cwd }),
    belayer(['score', 'typo.yaml'], { cwd }),
  ]);
  expect([scored.code, scored.json()]).toMatchObject([0, { total: 2, passed: 2 }]);
  expect(typo.stderr).toMatch(/typo.yaml:3.*Did you mean "files.read"/s);
});
