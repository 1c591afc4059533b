import { setTimeout as sleep } from 'node:timers/promises';
import type { Log } from '../core/tool/types.ts';

interface Loop {
  /** For the log. */
  name: string;
  log: Log;
  signal: AbortSignal;
}

/** Runs rounds until the signal aborts. A round that says there is more is followed by the next at once. */
export async function repeat(
  { name, log, signal }: Loop,
  everyMs: number,
  round: () => Promise<boolean>,
): Promise<void> {
  let isFailing = false;
  while (!signal.aborted) {
    let hasMore = false;
    try {
      hasMore = await round();
      isFailing = false;
    } catch (error) {
      if (!isFailing && !signal.aborted) log.warn({ cause: String(error) }, `${name} failed, and goes on trying.`);
      isFailing = true;
    }
    // With SQLite a round may never leave the microtask queue, and a long backlog would starve heartbeats.
    await sleep(hasMore ? 0 : everyMs, undefined, { signal }).catch(() => {});
  }
}
