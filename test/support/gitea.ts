import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { vi } from 'vitest';
import { requirePort } from '../../runtime/process/ports.ts';
import { pushedRepository } from './git.ts';
import { program, serverFolder, unprivileged } from './programs.ts';

export type Gitea = Awaited<ReturnType<typeof startGitea>>;
export type Hosted = Awaited<ReturnType<Gitea['newRepository']>>;

const settings = (folder: string, port: number) => `WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

export async function startGitea() {
  const [gitea, folder, port] = [await program('gitea'), serverFolder('gitea'), await requirePort(0, 'Gitea')];
  const config = join(folder, 'app.ini');
  const options = { ...unprivileged(), cwd: folder, env: { PATH: '/usr/local/bin:/usr/bin:/bin', HOME: folder } };
  writeFileSync(config, settings(folder, port));
  chownSync(config, options.uid ?? -1, options.gid ?? -1);
  const command = async (line: string) =>
    (await promisify(execFile)(gitea, [...line.split(' '), '--config', config], options)).stdout.trim();
  await command('migrate');
  await command(`admin user create --username ops --email ops@example.com --password ${randomUUID()}`);
  const token = await command('admin user generate-access-token --username ops --scopes all --raw');

  const server = spawn(gitea, ['web', '--config', config], { ...options, stdio: 'ignore' });
  const exited = once(server, 'exit');
  const url = `http://127.0.0.1:${port}/api/v1`;
  async function call(method: string, path: string, body?: object) {
    const headers = { authorization: `token ${token}`, 'content-type': 'application/json' };
    const response = await fetch(url + path, { method, headers, ...(body && { body: JSON.stringify(body) }) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${method} ${path} with ${response.status}: ${text}`);
    return text && JSON.parse(text);
  }
  async function stop() {
    server.kill('SIGKILL');
    await exited;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  await vi
    .waitFor(() => call('GET', '/user'), { timeout: 60_000, interval: 100 })
    .catch(async (error: unknown) => {
      await stop();
      throw error;
    });

  async function newRepository() {
    const name = randomUUID();
    const api = (method: string, path: string, body?: object) => call(method, `/repos/ops/${name}${path}`, body);
    await call('POST', '/user/repos', { name, private: true, default_branch: 'main' });
    /** Pushes `files` as the first commit, and gives the folder of the clone. */
    async function push(files: Record<string, string>) {
      const root = pushedRepository(files, `http://ops:${token}@127.0.0.1:${port}/ops/${name}.git`);
      // Gitea takes in a push on a queue. Until then the repository counts as empty, and its pull requests answer 404.
      await vi.waitFor(() => api('GET', '/pulls'), { timeout: 60_000, interval: 100 });
      return root;
    }
    return { options: { url, token, repository: `ops/${name}` }, api, push };
  }
  return { newRepository, stop };
}
