import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { bundleProgram } from '../support/bundle.ts';

const FAULTS = ['crash', 'freeze', 'thaw', 'reset', 'redelivery', 'wake lost', 'commit unconfirmed', 'tool lacking'];
const CASES = [
  'reconcile',
  'undo ok',
  'refused expired',
  'refused stale',
  'stopped cancelled',
  'stopped step cancelled',
  'stopped step too_late',
  'rollback called off',
  'edit taken',
  'follow-up cancelled by an undo',
  'follow-up given up by a person',
  "follow-up made on its step's approval",
  'new plan reviewed',
  'call of a new plan',
  'approval by a named role',
  'approval of a batch with mixed rules',
  "flagged for a tool's own flag",
  'flagged for a twin that waits',
  'flagged for a twin that was made',
  'asked again for another policy',
  'asked again for another price',
  'claim in the commit of a record',
  'apply beside another',
  'undo in a set',
  'items left out',
  'answer about several unknown items',
  'paced',
  'undo accepted',
  'acceptance learned from reconcile',
  'accepted call became unknown',
  'callback before acceptance',
  'wait ended by an event',
  'wait for a time ended',
  'call after a check',
  'locks taken after a wait',
  'approval by an owner and then a role',
];

/** In a process of its own, because the simulator takes over the clock. A breach prints its shrunk history. */
async function simulate(...args: string[]): Promise<string> {
  const main = await bundleProgram(new URL('main.ts', import.meta.url));
  const ran = promisify(execFile)(process.execPath, ['--max-semi-space-size=64', main, ...args]);
  return (await ran.catch((error: { stdout: string; stderr: string }) => ({ stdout: error.stdout + error.stderr })))
    .stdout;
}

it(
  '120 simulated histories, with every kind of fault among them, break no guarantee',
  { timeout: 600_000 },
  async () => {
    // Not every run of 120 meets every case. If a change shifts the histories and one is missing, try other seeds.
    const output = await simulate('--seed', '241', '--histories', '120');
    expect(output).toContain('120 histories from seed 241, no breach');
    for (const kind of [...FAULTS, ...CASES]) expect(`\n${output}`).toContain(`\n${kind}: `);
  },
);
