// The branches that only macOS takes, run on this system.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, Server, type AddressInfo } from 'node:net';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { isRunning, markOf } from '../../runtime/process/mark.ts';
import { LOOPBACK, preferPort, requirePort } from '../../runtime/process/ports.ts';

beforeEach(() => void vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin'));

test('a port at which another program answers is in use, although listening on it would succeed', async () => {
  const other = createServer((socket) => socket.destroy()).listen(0, LOOPBACK);
  await once(other, 'listening');
  const { port } = other.address() as AddressInfo;
  const listen = vi.spyOn(Server.prototype, 'listen');

  await expect(requirePort(port, 'Temporal')).rejects.toThrow('is in use');
  expect(await preferPort(port)).toBe(0);
  expect(listen).not.toHaveBeenCalled();

  await once(other.close(), 'close');
  expect(await requirePort(port, 'Temporal')).toBe(port);
});

test('a process is known without /proc and without a PATH, until it ends', async () => {
  const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)']);
  onTestFinished(() => void child.kill());
  vi.stubEnv('PATH', '/nowhere');
  const mark = markOf(Number(child.pid));
  expect(mark.started).toMatch(/\d\d:\d\d:\d\d \d{4}$/);
  expect([isRunning(mark), isRunning({ ...mark, started: 'Mon Jan  1 00:00:00 2001' })]).toEqual([true, false]);
  child.kill();
  await once(child, 'exit');
  expect(isRunning(mark)).toBe(false);
});
