// The blocks whose fence names a file, saved under that name and run as their pages say.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { connect, type Plan } from '../../client/index.ts';
import { belayer, service } from '../cli/process.ts';
import { BLOCKS } from './markdown.ts';
import { projectWith } from './project.ts';

const named = BLOCKS.filter(({ file }) => file !== '');
const FILES = Object.fromEntries(
  named.map(({ page, file, code }) => [`${page.replace(/^docs\/|\.md$/g, '')}/${file}`, code]),
);
const blockWith = (page: string, text: string) =>
  BLOCKS.find((each) => each.page === page && each.code.includes(text))!.code;
const env = {
  SHOP_TOKEN: 'the-token-of-the-shop-in-the-manual',
  ANN_TOKEN: 'the-token-of-ann-in-the-manual-too',
  CHAT_TOKEN: 'the-token-of-the-chat-in-the-manual',
};

const BASE = './guides/guard-one-call/belayer.config.ts';

// One config of the pages' five, so that one `dev` serves them all. Their refund tools are alike, so it takes one.
const CONFIG = `
import base from '${BASE}';
import many from './guides/change-many-things/belayer.config.ts';
import waits from './guides/wait-for-the-world/belayer.config.ts';
import agent from './guides/in-front-of-an-agent/belayer.config.ts';
import seats from './tools/belayer.config.ts';
export default {
  tools: [...many.tools, waits.tools[1], ...agent.tools, ...seats.tools],
  principals: [...base.principals, agent.principals[0]],
  policy: { ...agent.policy, cancel_window: '0s', soft_window: '0s' },
};
`;

test('no named block is left out below, but those of the workflow guide, which are only compiled', () => {
  expect(
    Object.keys(FILES)
      .filter((file) => !file.startsWith('guides/from-a-workflow/'))
      .toSorted(),
  ).toEqual([
    'guides/change-many-things/belayer.config.ts',
    'guides/change-many-things/owed.csv',
    'guides/change-many-things/plan.yaml',
    'guides/guard-one-call/belayer.config.ts',
    'guides/guard-one-call/refund.ts',
    'guides/in-front-of-an-agent/agent.ts',
    'guides/in-front-of-an-agent/belayer.config.ts',
    'guides/wait-for-the-world/belayer.config.ts',
    'guides/wait-for-the-world/plan.yaml',
    'library/embedded.ts',
    'library/submit.ts',
    'policy/policy.yaml',
    'tools/belayer.config.ts',
    'tools/plan.yaml',
  ]);
});

test('the tools, plans and programs of the guides and the first pages do what is said of them', async () => {
  const cwd = projectWith({
    ...FILES,
    'owed.csv': FILES['guides/change-many-things/owed.csv']!,
    'paid-O1': '',
    'belayer.config.ts': CONFIG,
  });
  const { running, ready } = await service(['dev', '--port', '0'], { cwd, env });
  onTestFinished(async () => {
    await running.stop();
  });
  const ann = connect({ url: ready.url, token: env.ANN_TOKEN });
  const place = { ...env, BELAYER_URL: ready.url, TEMPORAL_ADDRESS: ready.temporal_address };
  const node = async (file: string) =>
    (await promisify(execFile)(process.execPath, ['--import', 'tsx', file], { cwd, env: { ...process.env, ...place } }))
      .stdout;
  const read = (file: string) => readFileSync(join(cwd, file), 'utf8');
  const submit = (id: string, file: string) => ann.submit({ id, apply: true, plan: parse(read(file)) as Plan });
  const requestOf = async (task: string) => (await ann.waitForRequest(task))!;
  const approve = async (task: string, phrase?: string) => {
    await ann.decide((await requestOf(task)).id, { action: 'approve', phrase });
    return ann.waitForEnd(task);
  };

  const [called, agent, submitted] = await Promise.all([
    node('guides/guard-one-call/refund.ts'),
    node('guides/in-front-of-an-agent/agent.ts'),
    node('library/submit.ts'),
    submit('owed', 'guides/change-many-things/plan.yaml'),
    submit('return-O1', 'guides/wait-for-the-world/plan.yaml'),
    submit('seat', 'tools/plan.yaml'),
  ]);
  expect(called).toMatch(/^pending /);
  expect((await approve('refund-O1', '86.40 USD')).status).toBe('completed');
  expect(read('refunds.jsonl')).toBe('{"order":"O1","cents":8640}\n');

  const review = await requestOf('owed');
  expect(review.set?.odd.map(({ key }) => key)).toEqual(['O3']);
  await ann.decide(review.id, { action: 'edit', leave_out: ['O3'] });
  expect((await approve('owed')).report?.message).toContain('21.60 USD. Failed: O5. Left out: O3.');

  await ann.sendEvent('return-O1', { name: 'parcel-back', data: { cents: 1500 } });
  expect((await approve('return-O1')).status).toBe('completed');
  expect(read('refunds.jsonl')).toContain('{"order":"O1","cents":1500}');

  expect(agent).toMatch(/^to-eve: pending /m);
  expect((await requestOf('to-ivy')).flags).toEqual([]);
  expect((await requestOf('to-eve')).flags.map(({ code }) => code)).toContain('untrusted_source');

  expect((await approve('seat')).plan.steps[0]?.result).toEqual({ holder: read('seats/A1') });
  await ann.undo('seat');
  await ann.waitForEnd('seat');
  expect(() => read('seats/A1')).toThrow('ENOENT');

  expect(submitted).toContain('Refund order O2');
  expect(await node('library/embedded.ts')).toContain('orders.refund');
}, 300_000);

test("the policy page's policy passes the policy tests of the command line's page", async () => {
  const cwd = projectWith({
    ...FILES,
    'tests.yaml': blockWith('docs/cli.md', 'tests:'),
    'belayer.config.ts': `import base from '${BASE}';
      export default { ...base, policy: 'policy/policy.yaml' };`,
  });
  expect(await belayer(['policy', 'test', 'tests.yaml'], { cwd, env })).toMatchObject({ code: 0, stderr: '' });
});
