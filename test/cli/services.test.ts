import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findDev } from '../../runtime/dev/file.ts';
import { requirePort } from '../../runtime/process/ports.ts';
import { folderWith } from '../support/folder.ts';
import { belayer, service, type Options } from './process.ts';
import { shopConfig, step } from './shop.ts';

const ANN =
  "principals: [{ id: 'ann', kind: 'person', roles: ['requester'], token: 'ann-0123456789abcdef0123456789' }]";

async function started(args: string[], options: Options) {
  const found = await service(args, options);
  onTestFinished(async () => {
    await found.running.stop();
  });
  return found;
}

test(
  'with no dev running, plan, apply and undo each run one and leave nothing behind',
  { timeout: 240_000 },
  async () => {
    const cwd = folderWith({
      'belayer.config.ts': shopConfig(),
      'plan.json': JSON.stringify({ steps: [step('hold', 'A')] }),
    });
    const planned = await belayer(['plan', 'plan.json', '--json'], { cwd });
    expect(planned.code).toBe(0);
    expect(await findDev(join(cwd, '.belayer'))).toBeUndefined();
    const applied = await belayer(['apply', planned.json().id], { cwd });
    expect(applied.code).toBe(0);
    expect(applied.stderr).not.toContain('"level"');
    expect(readFileSync(join(cwd, 'effects.log'), 'utf8')).toBe('A held\n');
    expect((await belayer(['undo', planned.json().id], { cwd })).code).toBe(0);
    expect(readFileSync(join(cwd, 'effects.log'), 'utf8')).toBe('A held\nA freed\n');
  },
);

test(
  'with no dev running, an approval is taken, and a cancel stops the step that was due',
  { timeout: 240_000 },
  async () => {
    const cwd = folderWith({
      'shop.config.ts': shopConfig(),
      'plan.json': JSON.stringify({ steps: [step('refund', 'C', { cents: 900 })] }),
    });
    const run = (line: string) => belayer([...line.split(' '), '--config', 'shop.config.ts'], { cwd });
    const { stdout } = await run('run plan.json --apply --id due');
    const [, approve = ''] = /belayer (approve \w+) --config shop.config.ts/.exec(stdout) ?? [];

    expect(await run(approve)).toMatchObject({ code: 0, stderr: expect.stringContaining('The task is kept') });
    expect(await run('cancel due')).toMatchObject({ code: 0, stdout: expect.stringContaining('No further step') });
    expect((await run('status due --follow')).code).toBe(4);
    expect(existsSync(join(cwd, 'effects.log'))).toBe(false);
  },
);

test("a worker in another folder joins a dev with that dev's config and mail catcher, and signals stop both", async () => {
  const mail = { tool: 'email.send', parameters: { to: ['sam@example.com'], subject: 'Joined', body: 'Hello' } };
  const plan = JSON.stringify({ steps: [step('hold', 'B'), mail] });
  const cwd = folderWith({ 'shop.config.ts': shopConfig(), 'plan.json': plan });
  const data = join(cwd, 'state');
  const dev = await started(['dev', '--no-worker', '--port', '0', '--config', 'shop.config.ts', '--data', data], {
    cwd,
  });
  expect(Object.keys(dev.ready)).toEqual(['ready', 'url', 'temporal_address', 'temporal_ui']);
  const worker = await started(['worker', '--data', data], { cwd: folderWith() });
  expect(worker.ready).toEqual(dev.ready);

  const { request } = (await belayer(['run', 'plan.json', '--apply', '--json', '--data', data], { cwd })).json();
  expect((await belayer(['approve', request.id, '--follow', '--data', data], { cwd })).code).toBe(0);
  expect(await (await fetch((await findDev(data))?.mailUrl ?? '')).text()).toContain('Joined');

  expect(await worker.running.stop('SIGTERM')).toBe(0);
  expect(await dev.running.stop('SIGINT')).toBe(0);
  expect(dev.running.stdout.trimEnd().split('\n')).toHaveLength(1);
  const temporalPort = Number(dev.ready.temporal_address.split(':')[1]);
  expect(await requirePort(temporalPort, 'the test')).toBe(temporalPort);
});

test.each([
  ['dev --port TAKEN', shopConfig(), 'Port TAKEN, for the API, is in use'],
  ['dev --port 0', 'export default {\n  tools: [,\n', 'belayer.config.ts:'],
  ['worker --temporal-address NOWHERE', shopConfig(), 'NOWHERE'],
  ['serve --port 0 --temporal-address NOWHERE', shopConfig(ANN), 'NOWHERE'],
  ['serve --temporal-address NOWHERE', shopConfig(), 'principals'],
])('a start that cannot work says why in two lines: %s', async (line, config, cause) => {
  const taken = createServer().listen(0, '127.0.0.1');
  await once(taken, 'listening');
  onTestFinished(() => void taken.close());
  const nowhere = `127.0.0.1:${await requirePort(0, 'the test')}`;
  const fill = (text: string) =>
    text.replace('TAKEN', String((taken.address() as AddressInfo).port)).replace('NOWHERE', nowhere);

  const { code, stderr } = await belayer(fill(line).split(' '), { cwd: folderWith({ 'belayer.config.ts': config }) });

  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^Error: .+\n.+\n$/) });
  expect(stderr).toContain(fill(cause));
});
