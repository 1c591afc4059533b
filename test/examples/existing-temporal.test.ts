// The example's workers as processes, so that each can be killed. Effects are counted in the team's output.
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Client } from '@temporalio/client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import config from '../../examples/existing-temporal/belayer.config.ts';
import { dataConverter } from '../../examples/existing-temporal/codec.ts';
import { service } from '../cli/process.ts';
import { KEY } from '../support/principals.ts';
import { startStack, type Stack } from '../support/stack.ts';

const cwd = fileURLToPath(new URL('../../examples/existing-temporal', import.meta.url));
let stack: Stack;
let output = '';
const stops = { team: async (): Promise<unknown> => null, belayer: async (): Promise<unknown> => null };

const begin = {
  async team() {
    const env = { ...process.env, TEMPORAL_ADDRESS: stack.temporalAddress };
    const child = spawn(process.execPath, ['--import', 'tsx', 'worker.ts'], {
      cwd,
      env,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    child.stdout.on('data', (text) => (output += text));
    stops.team = async () => child.kill('SIGKILL');
  },
  async belayer() {
    const ledger = stack.postgres ? { DATABASE_URL: stack.postgres.url, BELAYER_KEY: KEY } : undefined;
    const env = { TEMPORAL_ADDRESS: stack.temporalAddress, ...ledger };
    const { running } = await service(['worker', '--data', stack.data], { cwd, env });
    stops.belayer = () => running.stop('SIGKILL');
  },
};

beforeAll(async () => {
  stack = await startStack(config, { worker: false });
  await Promise.all([begin.team(), begin.belayer()]);
});
afterAll(async () => {
  await Promise.all([stops.team(), stops.belayer()]);
  await stack.stop();
});

async function approved(customer: string) {
  const { workflow } = new Client({ connection: stack.temporal.connection, dataConverter });
  const handle = await workflow.start('suspectFraud', {
    workflowId: customer,
    taskQueue: 'fraud',
    args: [customer, customer],
  });
  const open = async () => (await stack.direct().requests({})).items.find(({ task }) => task === `freeze-${customer}`);
  await expect.poll(open, { timeout: 90_000 }).toBeDefined();
  await stack.direct().decide((await open())!.id, { action: 'approve' });
  return handle;
}
const effectsOn = (customer: string) => output.split('\n').filter((line) => line.includes(`${customer}-`));

test('a freeze that fails has the other lifted, and fails the workflow', async () => {
  await expect((await approved('court')).result()).rejects.toMatchObject({ cause: { type: 'TaskFailed' } });
  expect(effectsOn('court')).toEqual(['Frozen: court-current', 'Lifted: freeze-of-court-current']);
});

test('killing Belayer’s worker in mid-call repeats nothing, and nobody is asked', async () => {
  const handle = await approved('kim');
  await expect.poll(() => effectsOn('kim'), { interval: 5 }).toHaveLength(1);
  await stops.belayer();
  await begin.belayer();
  expect(await handle.result()).toEqual(['freeze-of-kim-current', 'freeze-of-kim-savings']);
  expect(effectsOn('kim')).toEqual(['Frozen: kim-current', 'Frozen: kim-savings']);
});

test('killing the team’s worker in mid-call repeats nothing, and a person says what happened', async () => {
  const handle = await approved('lee');
  await expect.poll(() => effectsOn('lee')).toHaveLength(1);
  await stops.team();
  await begin.team();
  const request = await stack.direct().waitForRequest('freeze-lee', { timeout: '60s' });
  expect(request?.kind).toBe('unknown_outcome');
  await stack.direct().decide(request!.id, { action: 'applied', result: { reference: 'by-hand' } });
  expect(await handle.result()).toEqual(['by-hand', 'freeze-of-lee-savings']);
  expect(effectsOn('lee')).toEqual(['Frozen: lee-current', 'Frozen: lee-savings']);
});
