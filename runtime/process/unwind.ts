export type Defer = (cleanUp: () => unknown) => void;

/** Starts several parts. If one fails, those before it are stopped; otherwise `stop` does that, once. */
export async function startAll<Parts extends object>(
  start: (defer: Defer) => Promise<Parts>,
): Promise<Parts & { stop(): Promise<void> }> {
  const cleanUps: (() => unknown)[] = [];
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopped ??= unwind(cleanUps));
  try {
    return { ...(await start((cleanUp) => cleanUps.push(cleanUp))), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Newest first, and on past any that fails. */
async function unwind(cleanUps: (() => unknown)[]): Promise<void> {
  try {
    await cleanUps.pop()?.();
  } finally {
    if (cleanUps.length > 0) await unwind(cleanUps);
  }
}
