// Keeps trying the packs that were absent at the start, and adds their tools to the running process.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '../../core/config/settings.ts';
import { isPackAbsent, type AbsentPack } from '../../core/tool/absent.ts';
import { messageOf } from '../../core/tool/describe.ts';
import type { Log } from '../../core/tool/types.ts';

const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [500, 30_000];

/** Goes on until every pack has arrived, or the function that it returns is called. */
export function awaitAbsentPacks(settings: Settings, log: Log): () => Promise<void> {
  const stopping = new AbortController();
  const trying = (settings.catalogue.absent ?? []).map((pack) => keepTrying(settings, pack, log, stopping.signal));
  return async () => {
    stopping.abort();
    await Promise.allSettled([...trying, ...(settings.catalogue.absent ?? []).map((pack) => pack.close())]);
  };
}

async function keepTrying(settings: Settings, pack: AbsentPack, log: Log, stopping: AbortSignal): Promise<void> {
  log.warn({}, `${pack.subject} is not available. Belayer runs without its tools, and keeps trying.`);
  let logged: string | undefined;
  for (let pauseMs = SHORTEST_PAUSE_MS; !stopping.aborted; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    try {
      settings.admit(pack, await pack.load());
      return log.info({}, `${pack.subject} is available, and its tools are in use.`);
    } catch (error) {
      const cause = messageOf(error);
      if (cause !== logged && !stopping.aborted) {
        if (isPackAbsent(error)) log.warn({}, cause);
        else log.error({ cause }, `${pack.subject} answers, but its tools do not fit the config, and are left out.`);
      }
      logged = cause;
    }
    await sleep(pauseMs, undefined, { signal: stopping }).catch(() => {});
  }
}
