import { Client, Connection, isGrpcServiceError } from '@temporalio/client';
import { TASK_QUEUE } from '../core/protocol.ts';
import { refuse } from '../core/refusal.ts';

export interface TemporalPlace {
  /** `host:port`. Default: `TEMPORAL_ADDRESS`, or `localhost:7233`. */
  address?: string | undefined;
  /** Default: `TEMPORAL_NAMESPACE`, or `default`. */
  namespace?: string | undefined;
  /** It belongs to one ledger. Default: `BELAYER_TASK_QUEUE`, or `belayer`. */
  taskQueue?: string | undefined;
}

export interface Temporal {
  namespace: string;
  taskQueue: string;
  /** For the worker's own connection. */
  options: { address: string };
  connection: Connection;
  client: Client;
  /** Throws `unavailable` unless the namespace answers. */
  check(): Promise<void>;
}

const DEADLINE_MS = 5000;
const NOT_FOUND = 5;

export async function connectTemporal(place: TemporalPlace = {}): Promise<Temporal> {
  const { env } = process;
  const address = place.address ?? (env.TEMPORAL_ADDRESS?.trim() || 'localhost:7233');
  const namespace = place.namespace ?? (env.TEMPORAL_NAMESPACE?.trim() || 'default');
  const taskQueue = place.taskQueue ?? (env.BELAYER_TASK_QUEUE?.trim() || TASK_QUEUE);
  if (address.includes('/'))
    refuse('cannot_start', `${address} is not an address of Temporal.`, 'Write it as host:port.');
  const options = { address };
  // gRPC would otherwise wait up to two minutes between tries at a server that is back.
  const connection = Connection.lazy({ ...options, channelArgs: { 'grpc.max_reconnect_backoff_ms': 2000 } });

  async function check(): Promise<void> {
    try {
      await connection.withDeadline(Date.now() + DEADLINE_MS, () =>
        connection.workflowService.describeNamespace({ namespace }),
      );
    } catch (error) {
      if (isGrpcServiceError(error) && Number(error.code) === NOT_FOUND) {
        refuse(
          'unavailable',
          `Temporal at ${address} has no namespace ${namespace}.`,
          'Create it, or set TEMPORAL_NAMESPACE.',
        );
      }
      refuse(
        'unavailable',
        `Temporal cannot be reached at ${address}.`,
        'Start it, set TEMPORAL_ADDRESS, or use "belayer dev", which brings its own.',
      );
    }
  }

  await check().catch(async (error: unknown) => {
    await connection.close();
    throw error;
  });
  return { namespace, taskQueue, options, connection, client: new Client({ connection, namespace }), check };
}
