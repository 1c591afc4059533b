import { setTimeout as sleep } from 'node:timers/promises';

/** Well past the longest time that Belayer waits on anything here, and Temporal backs off on a starved machine. */
export const PATIENCE_MS = 300_000;

/** False if the time ran out. */
export async function until(check: () => boolean | Promise<boolean>, ms: number, everyMs = 50): Promise<boolean> {
  const giveUpAt = Date.now() + ms;
  while (!(await check())) {
    if (Date.now() > giveUpAt) return false;
    await sleep(everyMs);
  }
  return true;
}

/** Repeats a request for as long as it gets no answer. A refusal is an answer, and is thrown. */
export async function insist<T>(request: () => Promise<T>): Promise<T> {
  const giveUpAt = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (isRefusal(error) || Date.now() > giveUpAt) throw error;
      await sleep(300);
    }
  }
}

export function isRefusal(error: unknown): boolean {
  const { code } = error as { code?: unknown };
  return typeof code === 'string' && code !== 'unavailable';
}
