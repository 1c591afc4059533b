// Sends what the outbox holds. Each channel has a loop of its own, so a dead one holds up neither a task nor another.
import { setTimeout as sleep } from 'node:timers/promises';
import { answeredFor } from '../activities/strays.ts';
import { withinTime } from '../activities/tool-call.ts';
import type { Channel } from '../core/channel/types.ts';
import { complete } from '../core/notice/text.ts';
import type { Ledger } from '../ledger/ledger.ts';
import { abandonNotices, noteSent, noteUnsent, openNotice, takeNotice, type Taken } from '../ledger/tasks/notices.ts';
import { repeat } from './repeat.ts';

const EVERY_MS = 500;
const ABANDON_EVERY_MS = 60_000;
const SEND_MS = 15_000;
/**
 * How many notices one worker sends to one channel at a time. Some lanes are kept for notices of a call that can still
 * be cancelled, so that other sends, however slow, cannot hold those up.
 */
const LANES = { any: 6, pressing: 4 };

export async function sendNotices(ledger: Ledger, publicUrl: string | undefined, signal: AbortSignal): Promise<void> {
  const { log, settings } = ledger;
  const loop = { name: 'Sending notices', log, signal };
  if (settings.channels.length > 0 && publicUrl === undefined)
    log.warn({}, 'Notices will have no link. Set BELAYER_PUBLIC_URL to where people reach the inbox.');
  await Promise.all([
    ...settings.channels.map((channel) => serve(ledger, channel, publicUrl, signal)),
    repeat(loop, ABANDON_EVERY_MS, async () => {
      for (const { id, channel, tries } of await abandonNotices(ledger))
        log.warn({ notice: id, channel, tries }, 'A notice was given up unsent.');
      return false;
    }),
  ]);
}

/** Opens a lane for each notice that waits, while there is room. A lane sends on until none is left or one fails. */
async function serve(
  ledger: Ledger,
  channel: Channel,
  publicUrl: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { log } = ledger;
  const lanes = { any: new Set<Promise<unknown>>(), pressing: new Set<Promise<unknown>>() };

  async function sendFrom(first: Taken, which: keyof typeof lanes): Promise<void> {
    let taken: Taken | undefined = first;
    while (taken) {
      const wasSent = await send(ledger, channel, taken, publicUrl);
      // After a failure the lane stays taken for a while, so that a channel that is down is not flooded.
      if (!wasSent) return sleep(EVERY_MS);
      taken = signal.aborted ? undefined : await takeNotice(ledger, channel.name, which);
    }
  }

  await repeat({ name: 'Sending notices', log, signal }, EVERY_MS, async () => {
    const which = lanes.any.size < LANES.any ? 'any' : 'pressing';
    const taken = lanes[which].size < LANES[which] ? await takeNotice(ledger, channel.name, which) : undefined;
    if (!taken) return false;
    const lane = sendFrom(taken, which)
      .catch((error: unknown) => log.warn({ cause: String(error) }, 'Sending notices failed, and goes on trying.'))
      .finally(() => lanes[which].delete(lane));
    lanes[which].add(lane);
    return true;
  });
  await Promise.all([...lanes.any, ...lanes.pressing]);
}

/** True if it went out. */
export async function send(
  ledger: Ledger,
  channel: Channel,
  taken: Taken,
  publicUrl: string | undefined,
): Promise<boolean> {
  const fields = { notice: taken.id, channel: channel.name, tries: taken.tries };
  try {
    const notice = complete(taken.id, openNotice(ledger, taken), publicUrl);
    await answeredFor(ledger.log, fields, () => withinTime(SEND_MS, (signal) => channel.send(notice, { signal })));
  } catch (error) {
    ledger.log.warn({ ...fields, code: codeOf(error) }, 'A notice could not be sent, and will be tried again.');
    await noteUnsent(ledger, taken);
    return false;
  }
  await noteSent(ledger, taken);
  ledger.log.info(fields, 'notice_sent');
  return true;
}

/** Its message could quote the notice, or an address that is a secret. */
function codeOf(error: unknown): string {
  const { code, name } = (error ?? {}) as { code?: unknown; name?: unknown };
  return (
    [code, name].find((each): each is string => typeof each === 'string' && /^[A-Z]\w{1,40}$/.test(each)) ?? 'unknown'
  );
}
