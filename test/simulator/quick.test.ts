import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';

const MAIN = fileURLToPath(new URL('main.ts', import.meta.url));

/** In a process of its own, because the simulator takes over the clock. A breach prints its shrunk history. */
async function simulate(...args: string[]): Promise<string> {
  const ran = promisify(execFile)(process.execPath, ['--import', 'tsx', MAIN, ...args]);
  return (await ran.catch((error: { stdout: string; stderr: string }) => ({ stdout: error.stdout + error.stderr })))
    .stdout;
}

it(
  '200 simulated histories, with every kind of fault among them, break no guarantee',
  { timeout: 600_000 },
  async () => {
    const output = await simulate('--histories', '200');
    expect(output).toContain('200 histories from seed 1, no breach');
    const kinds = [
      'crash',
      'freeze',
      'thaw',
      'reset',
      'redelivery',
      'wake lost',
      'commit unconfirmed',
      'reconcile',
      'undo ok',
    ];
    for (const kind of [...kinds, 'refused expired', 'refused stale', 'stopped cancelled'])
      expect(output).toContain(`\n${kind}: `);
  },
);
