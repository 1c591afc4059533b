import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { refuse } from '../../core/errors/refusal.ts';

const RELEASE = 'v1.7.0';
const CONDA_PACKAGE = 'temporalio-cli>=1.6,<2';
const EXE = process.platform === 'win32' ? '.exe' : '';

interface Source {
  name: string;
  /** Puts the binary somewhere in `folder` and gives its path. */
  fetch(folder: string): Promise<string>;
}

const cacheFolder = (): string => resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'belayer');

/** The Temporal CLI: the one named, the one on PATH, or the cached one. */
export function presentTemporal(): string | undefined {
  const named = process.env.BELAYER_TEMPORAL_CLI;
  if (named) {
    return (
      [resolve(named), onPath(named)].find(isProgram) ??
      refuse(
        'cannot_start',
        `BELAYER_TEMPORAL_CLI is ${named}, which is not a program.`,
        'Set it to the path of the Temporal CLI, or unset it.',
      )
    );
  }
  return [onPath('temporal'), join(cacheFolder(), `temporal${EXE}`)].find(isProgram);
}

/** The one that is present, or else a new one for the cache. */
export async function findTemporal(): Promise<string> {
  const present = presentTemporal();
  if (present !== undefined) return present;
  const cache = cacheFolder();
  const cached = join(cache, `temporal${EXE}`);
  const failures: string[] = [];
  for (const source of [...['micromamba', 'mamba', 'conda'].flatMap(condaForge), officialRelease]) {
    process.stderr.write(`Getting the Temporal CLI from ${source.name}, into ${cache}\n`);
    try {
      await install(source, cache, cached);
      return cached;
    } catch (error) {
      failures.push(`${source.name}: ${lastLine(error)}`);
    }
  }
  return refuse(
    'cannot_start',
    `The Temporal CLI is not on PATH and could not be fetched (${failures.join('; ')}).`,
    'Install it (https://docs.temporal.io/cli), or set BELAYER_TEMPORAL_CLI to its path.',
  );
}

/** Processes that race each fetch into a folder of their own, and the rename is atomic: none sees half a file. */
async function install(source: Source, cache: string, target: string): Promise<void> {
  await mkdir(cache, { recursive: true });
  const folder = await mkdtemp(join(cache, 'fetch-'));
  try {
    const binary = await source.fetch(folder);
    if (!isProgram(target)) await rename(binary, target);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function condaForge(manager: string): Source[] {
  const program = onPath(manager);
  if (program === undefined) return [];
  const fetch = async (folder: string): Promise<string> => {
    const prefix = join(folder, 'env');
    const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', CONDA_PACKAGE];
    const env = { ...process.env, CONDA_PKGS_DIRS: join(folder, 'packages') };
    await promisify(execFile)(program, args, { env, timeout: 600_000 });
    const binary = ['bin', 'Library/bin'].map((bin) => join(prefix, bin, `temporal${EXE}`)).find(isProgram);
    if (binary === undefined) throw new Error('the package holds no temporal program');
    return binary;
  };
  return [{ name: `conda-forge with ${manager}`, fetch }];
}

const officialRelease: Source = {
  name: 'temporal.download',
  async fetch(folder) {
    // The SDK offers its download only as part of starting a server.
    const { TestWorkflowEnvironment } = await import('@temporalio/testing');
    const executable = { type: 'cached-download', version: RELEASE, downloadDir: folder } as const;
    const binary = join(folder, `temporal-${RELEASE}${EXE}`);
    try {
      await (await TestWorkflowEnvironment.createLocal({ server: { executable } })).teardown();
    } catch (error) {
      // The SDK gives that server 5 seconds, and macOS can spend longer on checking a new program. The file gets its
      // name only once it is whole, so the download is good whatever became of the server.
      if (!isProgram(binary)) throw error;
    }
    return binary;
  },
};

function onPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(folder, name + EXE)).find(isProgram);
}

function isProgram(path: string | undefined): boolean {
  if (path === undefined) return false;
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function lastLine(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return (text.trim().split('\n').at(-1) ?? '').trim().slice(0, 200);
}
