import { Client, Connection, isGrpcServiceError, type ClientOptions, type ConnectionLike } from '@temporalio/client';
import type { TemporalConfig } from '../../core/config/temporal.ts';
import { refuse } from '../../core/errors/refusal.ts';
import { TASK_QUEUE } from '../../core/protocol.ts';
import { securityFromEnvironment, type Security } from './tls.ts';

export interface TemporalLocation {
  /** `host:port`. Default: `TEMPORAL_ADDRESS`, or `localhost:7233`. */
  address?: string | undefined;
  /** Default: `TEMPORAL_NAMESPACE`, or `default`. */
  namespace?: string | undefined;
  /** It belongs to one ledger. Default: `BELAYER_TASK_QUEUE`, or `belayer`. */
  taskQueue?: string | undefined;
  /** Default: `TEMPORAL_API_KEY` and the `TEMPORAL_TLS` family. */
  security?: Security | undefined;
}

export interface Temporal {
  namespace: string;
  taskQueue: string;
  /** For the worker's own connection. */
  options: Security & { address: string; metadata: Record<string, string> };
  connection: Connection;
  client: Client;
  /** The same without interceptors. */
  reader: Client;
  /** The same as `client`, over another connection. */
  clientOn: (connection: ConnectionLike) => Client;
  /** Throws `unavailable` unless the namespace answers. */
  check(): Promise<void>;
}

const DEADLINE_MS = 5000;
const [NOT_FOUND, PERMISSION_DENIED, UNAUTHENTICATED] = [5, 7, 16];

/** The address and the credentials, with the environment's defaults. */
export function routeTo(place: TemporalLocation): Security & { address: string } {
  const address = place.address ?? (process.env.TEMPORAL_ADDRESS?.trim() || 'localhost:7233');
  if (address.includes('/'))
    refuse('cannot_start', `${address} is not an address of Temporal.`, 'Write it as host:port.');
  return { address, ...(place.security ?? securityFromEnvironment()) };
}

export async function connectTemporal(place: TemporalLocation = {}, config: TemporalConfig = {}): Promise<Temporal> {
  const { env } = process;
  const { address, ...security } = routeTo(place);
  const namespace = place.namespace ?? (env.TEMPORAL_NAMESPACE?.trim() || 'default');
  const taskQueue = place.taskQueue ?? (env.BELAYER_TASK_QUEUE?.trim() || TASK_QUEUE);
  // Temporal Cloud's regional addresses route by this header.
  const metadata: Record<string, string> = security.apiKey === undefined ? {} : { 'temporal-namespace': namespace };
  const options = { address, ...security, metadata };
  // gRPC would otherwise wait up to two minutes between tries at a server that is back.
  const connection = Connection.lazy({ ...options, channelArgs: { 'grpc.max_reconnect_backoff_ms': 2000 } });
  const { interceptors, plugins = [] } = config;
  const dataConverter = config.dataConverter as ClientOptions['dataConverter'];
  const clientOn = (over: ConnectionLike): Client =>
    new Client({
      connection: over,
      namespace,
      dataConverter,
      interceptors: interceptors?.client,
      plugins: [...plugins],
    });
  const client = clientOn(connection);
  const reader = new Client({ connection, namespace, dataConverter: client.options.loadedDataConverter });
  const ask = (over: Connection): Promise<unknown> =>
    over.withDeadline(Date.now() + DEADLINE_MS, () => over.workflowService.describeNamespace({ namespace }));

  async function check(): Promise<void> {
    try {
      await ask(connection);
    } catch (error) {
      refuseFailure(error, address, namespace, security.tls !== false);
    }
  }

  await check().catch(async (error: unknown) => {
    await connection.close();
    if (security.tls === false) throw error;
    // The SDK retries until the deadline, which then hides what was wrong with the handshake.
    const once = Connection.lazy({ ...options, interceptors: [] });
    await ask(once)
      .catch((cause: unknown) => refuseFailure(cause, address, namespace, true))
      .finally(() => once.close());
    throw error;
  });
  return { namespace, taskQueue, options, connection, client, reader, clientOn, check };
}

function refuseFailure(error: unknown, address: string, namespace: string, hasTls: boolean): never {
  const { code, details } = isGrpcServiceError(error) ? { code: Number(error.code), details: error.details } : {};
  if (code === NOT_FOUND) {
    refuse(
      'unavailable',
      `Temporal at ${address} has no namespace ${namespace}.`,
      'Create it, or set TEMPORAL_NAMESPACE.',
    );
  }
  if (code === PERMISSION_DENIED || code === UNAUTHENTICATED) {
    const remedy = 'Check TEMPORAL_API_KEY or the client certificate, and TEMPORAL_NAMESPACE.';
    refuse('unavailable', `Temporal at ${address} refuses access to the namespace ${namespace}.`, remedy);
  }
  if (hasTls) {
    const cause = /Last error: (?:Error: )?([^\n]{1,200}?)(?:\.? Resolution note|\n|$)/.exec(details ?? '')?.[1];
    const message = `Temporal cannot be reached over TLS at ${address}${cause ? ` (${cause})` : ''}.`;
    refuse('unavailable', message, 'Check TEMPORAL_ADDRESS and the TEMPORAL_TLS variables.');
  }
  const remedy = 'Start it, set TEMPORAL_ADDRESS, or use "belayer dev", which brings its own.';
  return refuse('unavailable', `Temporal cannot be reached at ${address}.`, remedy);
}
