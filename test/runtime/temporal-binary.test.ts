import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findTemporal } from '../../runtime/temporal/binary.ts';
import { folderWith } from '../support/folder.ts';

// The official download is the one part that these tests may not reach.
const createLocal = vi.hoisted(() => vi.fn<(options: { server: { executable: Download } }) => Promise<object>>());
vi.mock('@temporalio/testing', () => ({ TestWorkflowEnvironment: { createLocal } }));
type Download = { downloadDir: string; version: string };

const PROGRAM = '#!/bin/sh\n';
const BROKEN_CONDA = '#!/bin/sh\necho "no such package" >&2; exit 1';
const CONDA = `#!/bin/sh
PATH=/usr/bin:/bin
while [ "$1" != -p ]; do shift; done
mkdir -p "$2/bin" && echo "from conda" > "$2/bin/temporal" && chmod +x "$2/bin/temporal"`;

function machineWith(files: Record<string, string>): string {
  const home = folderWith(files);
  vi.stubEnv('PATH', join(home, 'bin'));
  vi.stubEnv('XDG_CACHE_HOME', join(home, 'cache'));
  vi.stubEnv('BELAYER_TEMPORAL_CLI', undefined);
  vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  createLocal.mockRejectedValue(new Error('no network'));
  return home;
}

test('the named program comes first, then PATH, then the cache', async () => {
  const home = machineWith({ mine: PROGRAM, 'bin/temporal': PROGRAM, 'cache/belayer/temporal': PROGRAM });
  expect(await findTemporal()).toBe(join(home, 'bin/temporal'));
  vi.stubEnv('PATH', '');
  expect(await findTemporal()).toBe(join(home, 'cache/belayer/temporal'));
  vi.stubEnv('PATH', join(home, 'bin'));
  vi.stubEnv('BELAYER_TEMPORAL_CLI', join(home, 'mine'));
  expect(await findTemporal()).toBe(join(home, 'mine'));
});

test('a named program that is missing is refused, not replaced', async () => {
  const home = machineWith({ 'bin/temporal': PROGRAM });
  vi.stubEnv('BELAYER_TEMPORAL_CLI', join(home, 'typo'));
  await expect(findTemporal()).rejects.toThrow(/BELAYER_TEMPORAL_CLI is .*typo, which is not a program/);
});

test('racing installs from conda-forge leave one whole file in the cache', async () => {
  const home = machineWith({ 'bin/micromamba': BROKEN_CONDA, 'bin/conda': CONDA });
  const found = await Promise.all([findTemporal(), findTemporal(), findTemporal()]);
  expect(found.map((path) => readFileSync(path, 'utf8'))).toEqual(Array(3).fill('from conda\n'));
  expect(readdirSync(join(home, 'cache/belayer'))).toEqual(['temporal']);
});

test('without conda, the official download is cached', async () => {
  machineWith({});
  createLocal.mockImplementation(async ({ server: { executable } }) => {
    writeFileSync(join(executable.downloadDir, `temporal-${executable.version}`), 'official', { mode: 0o755 });
    return { teardown: async () => {} };
  });
  expect(readFileSync(await findTemporal(), 'utf8')).toBe('official');
});

test('the official download is kept although its first start is too slow for the SDK', async () => {
  machineWith({});
  createLocal.mockImplementation(async ({ server: { executable } }) => {
    writeFileSync(join(executable.downloadDir, `temporal-${executable.version}`), 'official', { mode: 0o755 });
    throw new Error('Failed to start ephemeral server: it did not start within 5s');
  });
  expect(readFileSync(await findTemporal(), 'utf8')).toBe('official');
});

test('when every source fails, the error gives each cause and the remedy', async () => {
  machineWith({ 'bin/mamba': BROKEN_CONDA });
  await expect(findTemporal()).rejects.toThrow(/mamba: no such package; .*: no network.*set BELAYER_TEMPORAL_CLI/);
});
