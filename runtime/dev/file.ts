// Every client command loads this, so it imports nothing heavy.
import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { isRunning, markOf, type ProcessMark } from '../process/mark.ts';
import { readState, writeState } from '../process/state-file.ts';

/** Where the parts of a running `belayer dev` are. */
export interface DevAddresses {
  url: string;
  /** The local person's token; null when the config has principals of its own. */
  token: string | null;
  temporalAddress: string;
  temporalUi: string;
  /** The mail catcher's SMTP address, and its web page. */
  smtpUrl: string;
  mailUrl: string;
  /** The config file that it loaded, so that a worker can load the same. */
  configFile: string | null;
}

/** In the data folder: what one dev leaves for the next. */
export const MEMORY_FILE = 'dev-memory.json';

export function hadDev(data: string): boolean {
  return existsSync(join(data, MEMORY_FILE));
}

/** The dev that owns the data folder, if it is alive. */
export async function findDev(data: string): Promise<DevAddresses | undefined> {
  const found = readState<DevAddresses & { process?: ProcessMark }>(join(data, 'dev.json'));
  if (found === undefined) return undefined;
  const { process: owner, ...addresses } = found;
  return isRunning(owner) ? addresses : undefined;
}

/** When the running dev became ready, by the clock that dates files. */
export function devStartedAt(data: string): number {
  return statSync(join(data, 'dev.json'), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
}

/** Lets `findDev` find this process, until the function that it returns is called. */
export function announceDev(data: string, addresses: DevAddresses): () => void {
  const file = join(data, 'dev.json');
  writeState(file, { ...addresses, process: markOf(process.pid) });
  return () => rmSync(file, { force: true });
}
