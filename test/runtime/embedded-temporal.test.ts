import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import Database from 'libsql';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isRunning, markOf, type ProcessMark } from '../../runtime/process/mark.ts';
import { findTemporal } from '../../runtime/temporal/binary.ts';
import { startTemporal, type TemporalOptions } from '../../runtime/temporal/embedded.ts';
import { folderWith } from '../support/folder.ts';

async function started(data: string, options: Partial<TemporalOptions> = {}) {
  const temporal = await startTemporal({ data, port: 0, uiPort: false, ...options });
  onTestFinished(() => temporal.stop());
  return temporal;
}

async function clientOf(address: string): Promise<Client> {
  const connection = await Connection.connect({ address });
  onTestFinished(() => connection.close());
  return new Client({ connection });
}

function serverOf(data: string): ProcessMark {
  return JSON.parse(readFileSync(join(data, 'temporal.json'), 'utf8'));
}

async function startedElsewhere(data: string) {
  const module = new URL('../../runtime/temporal/embedded.ts', import.meta.url).href;
  const script = `const { startTemporal } = await import(${JSON.stringify(module)});
    console.log((await startTemporal({ data: process.argv[1], port: 0, uiPort: false })).address);`;
  const parent = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script, data]);
  onTestFinished(() => void parent.kill());
  const [address] = await once(parent.stdout, 'data');
  return { parent, address: String(address).trim() };
}

test('it serves the UI, keeps history for 30 days and knows the search attributes', async () => {
  // This one runs the program itself, and not the script of `support/quick-temporal.ts`.
  vi.stubEnv('BELAYER_TEMPORAL_CLI', process.env.BELAYER_TEST_PLAIN_TEMPORAL ?? (await findTemporal()));
  const data = folderWith();
  const temporal = await started(data, { uiPort: 0 });
  const client = await clientOf(temporal.address);
  const searchAttributes = { BelayerStatus: ['waiting'], BelayerUser: ['ann'], BelayerTier: [3] };
  const run = await client.workflow.start('task', { workflowId: 'one', taskQueue: 'nobody', searchAttributes });

  expect((await run.describe()).searchAttributes).toMatchObject(searchAttributes);
  const { config } = await client.workflowService.describeNamespace({ namespace: 'default' });
  expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(30 * 86_400);
  expect((await fetch(`${temporal.ui}/api/v1/namespaces`)).status).toBe(200);

  const server = serverOf(data);
  await temporal.stop();
  expect(isRunning(server)).toBe(false);
});

test('a folder or a port that is in use is refused, and the first server goes on', async () => {
  const data = folderWith();
  const { address } = await started(data);
  const port = Number(address.split(':')[1]);

  await expect(started(data)).rejects.toThrow(/already running on .*--data/);
  await expect(started(folderWith(), { port })).rejects.toThrow(`Port ${port}, for Temporal, is in use. Stop`);
  expect(isRunning(serverOf(data))).toBe(true);
});

test('the server ends when its parent is killed', async () => {
  const data = folderWith();
  const { parent } = await startedElsewhere(data);
  const server = serverOf(data);
  expect(isRunning(server)).toBe(true);
  parent.kill('SIGKILL');
  await expect.poll(() => isRunning(server), { timeout: 30_000 }).toBe(false);
});

test('a server that outlives its parent is replaced, on the same port and with its workflows', async () => {
  const data = folderWith();
  const { parent, address } = await startedElsewhere(data);
  await (await clientOf(address)).workflow.start('task', { workflowId: 'kept', taskQueue: 'nobody' });
  const orphan = serverOf(data);
  process.kill(orphan.pid, 'SIGSTOP');
  parent.kill('SIGKILL');
  await once(parent, 'exit');

  await started(data, { port: Number(address.split(':')[1]) });

  expect(isRunning(orphan)).toBe(false);
  expect((await (await clientOf(address)).workflow.getHandle('kept').describe()).status.name).toBe('RUNNING');
});

test('another process that has the recorded pid is left alone', async () => {
  const bystander = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
  onTestFinished(() => void bystander.kill());
  const mark = markOf(Number(bystander.pid));
  const data = folderWith();
  writeFileSync(join(data, 'temporal.json'), JSON.stringify({ ...mark, started: 'at another time' }));

  await started(data);

  expect(isRunning(mark)).toBe(true);
});

test('a server that cannot start says why, and frees the folder', async () => {
  const data = folderWith();
  await expect(started(data, { args: ['--no-such-flag'] })).rejects.toThrow(
    /^Temporal did not start: unknown flag: --no-such-flag\. See .*temporal\.log/,
  );
  vi.stubEnv('BELAYER_TEMPORAL_CLI', join(folderWith({ temporal: '#!/bin/sh\nexit 3' }), 'temporal'));
  await expect(started(data)).rejects.toThrow('Temporal did not start: it ended with code 3.');
});

test('a server that loses a port while it starts is launched anew, and one that always does says so', async () => {
  const lost = 'echo "Failed to start gRPC listener: bind: address already in use"; exit 1';
  const unlucky = `#!/bin/sh\n[ -e "$0.ran" ] || [ "$1" = --version ] && exec "${await findTemporal()}" "$@"\ntouch "$0.ran"; ${lost}`;
  const folder = folderWith({ once: unlucky, always: `#!/bin/sh\n${lost}` });

  vi.stubEnv('BELAYER_TEMPORAL_CLI', join(folder, 'once'));
  const client = await clientOf((await started(folderWith())).address);
  expect((await client.workflowService.describeNamespace({ namespace: 'default' })).namespaceInfo?.name).toBe(
    'default',
  );

  vi.stubEnv('BELAYER_TEMPORAL_CLI', join(folder, 'always'));
  await expect(started(folderWith())).rejects.toThrow(/ended with code 1, after ".*address already in use"/);
});

test('after a change of CLI a database that still fits is used, and an older one is refused with the remedy', async () => {
  const data = folderWith();
  const file = join(data, 'temporal.db');
  const changeCli = () => writeFileSync(join(data, 'temporal-version.json'), '{ "version": "temporal version 1.1.0" }');
  await (await started(data)).stop();
  changeCli();
  await (await started(data)).stop();

  // Temporal added this table in version 0.9 of its schema.
  const database = new Database(file);
  database.exec('drop table chasm_node_maps');
  database.close();
  changeCli();
  await expect(started(data)).rejects.toThrow(
    /older Temporal CLI .* lacks chasm_node_maps\..* Delete the files .*temporal\.db\*/,
  );

  for (const suffix of ['', '-wal', '-shm']) rmSync(file + suffix, { force: true });
  await started(data);
});
