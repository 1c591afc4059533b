import { execFile, execFileSync } from 'node:child_process';
import {
  accessSync,
  chownSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { lockFolder } from '../../runtime/process/folder-lock.ts';

const run = promisify(execFile);
const IS_ROOT = process.getuid?.() === 0;

/** The packages that hold each program. */
export const SOURCES = {
  bwrap: { conda: 'bubblewrap', debian: 'bubblewrap' },
  // Chromium without its own windows and menus, which cost more to start for each test than the page does.
  'chromium-headless-shell': { debian: 'chromium-headless-shell' },
  'docker-compose': { conda: 'docker-compose' },
  firefox: { debian: 'firefox-esr' },
  mailpit: { conda: 'mailpit' },
  openssl: { conda: 'openssl', debian: 'openssl' },
  pg_isready: { conda: 'postgresql' },
  gitea: { conda: 'gitea' },
  initdb: { conda: 'postgresql' },
  pg_ctl: { conda: 'postgresql' },
  pg_dump: { conda: 'postgresql' },
  pgbouncer: { debian: 'pgbouncer' },
  postgres: { conda: 'postgresql' },
  setfacl: { debian: 'acl' },
  // Without pytz, which it does not depend on, Radicale refuses an event that names a time zone.
  radicale: { debian: 'radicale python3-tz' },
} satisfies Record<string, Source>;
type Source = { conda?: string; debian?: string };

// Root's home is closed to the user that its servers run as.
const CACHE = IS_ROOT
  ? '/var/cache/belayer-test-programs'
  : join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'belayer-test-programs');

function onPath(name: string): string | undefined {
  const candidates = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name));
  return candidates.find((file) => {
    try {
      accessSync(file, constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

// The mark is written last, so that an install that was cut short is never used.
const markOf = (conda: string) => join(CACHE, conda, 'installed');

function find(name: string, { conda }: Source): string | undefined {
  return onPath(name) ?? (conda && existsSync(markOf(conda)) ? join(CACHE, conda, 'bin', name) : undefined);
}

async function install({ conda, debian }: Source): Promise<void> {
  const options = { maxBuffer: 1 << 26, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
  if (conda && onPath('micromamba')) {
    const prefix = join(CACHE, conda);
    rmSync(prefix, { recursive: true, force: true });
    await run('micromamba', ['create', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', conda], options);
    writeFileSync(markOf(conda), '');
  } else if (debian && IS_ROOT && onPath('apt-get')) {
    await run('apt-get', ['update'], options);
    await run(
      'apt-get',
      ['install', '-y', '--no-install-recommends', '-o', 'DPkg::Lock::Timeout=120', ...debian.split(' ')],
      options,
    );
  }
}

/** The path of a program: on PATH, or else installed once. Test files may call this at the same time. */
export async function program(name: keyof typeof SOURCES): Promise<string> {
  const source: Source = SOURCES[name];
  let found = find(name, source);
  if (found) return found;
  mkdirSync(CACHE, { recursive: true, mode: 0o755 });
  let release;
  while (!(release = lockFolder(CACHE, 'install'))) await sleep(200);
  try {
    if (!find(name, source)) await install(source);
  } finally {
    release();
  }
  if ((found = find(name, source))) return found;
  const ways = [
    source.conda && `put micromamba on PATH, so that they can install conda-forge's ${source.conda}`,
    source.debian && `run: sudo apt-get install ${source.debian}`,
  ];
  throw new Error(`The tests need ${name}. Put it on PATH, or ${ways.filter(Boolean).join(', or ')}.`);
}

/** Options for `spawn` and `execFile` that run a server as `nobody` when the tests run as root. */
export function unprivileged(): { uid?: number; gid?: number } {
  if (!IS_ROOT) return {};
  const id = (flag: string) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** A new temporary folder that an `unprivileged` server owns. The caller removes it. */
export function serverFolder(name: string): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `belayer-${name}-`)));
  const { uid = -1, gid = -1 } = unprivileged();
  chownSync(folder, uid, gid);
  return folder;
}
