// The receiving end. It is never faulted, never deduplicates, and commits whether or not its caller still lives.
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { serve, tell } from './child.ts';
import type { Order, Received } from './provider.ts';

const received = new Map<string, Received[]>();

async function call(order: Order): Promise<null> {
  const { task, hang } = order;
  const entry: Received = { ...order, at: Date.now(), committedAt: null };
  received.set(task, [...(received.get(task) ?? []), entry]);
  if (hang?.point !== 'hang-then-commit') entry.committedAt = Date.now();
  if (hang) {
    tell({ task, is: 'held' });
    await sleep(Math.max(0, hang.until - Date.now()));
    tell({ task, is: 'gone' });
  }
  entry.committedAt ??= Date.now();
  return null;
}

const server = createServer((request, response) => {
  void json(request)
    .then(async (body) => (request.url === '/call' ? call(body as Order) : (received.get(body as string) ?? [])))
    .then(
      (answer) => response.end(JSON.stringify(answer)),
      () => response.destroy(),
    );
});

const commands = {
  start: () =>
    new Promise<string>((resolve) =>
      server.listen(0, '127.0.0.1', () => resolve(`http://127.0.0.1:${(server.address() as AddressInfo).port}`)),
    ),
};
export type ProviderCommands = typeof commands;
serve(commands);
