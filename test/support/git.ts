import { execFileSync } from 'node:child_process';
import { folderWith } from './folder.ts';

export const AUTHOR = { name: 'Test', email: 'test@example.com' };

/** Keeps the developer's own git settings out of the tests. */
export const GIT_ENV = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1' };

export function gitIn(cwd: string, ...words: string[]): string {
  const identity = ['-c', `user.name=${AUTHOR.name}`, '-c', `user.email=${AUTHOR.email}`];
  const env = { ...process.env, ...GIT_ENV };
  return execFileSync('git', [...identity, ...words], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** A repository whose first commit holds `files`, and has been pushed to main at `url`. */
export function pushedRepository(files: Record<string, string | Buffer>, url: string): string {
  const root = folderWith(files);
  gitIn(root, 'init', '--initial-branch=main');
  gitIn(root, 'add', '.');
  gitIn(root, 'commit', '-m', 'Start');
  gitIn(root, 'remote', 'add', 'origin', url);
  gitIn(root, 'push', 'origin', 'main');
  return root;
}
