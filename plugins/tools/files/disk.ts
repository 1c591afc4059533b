import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { mkdir, open, rename, rm, rmdir, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { NotApplied } from '../../../core/tool/not-applied.ts';
import type { FileInRoot } from '../root.ts';
import type { Named } from './encoding.ts';
import { decodeText, type Text } from './text.ts';

export const MAX_BYTES = 5 * 1024 * 1024;

/** Null stands for no file, here and below. */
export function hashOf(bytes: Buffer | null): string | null {
  return bytes && createHash('sha256').update(bytes).digest('hex');
}

function nullIfMissing(error: unknown): null {
  if ((error as NodeJS.ErrnoException).code === 'ENOENT') return null;
  throw error;
}

export async function readBytes({ path, file }: FileInRoot): Promise<Buffer | null> {
  // Links were resolved already, so one here is new. Without O_NONBLOCK a named pipe would never open.
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK).catch(
    nullIfMissing,
  );
  if (!handle) return null;
  try {
    const stats = await handle.stat();
    if (!stats.isFile()) throw new NotApplied(`${path} is not a regular file. Name a file.`);
    if (stats.size > MAX_BYTES) throw new NotApplied(`${path} is over the limit of 5 MiB. Use a command for it.`);
    return await handle.readFile();
  } finally {
    await handle.close();
  }
}

export function textOf(bytes: Buffer, path: string, named: Named): Text {
  const text = decodeText(bytes, path, named);
  if (!text) throw new NotApplied(`${path} is not text. Use a command for it.`);
  return text;
}

export function missing(path: string): NotApplied {
  return new NotApplied(`There is no file ${path}. Check the path, or search for it.`);
}

/** The folders above a file that do not exist yet, deepest first. */
export async function missingFolders({ path, file }: FileInRoot): Promise<string[]> {
  const parent = { path: dirname(path), file: dirname(file) };
  return (await stat(parent.file).catch(nullIfMissing)) ? [] : [parent.path, ...(await missingFolders(parent))];
}

/** A folder that someone has put something in stays. */
export async function removeIfEmpty(top: string, folders: string[]): Promise<void> {
  for (const folder of folders.toSorted((a, b) => b.length - a.length)) await rmdir(join(top, folder)).catch(() => {});
}

const cp = (...args: string[]): Promise<unknown> => promisify(execFile)('cp', ['--attributes-only', ...args]);
let hasGnuCp: Promise<boolean> | undefined;

/**
 * Without its ACL, a file's group would gain all that the ACL gave anyone. Node can read neither ACLs nor extended
 * attributes, so GNU's cp copies them, where there is one.
 */
async function copyAttributes(file: string, spare: string): Promise<void> {
  // A cp that knows no such option exits with a code. Any other error may pass, so it fails this edit and is not kept.
  hasGnuCp ??= cp('--version').then(
    () => true,
    (error: NodeJS.ErrnoException) => {
      if (typeof error.code === 'number' || error.code === 'ENOENT') return false;
      hasGnuCp = undefined;
      throw error;
    },
  );
  if (await hasGnuCp) await cp('--preserve=all', '--no-preserve=timestamps', '--', file, spare);
}

async function writeBeside(file: string, spare: string, bytes: Buffer): Promise<void> {
  const old = await stat(file).catch(nullIfMissing);
  await mkdir(dirname(file), { recursive: true });
  const handle = await open(spare, 'wx', old ? 0o600 : 0o666);
  try {
    await handle.writeFile(bytes);
    if (old) {
      await copyAttributes(file, spare);
      // Only root may give a file away. The mode comes second, since a change of owner clears set-id bits.
      await handle.chown(old.uid, old.gid).catch(() => {});
      await handle.chmod(old.mode & 0o7777);
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
}

export interface Swap extends FileInRoot {
  before: Buffer | null;
  after: Buffer | null;
}

// Steps of different tasks run side by side in one worker, and must not both find a file unchanged.
let lastSwap: Promise<unknown> = Promise.resolve();

/** Writes every file aside, checks that none has changed, and only then renames them into place. */
export function swapFiles(swaps: Swap[]): Promise<void> {
  const swapped = lastSwap.then(() => swapNow(swaps));
  lastSwap = swapped.catch(() => {});
  return swapped;
}

async function swapNow(swaps: Swap[]): Promise<void> {
  const staged = swaps.map((swap) => ({ ...swap, spare: join(dirname(swap.file), `.belayer-${randomUUID()}.tmp`) }));
  const done: string[] = [];
  try {
    for (const { file, spare, after } of staged) if (after) await writeBeside(file, spare, after);
    for (const swap of staged) {
      if (hashOf(await readBytes(swap)) !== hashOf(swap.before)) throw new Error(`${swap.path} has just been changed`);
    }
    for (const { path, file, spare, after } of staged) {
      await (after ? rename(spare, file) : rm(file));
      done.push(path);
    }
  } catch (cause) {
    await Promise.allSettled(staged.map(({ spare }) => rm(spare)));
    const { message } = cause as Error;
    if (done.length === 0) throw new NotApplied(`No file was changed: ${message}`, { cause });
    throw new Error(`Only ${done.join(', ')} changed: ${message}`, { cause });
  }
}
