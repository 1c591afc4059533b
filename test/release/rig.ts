// One Temporal and one PostgreSQL, for several ledgers whose tasks have the same ids.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import type { Config } from '../../index.ts';
import { startWithInternals, type StartOptions } from '../../runtime/start.ts';
import { startTemporal } from '../../runtime/temporal/embedded.ts';
import { startPostgres } from '../support/postgres.ts';
import { KEY } from '../support/principals.ts';

export type Dialect = 'sqlite' | 'postgres';
export type Rig = Awaited<ReturnType<typeof startRig>>;

/** Each name is a namespace, and a data folder. */
export async function startRig(names: string[], temporalArgs: string[] = []) {
  const data = mkdtempSync(join(tmpdir(), 'belayer-'));
  for (const name of names) mkdirSync(join(data, name));
  const args = [...names.flatMap((name) => ['--namespace', name]), ...temporalArgs];
  const [temporal, postgres] = await Promise.all([
    startTemporal({ data, port: 0, uiPort: false, args }),
    startPostgres(),
  ]);
  return {
    address: temporal.address,
    postgresUrl: postgres.url,
    folderOf: (name: string) => join(data, name),
    start: (name: string, database: string | false, config: Config, options: StartOptions = {}) =>
      startWithInternals(
        config,
        {
          data: join(data, name),
          database,
          key: KEY,
          temporal: { address: temporal.address, namespace: name },
          log: pino({ level: 'silent' }),
          ...options,
        },
        (opened) => opened,
      ),
    async stop() {
      await Promise.all([temporal.stop(), postgres.stop()]);
      rmSync(data, { recursive: true, force: true });
    },
  };
}
