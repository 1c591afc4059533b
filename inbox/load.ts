import { useEffect, useRef, useState } from 'preact/hooks';
import type { Refusal } from '../core/errors/refusal.ts';
import { client, refusalOf } from './session.ts';

/** Yields whenever what a page shows may have changed. */
type Changes = (signal: AbortSignal) => AsyncIterable<unknown>;

export interface Loading<Value> {
  /** The last that came for the present key. It stays while a newer one is fetched, and if that fails. */
  value: Value | undefined;
  failure: Refusal | undefined;
  reload: () => void;
}

const LEAST_GAP_MS = 300;
const RECONNECT_MS = 2000;
/** Catches what no event tells of, such as a breaker's reset. */
const POLL_MS = 5000;

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export const anyTask: Changes = (signal) => client.events({ view: 'summary' }, signal);
export const oneTask =
  (id: string): Changes =>
  (signal) =>
    client.events({ task: id, view: 'summary' }, signal);

/** One run at a time, so that an older answer never replaces a newer one, and a burst of changes costs one more. */
function serially(work: () => Promise<void>): () => void {
  let [isRunning, isWanted] = [false, false];
  const run = async (): Promise<void> => {
    for (isRunning = true; isWanted; await sleep(LEAST_GAP_MS)) {
      isWanted = false;
      await work();
    }
    isRunning = false;
  };
  return () => {
    isWanted = true;
    if (!isRunning) void run();
  };
}

async function listen(changes: Changes, refresh: () => void, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    // A change can fall between the first fetch and the stream's opening.
    setTimeout(refresh, LEAST_GAP_MS);
    try {
      for await (const _ of changes(signal)) refresh();
    } catch {
      // The fetch meets the same fault, and shows it.
      refresh();
    }
    await sleep(RECONNECT_MS);
  }
}

/** In a key, how many rows of a list are wanted. More of a list is still that list, so its rows stay meanwhile. */
export class Extent {
  readonly rows: number;

  constructor(rows: number) {
    this.rows = rows;
  }
}

/**
 * Fetches again when `key` changes, and drops what came for the key before, so that nothing is ever shown under a
 * selection that it does not belong to. With `live`, it also fetches at each change and every few seconds.
 */
export function useLoad<Value>(fetch: () => Promise<Value>, key: unknown, live?: Changes | 'poll'): Loading<Value> {
  const subject = JSON.stringify([key], (_, part: unknown) => (part instanceof Extent ? null : part));
  const [state, setState] = useState<{ subject?: string; value?: Value; failure?: Refusal }>({});
  const reload = useRef(() => {});
  useEffect(() => {
    let isCurrent = true;
    let watching: AbortController | undefined;
    const refresh = serially(async () => {
      if (!isCurrent) return;
      const next = await fetch().then(
        (value) => ({ value, failure: undefined }),
        (error: unknown) => ({ failure: refusalOf(error) }),
      );
      if (isCurrent) setState((old) => ({ ...(old.subject === subject && old), subject, ...next }));
    });
    // A browser gives a host six connections, so a tab in the background lets go of its stream.
    const watch = (): void => {
      watching?.abort();
      if (document.hidden || !live) return;
      watching = new AbortController();
      if (live === 'poll') refresh();
      else void listen(live, refresh, watching.signal);
    };
    const timer = live && setInterval(refresh, POLL_MS);
    reload.current = refresh;
    refresh();
    watch();
    document.addEventListener('visibilitychange', watch);
    return () => {
      isCurrent = false;
      watching?.abort();
      clearInterval(timer);
      document.removeEventListener('visibilitychange', watch);
    };
  }, [JSON.stringify(key)]);
  const { value, failure } = state.subject === subject ? state : {};
  return { value, failure, reload: () => reload.current() };
}
