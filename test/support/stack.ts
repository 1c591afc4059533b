import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client as TemporalClient, Connection } from '@temporalio/client';
import { pino } from 'pino';
import { connect } from '../../client/index.ts';
import type { Config } from '../../core/config/settings.ts';
import { start, type StartOptions } from '../../runtime/start.ts';
import { startTemporal } from '../../runtime/temporal/embedded.ts';
import { startPostgres } from './postgres.ts';
import { KEY, NO_WINDOWS, PRINCIPALS } from './principals.ts';

export { NO_WINDOWS, PRINCIPALS };

export type Stack = Awaited<ReturnType<typeof startStack>>;

/**
 * A real Temporal, ledger, worker and server. Unless the config says otherwise: the usual principals, and no windows.
 * With `BELAYER_TEST_LEDGER=postgres` the ledger is in a PostgreSQL of its own.
 */
export async function startStack(config: Config, options: StartOptions & { temporalArgs?: string[] } = {}) {
  const data = mkdtempSync(join(tmpdir(), 'belayer-'));
  const server = await startTemporal({ data, port: 0, uiPort: false, args: options.temporalArgs });
  const connection = await Connection.connect({ address: server.address });
  const postgres = process.env.BELAYER_TEST_LEDGER === 'postgres' ? await startPostgres() : undefined;
  const ledger = postgres ? { database: postgres.url, key: KEY } : { database: false as const };
  const logs: string[] = [];
  const log = pino({ level: 'debug' }, { write: (line) => void logs.push(line) });
  const begin = (given: Config, more: StartOptions) => {
    const policy = typeof given.policy === 'string' ? given.policy : { ...NO_WINDOWS, ...given.policy };
    const place = { data, ...ledger, server: { port: 0 }, temporal: { address: server.address }, log };
    return start({ principals: PRINCIPALS, ...given, policy }, { ...place, ...options, ...more });
  };
  const clear = async () => {
    await connection.close();
    await server.stop();
    await postgres?.stop();
    rmSync(data, { recursive: true, force: true });
  };
  let belayer = await begin(config, {}).catch(async (error: unknown) => {
    await clear();
    throw error;
  });
  const url = belayer.url ?? '';
  return {
    data,
    postgres,
    url,
    temporalAddress: server.address,
    /** A plain Temporal client. */
    temporal: new TemporalClient({ connection }),
    /** Every line that was logged. */
    logs,
    log,
    /** Over HTTP. */
    as: (principal: string) => connect({ url, token: `token-of-${principal}` }),
    direct: (principal?: string) => belayer.client(principal),
    /** Stops the worker and the server, and starts them on the same ledger and port. */
    async restart(given: Config = config, more: StartOptions = {}) {
      await belayer.stop();
      belayer = await begin(given, { ...(url !== '' && { server: { port: Number(new URL(url).port) } }), ...more });
    },
    async stop() {
      await belayer.stop();
      await clear();
    },
  };
}
