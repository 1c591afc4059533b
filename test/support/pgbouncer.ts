import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { requirePort } from '../../runtime/process/ports.ts';
import { sql, type TestPostgres } from './postgres.ts';
import { program, serverFolder, unprivileged } from './programs.ts';

/** The same server, reached through a PgBouncer in the pool mode `session` or `transaction`. */
export async function behindPgBouncer(postgres: TestPostgres, mode: string): Promise<TestPostgres> {
  const folder = serverFolder('pgbouncer');
  const port = await requirePort(0, 'PgBouncer');
  const settings = `[databases]
* = host=127.0.0.1 port=${new URL(postgres.url).port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = trust
auth_file = users
pool_mode = ${mode}
; Each test has a database of its own, whose idle connections would otherwise fill the server.
server_idle_timeout = 2
; The default makes clients wait 15 seconds after a restart of the server.
server_login_retry = 1
`;
  writeFileSync(join(folder, 'pgbouncer.ini'), settings);
  writeFileSync(join(folder, 'users'), '"postgres" ""\n"guest" ""\n');
  const pooler = spawn(await program('pgbouncer'), ['pgbouncer.ini'], {
    ...unprivileged(),
    cwd: folder,
    stdio: 'ignore',
  });
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  while (!(await sql(url, 'SELECT 1').catch(() => false))) {
    if (pooler.exitCode !== null) throw new Error('PgBouncer did not start.');
    await sleep(50);
  }
  return {
    ...postgres,
    url,
    async stop() {
      if (pooler.kill('SIGKILL')) await once(pooler, 'exit');
      rmSync(folder, { recursive: true, force: true });
      await postgres.stop();
    },
  };
}
