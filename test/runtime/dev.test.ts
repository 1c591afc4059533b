import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import type { Client } from '../../client/client.ts';
import { connect } from '../../client/index.ts';
import { email } from '../../plugins/tools/email/index.ts';
import { findDev, type DevAddresses } from '../../runtime/dev/file.ts';
import type { CaughtMail } from '../../runtime/dev/mail-store.ts';
import { startDev, type Dev, type DevOptions } from '../../runtime/dev/start.ts';
import { isRunning } from '../../runtime/process/mark.ts';
import { folderWith } from '../support/folder.ts';
import { startSmtp } from '../support/smtp.ts';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

beforeEach(() => void vi.stubEnv('SMTP_URL', undefined));

async function started(data: string, options: DevOptions = {}): Promise<Dev> {
  const dev = await startDev({ data, port: 0, log: pino({ level: 'silent' }), ...options });
  onTestFinished(() => dev.stop());
  return dev;
}

function clientOf({ url, token }: DevAddresses): Client {
  return connect({ url, token: token ?? '' });
}

async function submitMail(client: Client, id: string): Promise<string> {
  const parameters = { to: 'sam@example.com', subject: id, body: 'Hello' };
  await client.submit({ id, apply: true, plan: { steps: [{ id: 'mail', tool: 'email.send', parameters }] } });
  return (await client.waitForRequest(id))?.id ?? '';
}

async function stage(client: Client, id: string, request: string): Promise<void> {
  await client.decide(request, { action: 'approve' });
  await expect.poll(async () => (await client.task(id)).status).toBe('staged');
}

async function release(client: Client, id: string): Promise<void> {
  await client.release(id, { step: 'mail' });
  expect((await client.waitForEnd(id)).status).toBe('completed');
}

async function subjects({ mailUrl }: DevAddresses): Promise<string[]> {
  const { items } = (await (await fetch(`${mailUrl}/messages`)).json()) as { items: CaughtMail[] };
  return items.map(({ subject }) => subject);
}

test('a restart keeps tasks, mail, the token and every address', async () => {
  const data = folderWith();
  const { stop, ...first } = await started(data);
  const client = clientOf(first);
  await stage(client, 'before', await submitMail(client, 'before'));
  await release(client, 'before');
  const request = await submitMail(client, 'across');
  await stop();
  expect(await findDev(data)).toBeUndefined();

  const second = await started(data);

  expect(second).toMatchObject(first);
  await stage(client, 'across', request);
  await release(client, 'across');
  expect(await subjects(second)).toEqual(['across', 'before']);
  expect(statSync(join(data, 'dev.json')).mode & 0o077).toBe(0);
});

test('after kill -9 in a cancel window, the next dev sends the mail once', async () => {
  const data = folderWith();
  const args = [MAIN, 'dev', '--json', '--port', '0', '--data', data];
  const child = spawn(process.execPath, args, { cwd: data, stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(() => void child.kill());
  const { url } = JSON.parse(String(await once(child.stdout, 'data')));
  const client = connect({ url, token: (await findDev(data))?.token ?? '' });
  await stage(client, 'staged', await submitMail(client, 'staged'));
  const temporal = JSON.parse(readFileSync(join(data, 'temporal.json'), 'utf8'));

  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(await findDev(data)).toBeUndefined();
  const dev = await started(data);

  expect(isRunning(temporal)).toBe(false);
  await release(clientOf(dev), 'staged');
  expect(await subjects(dev)).toEqual(['staged']);
});

test('with port 0 two folders run side by side, but a second dev on one folder is refused', async () => {
  const data = folderWith();
  // Here they share one process, and so one SMTP_URL.
  const config = ({ smtpUrl }: { smtpUrl: string }) => ({ tools: email({ url: smtpUrl, from: 'shop@example.com' }) });
  const [one, other] = await Promise.all([started(data, { config }), started(folderWith(), { config })]);

  await expect(started(data)).rejects.toThrow(`Another belayer dev is running at ${one.url} with the data folder`);

  expect(one).toMatchObject((await findDev(data)) ?? { found: true });
  await stage(clientOf(other), 'other', await submitMail(clientOf(other), 'other'));
  await release(clientOf(other), 'other');
  expect([await subjects(one), await subjects(other)]).toEqual([[], ['other']]);
  expect((await clientOf(one).tasks()).items).toEqual([]);
});

test('a port in use and a broken config are named, and leave the folder free for the next try', async () => {
  const data = folderWith({
    'syntax.ts': 'export default { tools: ; };',
    'typo.ts': `export default { policy: { cancel_windw: '1m' } };`,
  });
  const taken = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void taken.close());
  await once(taken, 'listening');
  const { port } = taken.address() as AddressInfo;

  await expect(started(data, { port })).rejects.toThrow(`Port ${port}, for the API, is in use. Stop what is using it`);
  await expect(started(data, { config: join(data, 'syntax.ts') })).rejects.toThrow(/syntax.ts:1: Unexpected token/);
  await expect(started(data, { config: join(data, 'typo.ts') })).rejects.toThrow('Did you mean "cancel_window"?');

  expect((await clientOf(await started(data)).tools()).items).toContainEqual(
    expect.objectContaining({ name: 'email.send' }),
  );
});

test("a config's own principals and SMTP_URL replace the local person and the catcher", async () => {
  const smtp = await startSmtp();
  onTestFinished(() => smtp.stop());
  vi.stubEnv('SMTP_URL', smtp.url);
  const ann = {
    id: 'ann',
    kind: 'person' as const,
    roles: ['requester'],
    token: 'a-token-that-is-long-enough-for-ann',
  };
  const config = () => ({ tools: email({ from: 'shop@example.com' }), principals: [ann] });
  const dev = await started(folderWith(), { config });
  const client = connect({ url: dev.url, token: ann.token });

  await stage(client, 'real', await submitMail(client, 'real'));
  await release(client, 'real');

  expect(dev.token).toBeNull();
  expect([smtp.messages.length, await subjects(dev)]).toEqual([1, []]);
});

test('the local person has the roles that rules name', async () => {
  const rules = [{ id: 'mail', match: { tools: ['email.send'] }, approvers: { role: 'press-office' } }];
  const config = () => ({ tools: email({ from: 'shop@example.com' }), policy: { rules } });
  const dev = await started(folderWith(), { config });

  await stage(clientOf(dev), 'role', await submitMail(clientOf(dev), 'role'));
  await release(clientOf(dev), 'role');

  expect(await subjects(dev)).toEqual(['role']);
});
