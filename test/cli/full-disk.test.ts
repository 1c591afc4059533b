import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { findDev } from '../../runtime/dev/file.ts';
import { folderWith } from '../support/folder.ts';
import { belayer } from './process.ts';
import { shopConfig, step } from './shop.ts';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const full = openSync('/dev/full', 'w');
const project = () =>
  folderWith({ 'belayer.config.ts': shopConfig(), 'plan.json': JSON.stringify({ steps: [step('hold', 'A')] }) });

test('a service whose output and log are on a full disk does its work, and stops in good order', async () => {
  const cwd = project();
  const dev = spawn(process.execPath, [MAIN, 'dev', '--port', '0'], { cwd, stdio: ['ignore', full, full] });
  const exit = once(dev, 'exit');
  onTestFinished(async () => {
    dev.kill();
    await exit;
  });
  await expect.poll(() => findDev(join(cwd, '.belayer')), { timeout: 90_000 }).toBeDefined();
  expect((await belayer(['run', 'plan.json', '--apply'], { cwd })).code).toBe(0);
  expect([dev.exitCode, readFileSync(join(cwd, 'effects.log'), 'utf8')]).toEqual([null, 'A held\n']);
  dev.kill();
  await exit;
  expect(await findDev(join(cwd, '.belayer'))).toBeUndefined();
});

test('a command whose output is lost says so, and fails', () => {
  const { status, stderr } = spawnSync(process.execPath, [MAIN, 'validate', 'plan.json'], {
    cwd: project(),
    stdio: ['ignore', full, 'pipe'],
  });
  expect([status, String(stderr)]).toEqual([1, expect.stringContaining('could not be written (ENOSPC)')]);
});
