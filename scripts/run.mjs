import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Runs a command line in the package's folder, and exits if it fails. Its output goes to stderr, clear of `--json`. */
export function run(command) {
  const { status } = spawnSync(command, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`This failed: ${command}`);
  process.exit(status ?? 1);
}
