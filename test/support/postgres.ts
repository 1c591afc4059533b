import { execFile, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import { requirePort } from '../../runtime/process/ports.ts';
import { program, serverFolder, unprivileged } from './programs.ts';

export interface TestPostgres {
  /** For the superuser. Any other role can log in too, with no password. */
  url: string;
  /** Ends the server and removes its data. */
  stop(): Promise<void>;
  /** Ends the server as a crash would, runs `whileDown`, and starts it again on the same port and data. */
  restart(whileDown?: () => unknown): Promise<void>;
}

/** The rows of the last statement, from a connection of its own. */
export async function sql(url: string, text: string, values?: unknown[]): Promise<Record<string, unknown>[]> {
  const client = new pg.Client({ connectionString: url });
  client.on('error', () => {});
  await client.connect();
  try {
    return [await client.query(text, values)].flat().at(-1)?.rows ?? [];
  } finally {
    await client.end();
  }
}

/** `prepare` may change the files in the data folder before the first start. */
export async function startPostgres({
  durable = false,
  prepare = async (_folder: string) => {},
} = {}): Promise<TestPostgres> {
  const [initdb, postgres] = [await program('initdb'), await program('postgres')];
  const folder = serverFolder('postgres');
  const options = { ...unprivileged(), cwd: folder };
  const setUp = ['-D', folder, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync'];
  await promisify(execFile)(initdb, setUp, options);
  await prepare(folder);
  const port = await requirePort(0, 'PostgreSQL');
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  let server: ChildProcess;

  async function start(): Promise<void> {
    // Without fsync, commits still outlive the server, though not the machine.
    const flags = ['-D', folder, '-h', '127.0.0.1', '-p', String(port), '-k', '', ...(durable ? [] : ['-F'])];
    server = spawn(postgres, flags, { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    let log = '';
    server.stderr?.on('data', (chunk) => (log = `${log}${chunk}`.slice(-2000)));
    while (!(await sql(url, 'SELECT 1').catch(() => false))) {
      if (server.exitCode !== null) throw new Error(`PostgreSQL did not start: ${log}`);
      await sleep(50);
    }
  }
  async function halt(): Promise<void> {
    if (server.kill('SIGQUIT')) await once(server, 'exit');
  }

  await start();
  return {
    url,
    async stop() {
      await halt();
      rmSync(folder, { recursive: true, force: true });
    },
    async restart(whileDown) {
      await halt();
      try {
        await whileDown?.();
      } finally {
        await start();
      }
    },
  };
}
