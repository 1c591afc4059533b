import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client as TemporalClient, Connection } from '@temporalio/client';
import { pino } from 'pino';
import { connect } from '../../client/index.ts';
import type { Config } from '../../core/config.ts';
import { startTemporal } from '../../runtime/embedded-temporal.ts';
import { start, type StartOptions } from '../../runtime/start.ts';

/** Each one's token is `token-of-<id>`. */
export const PRINCIPALS = (
  [
    { id: 'ann', kind: 'person', roles: ['approver', 'operator', 'auditor'] },
    { id: 'bob', kind: 'person', roles: ['approver'] },
    { id: 'uma', kind: 'person', roles: [] },
    { id: 'shop', kind: 'service', roles: [] },
    { id: 'chat', kind: 'service', roles: ['delegate'] },
    { id: 'bot', kind: 'agent', roles: [] },
  ] as const
).map((principal) => ({ ...principal, roles: [...principal.roles] as string[], token: `token-of-${principal.id}` }));

export const NO_WINDOWS = { soft_window: '0s', cancel_window: '0s', cooling_off: '0s' };

export type Stack = Awaited<ReturnType<typeof startStack>>;

/** A real Temporal, ledger, worker and server. Unless the config says otherwise: the principals above, and no windows. */
export async function startStack(config: Config, options: StartOptions & { temporalArgs?: string[] } = {}) {
  const data = mkdtempSync(join(tmpdir(), 'belayer-'));
  const server = await startTemporal({ data, port: 0, uiPort: false, args: options.temporalArgs });
  const connection = await Connection.connect({ address: server.address });
  const logs: string[] = [];
  const log = pino({ level: 'debug' }, { write: (line) => void logs.push(line) });
  const begin = (given: Config, more: StartOptions) => {
    const policy = typeof given.policy === 'string' ? given.policy : { ...NO_WINDOWS, ...given.policy };
    const place = { data, server: { port: 0 }, temporal: { address: server.address }, log };
    return start({ principals: PRINCIPALS, ...given, policy }, { ...place, ...options, ...more });
  };
  const clear = async () => {
    await connection.close();
    await server.stop();
    rmSync(data, { recursive: true, force: true });
  };
  let belayer = await begin(config, {}).catch(async (error: unknown) => {
    await clear();
    throw error;
  });
  const url = belayer.url ?? '';
  return {
    data,
    url,
    temporalAddress: server.address,
    /** A plain Temporal client. */
    temporal: new TemporalClient({ connection }),
    /** Every line that was logged. */
    logs,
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
