// The blocks whose fence names a file, saved under that name and run as their pages say.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../client/index.ts';
import { belayer, service } from '../cli/process.ts';
import { codeOf } from '../spine/driving.ts';
import { BLOCKS } from './markdown.ts';
import { projectWith } from './project.ts';

const named = BLOCKS.filter(({ file }) => file !== '');
const FILES = Object.fromEntries(
  named.map(({ page, file, code }) => [`${page.replace(/^docs\/|\.md$/g, '')}/${file}`, code]),
);
const blockWith = (page: string, text: string) =>
  BLOCKS.find((each) => each.page === page && each.code.includes(text))!.code;
const env = { SHOP_TOKEN: 'the-token-of-the-shop-in-the-manual', ANN_TOKEN: 'the-token-of-ann-in-the-manual-too' };

// One config of the pages' three, so that one `dev` serves them all.
const CONFIG = `
import readme from './README/belayer.config.ts';
import seats from './tools/belayer.config.ts';
import principals from './principals.ts';
export default { ...readme, ...principals, tools: [...readme.tools, ...seats.tools] };
`;

test('no named block is left out below', () => {
  expect(Object.keys(FILES).toSorted()).toEqual([
    'README/belayer.config.ts',
    'README/plan.yaml',
    'getting-started/embedded.ts',
    'getting-started/submit.ts',
    'policy/policy.yaml',
    'tools/belayer.config.ts',
    'tools/plan.yaml',
  ]);
});

test('the tools, plans and programs of the README and the first pages do what is said of them', async () => {
  const principals = blockWith('docs/getting-started.md', 'principals:');
  const cwd = projectWith({ ...FILES, 'principals.ts': principals, 'belayer.config.ts': CONFIG });
  const { running, ready } = await service(['dev', '--port', '0'], { cwd, env });
  onTestFinished(async () => {
    await running.stop();
  });
  const ann = connect({ url: ready.url, token: env.ANN_TOKEN });
  const place = {
    ...env,
    BELAYER_URL: ready.url,
    BELAYER_TOKEN: env.ANN_TOKEN,
    TEMPORAL_ADDRESS: ready.temporal_address,
  };
  const run = async (plan: string) => (await belayer(['run', plan, '--apply', '--json'], { cwd, env: place })).json();
  const node = (file: string) =>
    promisify(execFile)(process.execPath, ['--import', 'tsx', file], { cwd, env: { ...process.env, ...place } });
  const read = (file: string) => readFileSync(join(cwd, file), 'utf8');

  const [refund, seat, submitted] = await Promise.all([
    run('README/plan.yaml'),
    run('tools/plan.yaml'),
    node('getting-started/submit.ts'),
  ]);
  expect(refund.request).toMatchObject({ tier: 4, phrase: expect.stringContaining('86.40') });
  await ann.decide(refund.request.id, { action: 'approve', phrase: refund.request.phrase });
  // On a slow machine the window may be over already.
  expect(await codeOf(ann.release(refund.id, { step: refund.plan.steps[0].id }))).toMatch(/^(ok|not_staged)$/);
  expect((await ann.waitForEnd(refund.id)).status).toBe('completed');
  expect(read('refunds.jsonl')).toBe('{"order":"O1","cents":8640}\n');

  await ann.decide(seat.request.id, { action: 'approve' });
  expect((await ann.waitForEnd(seat.id)).plan.steps[0]?.result).toEqual({ holder: read('seats/A1') });
  await ann.undo(seat.id);
  await ann.waitForEnd(seat.id);
  expect(() => read('seats/A1')).toThrow('ENOENT');

  expect(submitted.stdout).toContain('Refund order O2');
  expect((await node('getting-started/embedded.ts')).stdout).toContain('orders.refund');
}, 300_000);

test("the policy page's policy passes the policy tests of the command line's page", async () => {
  const cwd = projectWith({
    ...FILES,
    'tests.yaml': blockWith('docs/cli.md', 'tests:'),
    'belayer.config.ts': `import readme from './README/belayer.config.ts';
      export default { ...readme, policy: 'policy/policy.yaml' };`,
  });
  expect(await belayer(['policy', 'test', 'tests.yaml'], { cwd })).toMatchObject({ code: 0, stderr: '' });
});
