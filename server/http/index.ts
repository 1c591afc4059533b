import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { quote } from '../../core/errors/problem.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { createApp } from './app.ts';
import type { ListenOptions } from './options.ts';
import { mountProbes, type Probes } from './probes.ts';

export type { ListenOptions, ServedRoutes } from './options.ts';

/** Longer than a load balancer's usual minute, so that it never reuses a connection as we close it. */
const KEEP_ALIVE_MS = 65_000;
/** How long a stop waits for answers that are under way. */
const GRACE_MS = 5000;

interface Listening {
  url: string;
  stop(): Promise<void>;
}

export async function listen(options: ListenOptions): Promise<Listening> {
  const { host, port, publicUrl } = options;
  if (publicUrl !== undefined && !(/^https?:\/\/[^?#]+$/i.test(publicUrl) && URL.canParse(publicUrl))) {
    refuse('cannot_start', `The public URL ${quote(publicUrl)} is not an HTTP URL.`, 'Write it as https://host.');
  }
  const stopping = new AbortController();
  return serve(createApp({ ...options, stopping: stopping.signal }), host, port, stopping);
}

/** For a process that has no API. */
export function listenForProbes(probes: Probes, host: string, port: number): Promise<Listening> {
  return serve(mountProbes(new Hono(), probes), host, port, new AbortController());
}

async function serve(app: Hono, host: string, port: number, stopping: AbortController): Promise<Listening> {
  // The process may be the user's own, so its Request and Response are left as they are.
  const answer = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  const answering = new Set<ServerResponse>();
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    answering.add(response.once('close', () => answering.delete(response)));
    void answer(request, response);
  });
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    refuseAddress(error as NodeJS.ErrnoException, host, port);
  }
  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  let stopped: Promise<void> | undefined;
  return {
    url: `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`,
    stop: () => (stopped ??= close(server, stopping, answering)),
  };
}

async function close(server: Server, stopping: AbortController, answering: Set<ServerResponse>): Promise<void> {
  const closed = once(server.close(), 'close');
  stopping.abort();
  const signal = AbortSignal.timeout(GRACE_MS);
  while (answering.size > 0 && !signal.aborted) await sleep(10);
  // Browsers keep spare connections that have sent nothing, which Node does not count as idle.
  server.closeAllConnections();
  await closed;
}

function refuseAddress({ code }: NodeJS.ErrnoException, host: string, port: number): never {
  if (code === 'EADDRINUSE') {
    refuse(
      'cannot_start',
      `Port ${port} on ${host} is in use.`,
      'Stop what is using it, or choose another with --port.',
    );
  }
  const remedy = 'Give an address of this machine with --host, and a port from 1024 to 65535 with --port.';
  return refuse('cannot_start', `The server cannot listen on port ${port} of ${host} (${code}).`, remedy);
}
