import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { expect, test } from 'vitest';
import { LOOPBACK, requirePort } from '../../runtime/process/ports.ts';

async function listenOn(port: number): Promise<number> {
  const server = createServer().listen(port, LOOPBACK);
  await once(server, 'listening');
  const bound = (server.address() as AddressInfo).port;
  await once(server.close(), 'close');
  return bound;
}

// Linux picks among about 7,000 ports at random, so by chance a dozen of these would meet.
test('a port that was found free is not given to whoever asks for any, and can be listened on', async () => {
  const found = new Set<number>();
  for (let count = 0; count < 100; count += 1) found.add(await requirePort(0, 'the test'));
  const others: number[] = [];
  for (let count = 0; count < 1000; count += 1) others.push(await listenOn(0));

  expect(others.filter((port) => found.has(port))).toEqual([]);
  for (const port of found) expect(await listenOn(port)).toBe(port);
});
