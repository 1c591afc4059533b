const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

interface Stop {
  /** Aborts on Ctrl-C, on SIGTERM, or when the terminal closes. */
  signal: AbortSignal;
  /** Gives the signals their usual meaning back. */
  release(): void;
}

/** Keeps a signal from ending the process, so that the caller can stop in good order. */
export function onStop(): Stop {
  const stopped = new AbortController();
  const abort = (): void => stopped.abort();
  for (const name of SIGNALS) process.on(name, abort);
  return {
    signal: stopped.signal,
    release() {
      for (const name of SIGNALS) process.off(name, abort);
    },
  };
}
