import { spawnSync } from 'node:child_process';
import { readdir } from 'node:fs/promises';
import { dirname, join, posix, resolve } from 'node:path';
import type { Root } from '../root.ts';

// Named one by one: a read-only view of everything would still offer home folders, and sockets such as Docker's.
const SYSTEM = [
  ...['usr', 'bin', 'sbin', 'lib', 'lib32', 'lib64', 'nix/store'].map((name) => `/${name}`),
  ...['alternatives', 'ld.so.cache', 'passwd', 'group', 'localtime', 'ssl/certs'].map((name) => `/etc/${name}`),
  // Node and npm, wherever a version manager has put them.
  dirname(process.execPath),
  resolve(process.execPath, '../../lib'),
];

const ISOLATION = ['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL'];
const readOnly = (path: string): string[] => ['--ro-bind-try', path, path];
const BASE = [...ISOLATION, '--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', ...SYSTEM.flatMap(readOnly)];

export interface Sandbox {
  /** Whether bubblewrap is there and the kernel lets it work. Tried once. */
  works(): boolean;
  wrap(argv: string[]): Promise<string[]>;
}

/** Arguments that cover what the root denies, and any socket or pipe, which a read-only mount leaves usable. */
async function covers(root: Root, top: string, folder = ''): Promise<string[]> {
  const found: string[] = [];
  const entries = await readdir(join(top, folder), { withFileTypes: true }).catch(() => undefined);
  if (!entries) return ['--tmpfs', join(top, folder)];
  for (const entry of entries) {
    const path = posix.join(folder, entry.name);
    if (entry.isSymbolicLink()) continue;
    if (entry.isDirectory())
      found.push(...(root.denies(path) ? ['--tmpfs', join(top, path)] : await covers(root, top, path)));
    else if (root.denies(path) || !entry.isFile()) found.push('--ro-bind', '/dev/null', join(top, path));
  }
  return found;
}

export function sandboxOf(root: Root, bwrap: string | false, readable: string[]): Sandbox {
  let works: boolean | undefined;
  return {
    works: () =>
      (works ??= bwrap !== false && spawnSync(bwrap, [...BASE, '--', 'true'], { timeout: 10_000 }).status === 0),
    async wrap(argv) {
      const top = root.folder();
      const mounts = [
        ...[...readable.map((path) => resolve(path)), top].flatMap(readOnly),
        ...(await covers(root, top)),
      ];
      const home = ['--setenv', 'HOME', '/tmp', '--setenv', 'TMPDIR', '/tmp'];
      return [String(bwrap), ...BASE, ...mounts, '--remount-ro', '/', ...home, '--chdir', top, '--', ...argv];
    },
  };
}
